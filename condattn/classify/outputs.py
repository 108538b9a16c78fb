"""A model's logits and attention for many texts."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.classify.ensemble import Ensemble, Model
from condattn.classify.model import Packed
from condattn.text.encoding import Encoded, scoring_batches


class Outputs(NamedTuple):
    logits: Tensor  # [texts, classes]
    attention: np.ndarray  # [tokens]
    gate: np.ndarray | None = None  # [tokens]; this and the next are means over a state's dimensions
    shift: np.ndarray | None = None
    members: tuple["Outputs", ...] = ()  # of an ensemble: logits and attention alone


def read_rows(model: Model, texts: Encoded, rows: np.ndarray, device: str) -> Packed:
    if texts.contextual:
        return model.packed(*texts.batch(rows, device))
    return model.from_words(*texts.by_word(rows, device))


@torch.no_grad()
def outputs_of(model: Model, texts: Encoded, device: str = "cpu") -> Outputs:
    model.eval()
    corpus, count = texts.corpus, 1 + (len(model.members) if isinstance(model, Ensemble) else 0)
    logits = torch.empty(count, len(corpus.lengths), model.shape.classes)  # the whole model's, and then each member's
    by_token, means = np.empty((count + 2, len(corpus.ids)), np.float32), list[Tensor]()
    for rows in scoring_batches(texts):
        read = read_rows(model, texts, rows, device)
        means = [each.mean(dim=1) for each in (read.gate, read.shift) if each is not None]
        logits[:, rows] = torch.stack([each.logits for each in (read, *read.members)]).cpu()
        found = torch.stack([*(each.attention for each in (read, *read.members)), *means])
        by_token[: len(found), corpus.tokens_of(rows)[0]] = found.cpu().numpy()
    whole, *members = map(Outputs, logits, by_token)
    gate, shift, *_ = *by_token[count : count + len(means)], None, None
    return whole._replace(gate=gate, shift=shift, members=tuple(members))
