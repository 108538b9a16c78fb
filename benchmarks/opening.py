"""How many plain sentences the models that Compare opens on get right, by the likeliest class, as its cards do.

python -m benchmarks.opening choosing   the sentences to choose models on
python -m benchmarks.opening held-out   those to score once they are chosen

Further arguments name other models.
"""

import sys
from pathlib import Path

import pandas as pd

import condattn
from condattn.core.model_store import OPENING


def main(part: str, names: list[str]) -> None:
    sentences = pd.read_csv(Path(__file__).parent / "plain_sentences" / f"{part}.csv")
    right = pd.DataFrame(index=sentences.index)
    for name in names or OPENING:
        answers = [each.likeliest for each in condattn.load(name).predict(sentences["text"])]
        right[Path(name).name] = sentences["label"] == answers
    table = right.groupby(sentences["label"]).mean().T
    table[f"all {len(sentences)}"] = right.mean()
    print(table.to_string(float_format="{:.0%}".format))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
