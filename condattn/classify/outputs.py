"""A model's logits and attention for many texts."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.classify.model import Classifier, Packed
from condattn.text.encoding import Encoded, scoring_batches


class Outputs(NamedTuple):
    logits: Tensor  # [texts, classes]
    attention: np.ndarray  # [tokens]
    gate: np.ndarray | None = None  # [tokens]; this and the next are means over a state's dimensions
    shift: np.ndarray | None = None


def read_rows(model: Classifier, texts: Encoded, rows: np.ndarray, device: str) -> Packed:
    if texts.contextual:
        return model.packed(*texts.batch(rows, device))
    return model.from_words(*texts.by_word(rows, device))


@torch.no_grad()
def outputs_of(model: Classifier, texts: Encoded, device: str = "cpu") -> Outputs:
    model.eval()
    corpus = texts.corpus
    logits, by_token = torch.empty(len(corpus.lengths), model.shape.classes), np.empty((3, len(corpus.ids)), np.float32)
    found: list[Tensor] = []
    for rows in scoring_batches(texts):
        read = read_rows(model, texts, rows, device)
        found = [read.attention, *(each.mean(dim=1) for each in (read.gate, read.shift) if each is not None)]
        logits[rows] = read.logits.cpu()
        by_token[: len(found), corpus.tokens_of(rows)[0]] = torch.stack(found).cpu().numpy()
    return Outputs(logits, by_token[0], *by_token[1 : len(found)])
