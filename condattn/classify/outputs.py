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
    attention: np.ndarray  # [tokens], or [tokens, labels]
    gate: np.ndarray | None = None  # [tokens]; this and the next are means over a state's dimensions
    shift: np.ndarray | None = None
    members: tuple["Outputs", ...] = ()  # of an ensemble: logits and attention alone

    def attention_on(self, focus: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[tokens]: where each label has its own, that of each text's focus."""
        if self.attention.ndim == 1:
            return self.attention
        return np.asarray(self.attention[np.arange(len(self.attention)), np.repeat(focus, lengths)])


def read_rows(model: Model, texts: Encoded, rows: np.ndarray, device: str) -> Packed:
    if texts.contextual:
        return model.packed(*texts.batch(rows, device))
    return model.from_words(*texts.by_word(rows, device))


@torch.no_grad()
def outputs_of(model: Model, texts: Encoded, device: str = "cpu") -> Outputs:
    model.eval()
    corpus = texts.corpus
    count = 1 + (len(model.members) if isinstance(model, Ensemble) else 0)
    logits = torch.empty(count, len(corpus.lengths), model.shape.classes)  # the whole model's, and then each member's
    heads = (model.shape.heads,) if model.shape.heads else ()
    attention = np.empty((count, len(corpus.ids), *heads), np.float32)
    by_token = np.empty((2, len(corpus.ids)), np.float32)
    means: list[Tensor] = []
    for rows in scoring_batches(texts):
        read = read_rows(model, texts, rows, device)
        tokens = corpus.tokens_of(rows)[0]
        logits[:, rows] = torch.stack([each.logits for each in (read, *read.members)]).cpu()
        attention[:, tokens] = torch.stack([each.attention for each in (read, *read.members)]).cpu().numpy()
        if means := [each.mean(dim=1) for each in (read.gate, read.shift) if each is not None]:
            by_token[: len(means), tokens] = torch.stack(means).cpu().numpy()
    whole, *members = map(Outputs, logits, attention)
    gate = by_token[0] if means else None
    shift = by_token[1] if len(means) == 2 else None
    return whole._replace(gate=gate, shift=shift, members=tuple(members))
