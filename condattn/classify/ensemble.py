"""Several seeds of one classifier as one model, whose values and attention are their means."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from condattn.classify.model import BaseClassifier, Classifier, Packed
from condattn.classify.objectives import OBJECTIVES


class Ensemble(BaseClassifier):
    """It is called as a `Classifier` is."""

    def __init__(self, members: Sequence[Classifier]) -> None:
        super().__init__(members[0].shape)
        self.members = nn.ModuleList(members)
        self._members = tuple(members)  # the same, with their type

    def forward(self, vectors: Tensor, lexicon: Tensor, mask: Tensor) -> Tensor:
        return self._mean_logits([member(vectors, lexicon, mask) for member in self._members])

    def packed(self, vectors: Tensor, lexicon: Tensor, lengths: Tensor) -> Packed:
        return self.from_standardised(self.standardised(vectors), lexicon, lengths)

    def from_standardised(
        self, vectors: Tensor, lexicon: Tensor, lengths: Tensor, shares: Tensor | None = None
    ) -> Packed:
        return self._mean([member.from_standardised(vectors, lexicon, lengths, shares) for member in self._members])

    def from_words(self, vectors: Tensor, words: Tensor, lexicon: Tensor, lengths: Tensor) -> Packed:
        return self._mean([member.from_words(vectors, words, lexicon, lengths) for member in self._members])

    def standardised(self, vectors: Tensor) -> Tensor:
        return self._members[0].standardised(vectors)  # which no seed changes

    def _mean(self, members: list[Packed]) -> Packed:
        logits, attention, gates, shifts, _ = zip(*members, strict=True)
        gate, shift = (None if each[0] is None else torch.stack(each).mean(dim=0) for each in (gates, shifts))
        return Packed(self._mean_logits(logits), torch.stack(attention).mean(dim=0), gate, shift, tuple(members))

    def _mean_logits(self, logits: Sequence[Tensor]) -> Tensor:
        return OBJECTIVES[self.shape.task].mean_logits(torch.stack(list(logits)))


Model = Classifier | Ensemble


def joined(members: Sequence[Classifier]) -> Model:
    return Ensemble(members) if len(members) > 1 else members[0]


def members_of(model: Model) -> Sequence[Classifier]:
    return model._members if isinstance(model, Ensemble) else [model]
