"""A model's logits and attention for many texts."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.classify.model import Classifier
from condattn.text.encoding import Encoded, scoring_batches


class Outputs(NamedTuple):
    logits: Tensor  # [texts, classes]
    attention: np.ndarray  # [tokens]


@torch.no_grad()
def outputs_of(model: Classifier, texts: Encoded, device: str = "cpu") -> Outputs:
    model.eval()
    corpus = texts.corpus
    logits, attention = torch.empty(len(corpus.lengths), model.shape.classes), np.empty(len(corpus.ids), np.float32)
    for rows in scoring_batches(corpus.lengths):
        batch_logits, weights = model.packed(*texts.batch(rows, device))
        logits[rows], attention[corpus.tokens_of(rows)[0]] = batch_logits.cpu(), weights.cpu().numpy()
    return Outputs(logits, attention)
