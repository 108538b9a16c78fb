"""The one model: an encoder, conditioned attention and a linear layer.

A batch is its N real tokens, text after text, with the B texts' lengths. Only pooling needs padding, to T steps.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from condattn.model.attention import Attended, ConditionedAttention, pool
from condattn.model.layout import Layout
from condattn.model.recurrence import run_lstm
from condattn.model.variants import VARIANTS


@dataclass(frozen=True)
class Shape:
    variant: str
    recurrent: bool  # an LSTM over word vectors, or else a projection of a frozen Transformer's states
    input_size: int
    feature_size: int
    hidden_size: int
    classes: int
    normalise_vectors: bool


class Recurrent(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, vectors: Tensor, lexicon: Tensor | None, layout: Layout) -> Tensor:
        device = vectors.device.type
        mixed = torch.is_autocast_enabled(device)
        if self.training and device == "cpu" and not mixed:
            return run_lstm(self.lstm, vectors, lexicon, layout)
        inputs = layout.pad(vectors if lexicon is None else torch.cat([vectors, lexicon], dim=-1))
        # Padding comes after the text, so a one-way LSTM's real states never see it.
        return layout.unpad(self.lstm(inputs.to(torch.get_autocast_dtype(device)) if mixed else inputs)[0])


class Projection(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, hidden_size)

    def forward(self, vectors: Tensor, lexicon: Tensor | None, layout: Layout) -> Tensor:
        # Two products, since joining the inputs would copy them all.
        weight, width = self.linear.weight, vectors.shape[1]
        projected = torch.addmm(self.linear.bias, vectors, weight[:, :width].T)
        if lexicon is not None:
            projected = torch.addmm(projected, lexicon, weight[:, width:].T)
        return nn.functional.gelu(projected)


class Classifier(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, shape: Shape, noise: float = 0, input_dropout: float = 0, dropout: float = 0) -> None:
        super().__init__()
        self.shape, self.variant = shape, VARIANTS[shape.variant]
        self.noise, self.input_dropout, self.dropout = noise, input_dropout, dropout
        if not shape.recurrent:
            # A few of a Transformer's dimensions dwarf the rest, so each is standardised on the training set.
            self.register_buffer("centre", torch.zeros(shape.input_size))
            self.register_buffer("spread", torch.ones(shape.input_size))
        width = shape.input_size + (shape.feature_size if self.variant.joins_embedding else 0)
        self.encoder = (Recurrent if shape.recurrent else Projection)(width, shape.hidden_size)
        self.attention = ConditionedAttention(shape.hidden_size, shape.feature_size, self.variant.conditioning)
        self.output = nn.Linear(shape.hidden_size, shape.classes)

    def forward(self, vectors: Tensor, lexicon: Tensor, lengths: Tensor) -> tuple[Tensor, Attended]:
        if not self.shape.recurrent:
            vectors = torch.addcmul(-self.centre / self.spread, vectors, 1 / self.spread)  # [N, W], in one pass
        elif self.shape.normalise_vectors:
            vectors = nn.functional.normalize(vectors, dim=-1).mul_(_NORMALISED_RMS * self.shape.input_size**0.5)
        if self.training and self.noise:
            vectors = torch.randn_like(vectors).mul_(self.noise).add_(vectors)
        vectors = self._drop(vectors, self.input_dropout)
        layout = Layout(lengths)
        states = self.encoder(vectors, lexicon if self.variant.joins_embedding else None, layout)  # [N, H]
        states = self._drop(states, self.dropout)
        scores, gate, shift = self.attention._score(states, lexicon)  # [N], and [N, H] each
        pooled, weights = pool(layout.pad(scores), layout.pad(states), layout.real)  # [B, H], [B, T]
        return self.output(pooled), Attended(pooled, layout.unpad(weights), gate, shift)  # [B, classes]

    def _drop(self, values: Tensor, share: float) -> Tensor:
        # On a CPU this takes half the time of nn.Dropout, whose Bernoulli sampler is slow.
        if not (self.training and share):
            return values
        return values * torch.rand(values.shape, device=values.device).ge_(share).div_(1 - share).to(values.dtype)


# About the size of common word vectors, against which the paper's noise of 0.1 is set.
_NORMALISED_RMS = 0.4
