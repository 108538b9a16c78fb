"""Whether probabilities mean what they say: a study of 600 labelled tweets, whose saved models then read the others.

python -m benchmarks.calibration AIRLINE_CSV
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import condattn

LABELLED = 600


def main(file: str) -> None:
    tweets = pd.read_csv(file).rename(columns={"airline_sentiment": "label"})[["text", "label"]]
    labelled = tweets.sample(LABELLED, random_state=0)
    others = tweets.drop(labelled.index).text
    shares = {"the labelled rows": labelled.label.value_counts(normalize=True)}
    with tempfile.TemporaryDirectory() as folder:
        condattn.study(labelled, out=Path(folder) / "study")
        for model in sorted(Path(folder).glob("study/checkpoints/*")):
            shares[model.name] = pd.DataFrame(
                each.probabilities for each in condattn.load(model).predict(others)
            ).mean()
    print((100 * pd.DataFrame(shares).T).round(1).to_string())


if __name__ == "__main__":
    main(sys.argv[1])
