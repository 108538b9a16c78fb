"""Does the hand-written LSTM pay for itself? One thread, whole epochs of the default model, in alternating rounds.

python -m benchmarks.lstm
"""

from statistics import median
from unittest.mock import patch

import torch
from torch import Tensor, nn

from condattn.classify.config import Config
from condattn.classify.data import prepare
from condattn.classify.fitting import fit_encoded
from condattn.classify.inputs import read_inputs
from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.nn.padding import Padding
from condattn.nn.recurrence import run_lstm

EPOCHS = {"psychexp": 4, "sst5": 1}
ROUNDS = 3


def padded(lstm: nn.LSTM, vectors: Tensor, lexicon: Tensor | None, padding: Padding, words: Tensor) -> Tensor:
    vectors = vectors[words]
    return padding.unpad(lstm(padding.pad(vectors if lexicon is None else torch.cat([vectors, lexicon], dim=1)))[0])


def main() -> None:
    take_over_process("cpu", "fp32")
    for dataset, epochs in EPOCHS.items():
        config = Config(dataset, epochs=epochs, device="cpu", precision="fp32")
        data = prepare(read_inputs(config))
        train, validation = (data.labelled(name, data.features) for name in ("train", "validation"))
        seconds: dict[str, list[float]] = {"ours": [], "nn.LSTM": []}
        for _ in range(ROUNDS):
            for name, lstm in (("ours", run_lstm), ("nn.LSTM", padded)):
                with patch("condattn.classify.model.run_lstm", lstm):
                    target = data.dataset.target
                    metric = data.dataset.metric
                    _, reports = fit_encoded(train, validation, target, metric, config, data.hardware, Watcher())
                seconds[name] += [report.seconds for report in reports]
        ours, theirs = map(median, seconds.values())
        print(f"{dataset}: an epoch takes {ours:.2f} s, and {theirs:.2f} s with nn.LSTM ({theirs / ours:.2f} times)")


if __name__ == "__main__":
    main()
