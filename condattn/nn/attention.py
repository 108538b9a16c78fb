"""Equations 1 to 6 of Margatina et al. (2019), and `guided`, which is ours."""

from typing import Literal, NamedTuple, get_args

import torch
from torch import Tensor, nn

from condattn.core.errors import unknown

Conditioning = Literal["none", "concat", "gate", "affine", "guided"]


class Attended(NamedTuple):
    pooled: Tensor  # [B, H], or with heads [B, heads, H]
    weights: Tensor  # [B, T], or with heads [B, T, heads]; zero on padding
    gate: Tensor | None  # [B, T, H]: the gate's opening, or for "affine" the scale
    shift: Tensor | None  # [B, T, H], for "affine"


class ConditionedAttention(nn.Module):
    """Pools any encoder's states, with weights that may depend on what is known about each token.

    Call it with `states` [B, T, hidden_size], `features` [B, T, feature_size] and a `mask` [B, T] that is true or 1 on
    real tokens. A row with no real token pools to zeros.

    `conditioning` may also be a module of your own, from states and features to what is scored, as wide as the states.

    With `heads`, there are so many attentions, which share the conditioning and have a score vector each.

    "guided" is not from the paper. It adds to each token's plain score a learned multiple of its features' sizes,
    weighted by the buffer `salience`. That is all ones until you fill it with what you know of each feature's worth.
    """

    salience: Tensor  # [feature_size], or with heads [feature_size, heads]

    def __init__(
        self,
        hidden_size: int,
        feature_size: int = 0,
        conditioning: Conditioning | nn.Module = "gate",
        heads: int | None = None,
    ) -> None:
        super().__init__()
        if not isinstance(conditioning, nn.Module) and conditioning not in get_args(Conditioning):
            raise unknown("conditioning", conditioning, get_args(Conditioning))
        if conditioning != "none" and feature_size < 1:
            raise ValueError(f"Conditioning {conditioning!r} needs features. Give feature_size, or use 'none'.")
        self.conditioning = conditioning
        self.heads = heads
        if conditioning in ("none", "guided"):
            self.project = nn.Linear(hidden_size, hidden_size)
        elif conditioning == "concat":
            self.project = nn.Linear(hidden_size + feature_size, hidden_size)
        elif conditioning == "gate":
            self.gate = nn.Linear(feature_size, hidden_size)
        elif conditioning == "affine":
            self.scale = nn.Linear(feature_size, hidden_size)
            self.shift = nn.Linear(feature_size, hidden_size)
        self.score = nn.Linear(hidden_size, heads or 1, bias=False)  # v_a; a bias would cancel in the softmax
        if conditioning == "guided":
            self.register_buffer("salience", torch.ones((feature_size, heads) if heads else feature_size))
            self.prior_strength = nn.Parameter(torch.ones(()))

        # What `nn.declarations` tells training. A module of your own may declare the same.
        self.starts_at_zero = ["score.weight"]  # so attention starts even
        self.learning_rates = {"": "attention"}
        if conditioning == "gate":
            self.starts_at_zero.append("gate.weight")
            self.learning_rates["gate"] = "gate"  # it sees a gradient only on lexicon words, and through a sigmoid
        elif conditioning == "guided":
            self.learning_rates["prior_strength"] = "encoder"

    def forward(self, states: Tensor, features: Tensor | None = None, mask: Tensor | None = None) -> Attended:
        scores, gate, shift = self.scores(states, features)
        real = torch.ones_like(states[..., 0], dtype=torch.bool) if mask is None else mask.bool()
        pooled, weights = pool(scores, states, real)
        return Attended(pooled, weights, gate, shift)

    def scores(self, states: Tensor, features: Tensor | None) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """Each token on its own, so the leading dimensions may be any."""
        gate = shift = None
        if self.conditioning == "none":
            conditioned = torch.tanh(self.project(states))  # [..., H]
        elif features is None:
            raise ValueError(f"Conditioning {self.conditioning!r} needs features of shape [batch, tokens, features].")
        elif isinstance(self.conditioning, nn.Module):
            # Autocast covers only some of PyTorch's layers, and the others refuse a mixture of precisions.
            with torch.autocast(states.device.type, enabled=False):
                conditioned = self.conditioning(states.to(features.dtype), features)
        elif self.conditioning == "guided":
            prior = self.prior_strength * (features.abs() @ self.salience)
            return self._score(torch.tanh(self.project(states))) + prior, None, None
        elif self.conditioning == "concat":
            conditioned = torch.tanh(self.project(torch.cat([states, features], dim=-1)))  # Eq. 3
        elif self.conditioning == "gate":
            gate = torch.sigmoid(self.gate(features))
            conditioned = gate * states  # Eq. 4
        else:  # "affine"
            gate, shift = self.scale(features), self.shift(features)  # Eq. 6
            conditioned = gate * states + shift  # Eq. 5
        return self._score(conditioned), gate, shift

    def _score(self, conditioned: Tensor) -> Tensor:
        scores: Tensor = self.score(conditioned)
        return scores if self.heads else scores.squeeze(-1)


def pool(scores: Tensor, states: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    if scores.dim() > real.dim():  # heads
        weights = _softmax(scores.transpose(1, 2), real.unsqueeze(1))  # [B, heads, T]
        return torch.bmm(weights, states), weights.transpose(1, 2)
    weights = _softmax(scores, real)  # Eq. 1; [B, T]
    return torch.bmm(weights.unsqueeze(1), states).squeeze(1), weights  # Eq. 2, over the plain states; [B, H]


def _softmax(scores: Tensor, real: Tensor) -> Tensor:
    # A finite floor, since a row of -inf would give NaN.
    return scores.masked_fill(~real, torch.finfo(scores.dtype).min).softmax(dim=-1) * real
