"""What Irony18's leaking test text is worth: the same models on the clean text, and with #irony, #sarcasm and #not.

python -m benchmarks.irony_leak CHECKPOINT...
"""

import html
import sys

import numpy as np
import pandas as pd

import condattn
from condattn.classify.scores import ClassScores
from condattn.core import paths
from condattn.resources.datasets import tab_rows
from condattn.resources.library import load_dataset


def main(checkpoints: list[str]) -> None:
    dataset = load_dataset("irony18")
    rows = tab_rows(paths.downloads() / "irony18" / "SemEval2018-T3_gold_test_taskB_emoji.txt")[1:]
    assert tuple(int(label) for _, label, _ in rows) == dataset.test.labels
    versions = {"clean": dataset.test.texts, "leaking": [html.unescape(text) for _, _, text in rows]}
    table = pd.DataFrame(index=checkpoints, columns=list(versions), dtype=float)
    for checkpoint in checkpoints:
        model = condattn.load(checkpoint)
        for version, texts in versions.items():
            predicted = np.array([dataset.labels.index(str(each.label)) for each in model.predict(texts)])
            scores = ClassScores.of(np.array(dataset.test.labels), predicted, len(dataset.labels))
            table.loc[checkpoint, version] = 100 * scores[dataset.metric]
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())


if __name__ == "__main__":
    main(sys.argv[1:])
