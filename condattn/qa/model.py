"""Attention flow (Seo et al. 2017) with a lighter output layer. docs/questions.md numbers the steps.

B is the batch, P and Q the passage's and the question's length, N all their real tokens, and H the states' width.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from condattn.nn.encoders import TwoWay
from condattn.nn.padding import Padding
from condattn.qa.words import ALPHABET

_LETTER_WIDTH = 16
_FILTERS = 100
_KERNEL = 5
_FLOOR = -1e4  # for padding; finite, so that sums of logits stay finite too


@dataclass(frozen=True)
class ReaderShape:
    encoder: str  # lstm, conv, or transformer
    vector_size: int
    knowledge_size: int  # 0 for the baseline
    hidden_size: int


class BatchPart(NamedTuple):
    """A batch's passages, or its questions."""

    rows: Tensor  # [N]: each token's row in the batch's vectors
    knowledge: Tensor | None  # [N, K]
    padding: Padding


class WindowBatch(NamedTuple):
    vectors: Tensor  # [rows, W]: one for each distinct word, or from a Transformer for each token
    letters: Tensor  # [rows, LETTERS]
    passage: BatchPart
    question: BatchPart
    matches: Tensor | None  # [B, P, Q, 2]: the same word; the same stem


class Output(NamedTuple):
    start: Tensor  # [B, P], logits
    end: Tensor  # [B, P]
    similarity: Tensor  # [B, P, Q]


class BiDAF(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, shape: ReaderShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.dropout = dropout
        hidden = shape.hidden_size
        known = shape.knowledge_size
        self.register_buffer("centre", torch.zeros(shape.vector_size))
        self.register_buffer("spread", torch.ones(shape.vector_size))
        if shape.encoder == "transformer":
            self.project = nn.Linear(shape.vector_size, hidden)
        else:
            self.words = WordLayers(shape.vector_size, hidden)
            self.context = _sequence_layer(shape, dilations=(1, 2, 4))
        self.flow = AttentionFlow(hidden, conditioned=known > 0)
        self.fuse = nn.Linear(4 * hidden, hidden)
        self.modelling = _sequence_layer(shape, dilations=(1, 2, 4, 8))
        self.start = nn.Linear(hidden, 1, bias=False)
        self.end_own = nn.Linear(hidden, hidden)
        self.end_given = nn.Linear(hidden, hidden, bias=False)
        self.end = nn.Linear(hidden, 1, bias=False)

    def forward(self, batch: WindowBatch) -> Output:
        passage = batch.passage.padding
        question = batch.question.padding
        vectors = F.dropout((batch.vectors - self.centre) / self.spread, self.dropout, self.training)
        is_pretrained = self.shape.encoder == "transformer"
        words = self.project(vectors) if is_pretrained else self.words(vectors, batch.letters)  # Step 1; [rows, H]

        def states(side: BatchPart) -> Tensor:  # Step 2
            tokens = words.index_select(0, side.rows)
            if not is_pretrained:
                tokens = self.context(self._dropped(tokens, side.padding), side.knowledge, side.padding)
            return side.padding.pad(self._dropped(tokens, side.padding))

        h, u = states(batch.passage), states(batch.question)  # [B, P, H], [B, Q, H]
        similarity, joined = self.flow(h, u, passage.real, question.real, batch.matches)  # Step 3
        fused = self._dropped(passage.unpad(F.relu(self.fuse(joined))), passage)  # Step 4; [N, H]
        m = passage.pad(self._dropped(self.modelling(fused, batch.passage.knowledge, passage), passage))  # [B, P, H]

        start = self.start(m).squeeze(2).masked_fill(~passage.real, _FLOOR)  # Step 5
        mean = start.softmax(dim=1).unsqueeze(1) @ m  # [B, 1, H]
        # One layer over [m, mean], in two parts. If it were linear, the mean would cancel in the softmax.
        end = self.end(torch.tanh(self.end_own(m) + self.end_given(mean))).squeeze(2)
        return Output(start, end.masked_fill(~passage.real, _FLOOR), similarity)

    def _dropped(self, tokens: Tensor, padding: Padding) -> Tensor:
        """One mask for a whole text. On a CPU, drawing one for each token takes a fifth of a step."""
        if not self.training:
            return tokens
        masks = F.dropout(tokens.new_ones(len(padding.lengths), tokens.shape[1]), self.dropout)
        return tokens * masks.repeat_interleave(padding.lengths, dim=0)


class WordLayers(nn.Module):
    def __init__(self, vector_size: int, hidden_size: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(ALPHABET, _LETTER_WIDTH, padding_idx=0)
        self.filters = nn.Linear(_KERNEL * _LETTER_WIDTH, _FILTERS)
        self.project = nn.Linear(vector_size + _FILTERS, hidden_size)
        self.highways = nn.ModuleList(nn.Linear(hidden_size, 2 * hidden_size) for _ in range(2))

    def forward(self, vectors: Tensor, letters: Tensor) -> Tensor:
        windows = self.letters(letters).unfold(1, _KERNEL, 1).flatten(2)  # [rows, places, 5 × 16]
        spelling = F.relu(self.filters(windows).max(dim=1).values)  # [rows, 100]
        words: Tensor = self.project(torch.cat([vectors, spelling], dim=1))
        for highway in self.highways:
            gate, changed = highway(words).chunk(2, dim=1)
            words = torch.lerp(words, F.relu(changed), torch.sigmoid(gate - 1))  # at first, mostly carried through
        return words


class AttentionFlow(nn.Module):
    def __init__(self, hidden_size: int, conditioned: bool) -> None:
        super().__init__()
        # w, by its parts for h, u and h ⊙ u. It starts as a dot product, so that like words meet from the first step.
        self.w = nn.Parameter(torch.cat([torch.zeros(2 * hidden_size), torch.full((hidden_size,), hidden_size**-0.5)]))
        self.matching = nn.Parameter(torch.ones(2)) if conditioned else None

    def forward(
        self, h: Tensor, u: Tensor, in_passage: Tensor, in_question: Tensor, matches: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """S [B, P, Q], and [h, ũ, h ⊙ ũ, h ⊙ h̃] [B, P, 4H]."""
        for_h, for_u, for_both = self.w.chunk(3)
        similarity = h @ (u * for_both + for_h).mT + (u @ for_u).unsqueeze(1)
        if self.matching is not None and matches is not None:
            similarity = similarity + matches @ self.matching
        masked = similarity.masked_fill(~in_question.unsqueeze(1), _FLOOR)
        u_tilde = masked.softmax(dim=2) @ u  # [B, P, H]
        h_tilde = masked.max(dim=2).values.masked_fill(~in_passage, _FLOOR).softmax(dim=1).unsqueeze(1) @ h  # [B, 1, H]
        return similarity, torch.cat([h, u_tilde, h * u_tilde, h * h_tilde], dim=2)


class GatedConvolutions(nn.Module):
    """Residual blocks of dilated, gated convolutions (Wu et al. 2017), over three tokens each.

    Each is depthwise and then pointwise: a full one would cost as much as the whole LSTM that they replace.
    """

    def __init__(self, hidden_size: int, knowledge_size: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.dilations = dilations
        self.knowing = nn.Linear(knowledge_size, hidden_size, bias=False) if knowledge_size else None
        self.taps = nn.Parameter(torch.randn(len(dilations), 3, hidden_size) * 3**-0.5)
        self.gated = nn.ModuleList(nn.Linear(hidden_size, 2 * hidden_size) for _ in dilations)

    def forward(self, vectors: Tensor, knowledge: Tensor | None, padding: Padding) -> Tensor:
        states = vectors if self.knowing is None else vectors + self.knowing(knowledge)
        # The texts lie end to end, with gaps of zeros that no tap reaches across.
        gap = max(self.dilations)
        places = torch.arange(len(states), device=states.device) + gap * (padding.texts() + 1)
        line = states.new_zeros(len(states) + gap * (len(padding.lengths) + 1), states.shape[1])
        real = line[:, :1].index_fill(0, places, 1)
        line = line.index_copy(0, places, states)
        for dilation, (before, own, after), gated in zip(self.dilations, self.taps, self.gated, strict=True):
            # Not conv1d, whose dilated gradient is several times slower on a CPU.
            mixed = (line * own).addcmul(line.roll(dilation, 0), before).addcmul(line.roll(-dilation, 0), after)
            line = torch.addcmul(line, F.glu(gated(mixed)), real)
        return F.layer_norm(line.index_select(0, places), line.shape[1:])


def _sequence_layer(shape: ReaderShape, dilations: tuple[int, ...]) -> nn.Module:
    if shape.encoder == "conv":
        return GatedConvolutions(shape.hidden_size, shape.knowledge_size, dilations)
    return TwoWay(shape.hidden_size + shape.knowledge_size, shape.hidden_size, short_texts=False)
