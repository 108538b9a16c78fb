"""Made-up texts with several labels or a rating, each decided by single words."""

import random

from conftest import FILLER

SETTINGS = {"hidden_size": 16, "epochs": 12, "learning_rate": 0.02}
FEELINGS = {
    "anger": ["furious", "angry", "livid", "cross", "irate"],
    "fear": ["scared", "afraid", "panicked", "nervous", "fearful"],
    "joy": ["glad", "happy", "merry", "jolly", "cheery"],
}
WORTH = dict.fromkeys(["long", "recent", "french"], 0) | {
    "awful": -40,
    "vile": -30,
    "bad": -20,
    "dull": -20,
    "fine": 10,
    "good": 20,
    "great": 30,
    "superb": 40,
}


def _write(folder, header, rows, lexicon, words):
    draw = random.Random(0)
    (folder / "texts.csv").write_text(
        "\n".join([header, *(f"{' '.join(text)},{label}" for text, label in rows)]) + "\n"
    )
    (folder / "words.csv").write_text("\n".join(lexicon) + "\n")
    vectors = (f"{word} {' '.join(f'{draw.gauss(0, 0.5):.3f}' for _ in range(12))}\n" for word in [*words, *FILLER])
    (folder / "vectors.vec").write_text("".join(vectors))
    return {"data": folder / "texts.csv", "lexicons": [folder / "words.csv"], "vectors": folder / "vectors.vec"}


def _among_filler(words, draw):
    text = [*words, *draw.choices(FILLER, k=draw.randint(3, 7))]
    return draw.sample(text, len(text))


def write_coded(folder, rows=300, seed=0, flawed=False):
    """A flawed lexicon has "merry" under fear, and lacks "livid"."""
    draw, found = random.Random(seed), []
    for _ in range(rows):
        labels = [name for name in FEELINGS if draw.random() < 0.35]
        found.append((_among_filler([draw.choice(FEELINGS[name]) for name in labels], draw), ";".join(labels)))
    entries = {word: name for name, words in FEELINGS.items() for word in words}
    listed = entries | ({"merry": "fear", "livid": None} if flawed else {})
    lexicon = ["word,category", *(f"{word},{name}" for word, name in listed.items() if name)]
    return _write(folder, "text,codes", found, lexicon, entries)


def write_rated(folder, rows=300, seed=0, flawed=False):
    """From 0 to 100. A flawed lexicon has "dull" the wrong way round, and lacks "superb"."""
    draw = random.Random(seed)
    words = draw.choices(list(WORTH), k=rows)
    found = [(_among_filler([word], draw), round(50 + WORTH[word] + draw.uniform(-8, 8), 1)) for word in words]
    listed = WORTH | ({"dull": 20, "superb": 0} if flawed else {})
    lexicon = ["word,score", *(f"{word},{worth / 10}" for word, worth in listed.items() if worth)]
    return _write(folder, "text,rating", found, lexicon, WORTH)
