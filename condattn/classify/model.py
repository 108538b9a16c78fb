"""The one model: an encoder, conditioned attention and a linear layer.

B texts are padded to T steps, and hold N real tokens. A vector is W wide, a lexicon row C, and a state H.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from condattn.classify.objectives.base import Answers, Calibration, Decision
from condattn.classify.variants import ALL_VARIANTS, GUIDED
from condattn.data.targets import CLASSES, TARGETS, Target
from condattn.nn.attention import ConditionedAttention, pool
from condattn.nn.encoders import ENCODERS, PROJECTION, Recurrent
from condattn.nn.padding import Padding
from condattn.nn.recurrence import run_lstm


@dataclass(frozen=True)
class Shape:
    variant: str
    encoder: str  # a key of ENCODERS
    input_size: int
    feature_size: int
    hidden_size: int
    classes: int  # or labels; 1 for a rating
    normalise_vectors: bool
    input_gain: float = 1.0  # on the lexicon rows that join the vectors
    task: str = CLASSES
    believes: bool = False  # whether `guided`'s direct path is a codebook's `Belief`, which reads the vectors too

    @property
    def heads(self) -> int | None:
        return self.classes if TARGETS[self.task].ATTENDS_BY_LABEL else None


class Packed(NamedTuple):
    logits: Tensor  # [B, classes]
    attention: Tensor  # [N], or [N, labels]
    gate: Tensor | None  # [N, H]; this and the next as in `Attended`
    shift: Tensor | None
    members: tuple["Packed", ...] = ()  # of an ensemble


class BaseClassifier(nn.Module):
    decision: Tensor  # [2, classes]: a `Decision`

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("decision", as_tensor(Decision.plain(shape.classes)))

    @property
    def rule(self) -> Decision:
        weights, thresholds = self.decision.cpu().numpy()
        return Decision(weights, thresholds)

    def answers(self, target: Target, logits: Tensor) -> Answers:
        """They are chosen for the metric, and so are not always the likeliest."""
        return self.rule.answers(target, logits.numpy())

    def decide_by(self, decision: Decision) -> None:
        self.decision.copy_(as_tensor(decision))


class Classifier(BaseClassifier):
    centre: Tensor
    spread: Tensor
    direct_weights: Tensor
    direct_bias: Tensor
    direct_vector_weights: Tensor
    emphasis: Tensor
    blend: Tensor

    def __init__(
        self,
        shape: Shape,
        noise: float = 0,
        input_dropout: float = 0,
        dropout: float = 0,
        word_dropout: float = 0,
        own_module: Callable[[], nn.Module | None] = lambda: None,
    ) -> None:
        """A user's module is made where a built-in one would be, so that it starts from the same random draws."""
        super().__init__(shape)
        self.variant = ALL_VARIANTS[shape.variant]
        self.noise = noise
        self.input_dropout = input_dropout
        self.dropout = dropout
        self.word_dropout = word_dropout
        if shape.encoder == PROJECTION:
            # A few of a Transformer's dimensions dwarf the rest, so each is standardised on the training set.
            self.register_buffer("centre", torch.zeros(shape.input_size))
            self.register_buffer("spread", torch.ones(shape.input_size))
        width = shape.input_size + (shape.feature_size if self.variant.joins_embedding else 0)
        self.encoder = ENCODERS[shape.encoder](width, shape.hidden_size)
        own = own_module()
        conditioning = self.variant.conditioning if own is None else own
        self.attention = ConditionedAttention(shape.hidden_size, shape.feature_size, conditioning, shape.heads)
        self.output = nn.Linear(shape.hidden_size, shape.classes)
        if shape.variant == GUIDED:
            # The direct path from lexicon counts to logits, which guidance.py fits.
            self.register_buffer("direct_weights", torch.zeros(2 * shape.feature_size, shape.classes))
            self.register_buffer("direct_bias", torch.zeros(shape.classes))
            self.register_buffer("blend", torch.tensor([1.0, 0.0]))  # of the network's logits and the direct path's
        if shape.believes:
            self.register_buffer("direct_vector_weights", torch.zeros(shape.input_size, shape.classes))
            self.register_buffer("emphasis", torch.zeros(shape.feature_size))

    def forward(self, vectors: Tensor, lexicon: Tensor, mask: Tensor) -> Tensor:
        """Logits [B, classes], from vectors [B, T, W], lexicon rows [B, T, C] and a mask [B, T] of the real tokens."""
        padding = Padding.of_mask(mask)
        rows = padding.unpad(lexicon)  # [N, C]
        vectors = self.standardised(padding.unpad(vectors))  # [N, W]
        states = self._states(vectors, rows, padding)  # [N, H]
        of_texts = self._text_vectors(vectors, rows, padding)
        return self._logits(self.attention(padding.pad(states), lexicon, mask).pooled, of_texts, rows, padding)

    @torch.no_grad()
    def adopt(self, calibration: Calibration) -> None:
        own, *direct = calibration.multiples.tolist()
        self.output.weight.mul_(own)
        self.output.bias.mul_(own).add_(torch.from_numpy(calibration.bias).float().to(self.decision.device))
        self.decide_by(calibration.decision)
        if direct:
            self.blend.copy_(torch.tensor([1, *direct]))

    def packed(self, vectors: Tensor, lexicon: Tensor, lengths: Tensor) -> Packed:
        """The same, and quicker, from [N, W], [N, C] and [B]."""
        return self.from_standardised(self.standardised(vectors), lexicon, lengths)

    def from_standardised(
        self, vectors: Tensor, lexicon: Tensor, lengths: Tensor, shares: Tensor | None = None
    ) -> Packed:
        """`shares` [N, 1] stand in for the `vector_shares` of these texts."""
        padding = Padding(lengths)
        of_texts = self._text_vectors(vectors, lexicon, padding, shares)
        return self._pooled(self._states(vectors, lexicon, padding), of_texts, lexicon, padding)

    def from_words(self, vectors: Tensor, words: Tensor, lexicon: Tensor, lengths: Tensor) -> Packed:
        """`packed` for `vectors[words]`, which saves an LSTM much of its work. Dropout hits a word wherever it is."""
        padding = Padding(lengths)
        joined = self.joining(lexicon)
        vectors = self._perturbed(self.standardised(vectors))
        in_fp32 = vectors.is_cpu and not torch.is_autocast_enabled("cpu")
        if isinstance(self.encoder, Recurrent) and in_fp32 and (self.training or len(lengths) >= _MANY_TEXTS):
            states = run_lstm(self.encoder.lstm, vectors, joined, padding, words)
        else:
            states = self.encoder(vectors[words], joined, padding)
        of_texts = self._text_vectors(vectors[words], lexicon, padding) if self._believes else None
        return self._pooled(self._drop(states, self.dropout), of_texts, lexicon, padding)

    def _pooled(self, states: Tensor, of_texts: Tensor | None, lexicon: Tensor, padding: Padding) -> Packed:
        scores, gate, shift = self.attention.scores(states, lexicon)  # [N]
        pooled, weights = pool(padding.pad(scores), padding.pad(states), padding.real)  # [B, H], [B, T]
        return Packed(self._logits(pooled, of_texts, lexicon, padding), padding.unpad(weights), gate, shift)

    def standardised(self, vectors: Tensor) -> Tensor:
        if self.shape.encoder == PROJECTION:
            return torch.addcmul(-self.centre / self.spread, vectors, 1 / self.spread)  # [N, W], in one pass
        if self.shape.normalise_vectors:
            return nn.functional.normalize(vectors, dim=-1) * (_NORMALISED_RMS * self.shape.input_size**0.5)
        return vectors

    def _states(self, vectors: Tensor, lexicon: Tensor, padding: Padding) -> Tensor:
        states = self.encoder(self._perturbed(vectors), self.joining(lexicon), padding)
        return self._drop(states, self.dropout)  # [N, H]

    def joining(self, lexicon: Tensor) -> Tensor | None:
        return self.shape.input_gain * lexicon if self.variant.joins_embedding else None

    def _perturbed(self, vectors: Tensor) -> Tensor:
        if self.training and self.noise:
            vectors = torch.randn_like(vectors).mul_(self.noise).add_(vectors)
        vectors = self._drop(vectors, self.input_dropout)
        if self.training and self.word_dropout:  # the token keeps its lexicon row, which must then stand in for it
            vectors = vectors * torch.rand(len(vectors), 1, device=vectors.device).ge_(self.word_dropout)
        return vectors

    def from_pooled(self, pooled: Tensor, vectors: Tensor, lexicon: Tensor, counts: Tensor) -> Tensor:
        """Logits for texts that are already pooled. They share N tokens, and `counts` [B, N] says which each has."""
        logits = self._network_logits(pooled)
        if self.shape.variant != GUIDED:
            return logits
        direct = counts @ self._votes(lexicon) / counts.sum(dim=1, keepdim=True).sqrt() + self.direct_bias
        if self._believes:
            of_texts = counts @ (self._vector_weights(vectors, lexicon) * vectors)
            direct = direct + nn.functional.normalize(of_texts, eps=1e-6) @ self.direct_vector_weights
        return self.blend[0] * logits + self.blend[1] * direct

    def _logits(self, pooled: Tensor, of_texts: Tensor | None, lexicon: Tensor, padding: Padding) -> Tensor:
        logits = self._network_logits(pooled)
        # The network trains alone, so that the two make different mistakes.
        if self.shape.variant == GUIDED and not self.training:
            direct = self._direct(lexicon, padding)
            if of_texts is not None:
                direct = direct + of_texts @ self.direct_vector_weights
            logits = self.blend[0] * logits + self.blend[1] * direct
        return logits

    def _network_logits(self, pooled: Tensor) -> Tensor:
        if self.shape.heads:  # each label reads what its own attention has pooled
            return (pooled * self.output.weight).sum(dim=-1) + self.output.bias
        return self.output(pooled)  # [B, classes]

    def _direct(self, lexicon: Tensor, padding: Padding) -> Tensor:
        votes = padding.pad(self._votes(lexicon)).sum(dim=1)
        return votes / padding.lengths.clamp(min=1).sqrt().unsqueeze(1) + self.direct_bias

    def _votes(self, lexicon: Tensor) -> Tensor:
        if_above, if_below = self.direct_weights.chunk(2)
        return lexicon.relu() @ if_above + lexicon.neg().relu_() @ if_below  # [N, classes]

    @property
    def _believes(self) -> bool:
        return self.shape.believes and not self.training

    def vector_shares(self, vectors: Tensor, lexicon: Tensor, padding: Padding) -> Tensor | None:
        """[N, 1]: the multiples of a text's vectors that add up to the one that a belief reads, of unit length."""
        if not self._believes:
            return None
        vectors = self._unstandardised(vectors)
        weights = self._vector_weights(vectors, lexicon)
        lengths = padding.pad(weights * vectors).sum(dim=1).norm(dim=1, keepdim=True).clamp(min=1e-6)  # [B, 1]
        shares: Tensor = weights / lengths[padding.texts()]
        return shares

    def _vector_weights(self, vectors: Tensor, lexicon: Tensor) -> Tensor:
        weights = 1 + (lexicon.abs() * self.emphasis).amax(dim=1, keepdim=True)  # more for words close to a class
        return weights / vectors.norm(dim=1, keepdim=True).clamp(min=1e-6)

    def _text_vectors(
        self, vectors: Tensor, lexicon: Tensor, padding: Padding, shares: Tensor | None = None
    ) -> Tensor | None:
        """[B, W], if the direct path reads them."""
        if shares is None:
            shares = self.vector_shares(vectors, lexicon, padding)
        return None if shares is None else padding.pad(shares * self._unstandardised(vectors)).sum(dim=1)

    def _unstandardised(self, vectors: Tensor) -> Tensor:
        return vectors * self.spread + self.centre if self.shape.encoder == PROJECTION else vectors

    def _drop(self, values: Tensor, share: float) -> Tensor:
        # On a CPU this takes half the time of nn.Dropout, whose Bernoulli sampler is slow.
        if not (self.training and share):
            return values
        return values * torch.rand(values.shape, device=values.device).ge_(share).div_(1 - share).to(values.dtype)


def as_tensor(decision: Decision) -> Tensor:
    return torch.stack(list(map(torch.from_numpy, decision)))


# About the size of common word vectors, against which the paper's noise of 0.1 is set.
_NORMALISED_RMS = 0.4
_MANY_TEXTS = 16  # with fewer, a step of our loop costs more than it saves
