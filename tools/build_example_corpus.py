"""Writes the corpus that the Measure page opens on. The phrases are model-written.

python -m tools.build_example_corpus
"""

import datetime
import random

import pandas as pd

from condattn.core.progress import Watcher
from condattn.core.storage import write_json
from condattn.corpus import example, tasks
from condattn.corpus.findings import SHARES, stored_findings

ROWS = 2_000
LABELLED = 300
MOODS = ("negative", "neutral", "positive")
# Each one's part of the reviews, and its part of negative ones in January and in June.
HOTELS = {
    "Harbour View": (36, 0.2, 0.2),
    "Station Inn": (32, 0.45, 0.8),
    "The Old Mill": (25, 0.5, 0.3),
    "Pine Lodge": (7, 0.3, 0.3),
}
# For each subject, what is said of it in each mood.
SAID = {
    "the room was|our room was|the bathroom was": (
        "dirty|filthy|cramped|smelly|damp|shabby|freezing|not clean|disgusting|gloomy|stuffy|grimy|smaller than my car",
        "on the third floor|as in the pictures|at the back|the usual size|ready at three",
        "spotless|lovely|spacious|cosy|bright|immaculate|charming|not bad at all|beautiful|bigger than our flat",
    ),
    "the staff were|the people at reception were|the waiters were": (
        "rude|unhelpful|arrogant|careless|not friendly|useless|dismissive|grumpy|impolite|nowhere to be found",
        "in uniform|there all night|mostly students|busy with a wedding",
        "friendly|helpful|kind|attentive|welcoming|wonderful|cheerful|courteous|never too busy for us",
    ),
    "breakfast was|the food was|dinner was": (
        "stale|awful|greasy|bland|overpriced|cold|not good|terrible|inedible|gone by eight",
        "included|served downstairs|a buffet|charged separately",
        "delicious|excellent|fresh|generous|superb|tasty|great|worth getting up for",
    ),
    "the street was|the corridor was|the area was": (
        "noisy|loud|unsafe|chaotic|dreadful|horrible|a building site",
        "being repainted|as you would expect|signposted",
        "quiet|peaceful|pleasant|calm|safe|delightful",
    ),
}
ASIDES = "We stayed two nights.|I was there for work.|Booked at the last minute.|Came by train.|Second visit.|||"


def review(draw: random.Random, mood: int) -> str:
    """People also say what goes against their verdict, which keeps the task from being trivial."""
    parts = []
    for subjects, phrases in draw.sample(list(SAID.items()), draw.randint(2, 3)):
        said = phrases[mood if draw.random() < 0.7 else draw.randrange(3)]
        parts.append(f"{draw.choice(subjects.split('|'))} {draw.choice(said.split('|'))}.".capitalize())
    return " ".join([draw.choice(ASIDES.split("|")), *parts]).strip()


def main() -> None:
    draw = random.Random(0)
    rows = []
    for day in sorted(draw.randrange(182) for _ in range(ROWS)):
        (hotel,) = draw.choices(list(HOTELS), [part for part, *_ in HOTELS.values()])
        _, first, last = HOTELS[hotel]
        mood = 0 if draw.random() < first + (last - first) * day / 182 else draw.choices((1, 2), (1, 2))[0]
        rows.append((datetime.date(2024, 1, 1) + datetime.timedelta(day), hotel, review(draw, mood), MOODS[mood]))
    table = pd.DataFrame(rows, columns=["date", "hotel", "text", "label"])
    table.drop(columns="label").to_csv(example.CORPUS["input"], index=False, lineterminator="\n")
    table.sample(LABELLED, random_state=0).to_csv(example.LABELS["data"][0], index=False, lineterminator="\n")
    found = tasks.regress(tasks.open_source(example.SHARES, Watcher()), example.SHARES | example.REGRESSION, None)
    write_json(example.FOLDER / SHARES, stored_findings(found), indent=1)


if __name__ == "__main__":
    main()
