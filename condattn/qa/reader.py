"""Answering with a model of our own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch

from condattn.qa.answers import Answered, Reader, probabilities, stitched
from condattn.qa.encoding import EncodedPassages, Window
from condattn.qa.model import BiDAF
from condattn.text.embedder import Embedder
from condattn.text.features import Features

_WINDOWS_AT_ONCE = 32


@dataclass(frozen=True, repr=False)
class FlowReader(Reader):
    model: BiDAF
    embedder: Embedder
    features: Features | None  # none for the baseline

    def _read(self, pairs: Sequence[tuple[str, str]]) -> list[Answered]:
        return read_encoded(self.model, EncodedPassages(chain(*pairs), self.embedder, self.features), pairs)


@torch.inference_mode()
def read_encoded(model: BiDAF, encoded: EncodedPassages, pairs: Sequence[tuple[str, str]]) -> list[Answered]:
    windows = [encoded.windows(*pair) for pair in pairs]
    waiting = sorted({window for each in windows for window in each}, key=lambda each: (each.last - each.first, each))
    outputs: dict[Window, np.ndarray] = {}  # [tokens, 2 + question tokens]
    for at in range(0, len(waiting), _WINDOWS_AT_ONCE):
        batch = waiting[at : at + _WINDOWS_AT_ONCE]
        start, end, similarity = model.eval()(encoded.batch(batch, model.centre.device.type))
        joined = torch.cat([start.unsqueeze(2), end.unsqueeze(2), similarity], dim=2).cpu().numpy()
        for window, values in zip(batch, joined, strict=True):
            outputs[window] = values[: window.last - window.first, : 2 + len(encoded.texts[window.question].tokens)]
    answered = []
    for each in windows:
        whole = stitched([(window.first, outputs[window]) for window in each])
        passage, question = encoded.texts[each[0].passage], encoded.texts[each[0].question]
        start = probabilities(whole[:, 0])
        # A window's end assumes that the answer starts there, so it counts for as much as that is likely.
        owners = stitched([(window.first, np.full(len(outputs[window]), at)) for at, window in enumerate(each)])
        end = np.zeros_like(start)
        for at, window in enumerate(each):
            end[window.first : window.last] += start[owners == at].sum() * probabilities(outputs[window][:, 1])
        answered.append(Answered(passage.text, passage.tokens, start, end, question.tokens, whole[:, 2:]))
    return answered
