"""Two decoders over a grid of regions: Xu et al.'s (2015) RNN with additive attention, and a Transformer.

A decoder attends before it knows its next word, and one region tells it the whole scene, so its α hardly moves. Hence
each region also votes for words: p(word, region) ∝ exp(logit) × α × vote. Given the word, that is posterior attention.

P is the pictures, C the captions or beams of each, T their words, R the regions, H the width and V the vocabulary.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from condattn.caption.config import HEADS
from condattn.caption.vocabulary import LONGEST_CAPTION

_LAYERS = 2
_LARGEST_LOG_VOTE = 30  # keeps a sum of votes finite and above zero


@dataclass(frozen=True)
class CaptionerShape:
    decoder: str
    side: int  # of the grid
    region_size: int
    hidden_size: int
    words: int


class Regions(NamedTuple):
    h: Tensor  # [P, R, H]
    votes: Tensor  # [P, R, V], all positive


class Decoded(NamedTuple):
    logits: Tensor  # [P, C, T, V], of the word after each
    alpha: Tensor  # [P, C, T, R]
    state: Tensor  # [P, C, ...]: with it, a later call goes on from these words


class Decoder(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, shape: CaptionerShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.drop = nn.Dropout(dropout)
        self.register_buffer("centre", torch.zeros(shape.region_size))
        self.register_buffer("spread", torch.ones(shape.region_size))
        self.project = nn.Linear(shape.region_size, shape.hidden_size)
        self.places = nn.Parameter(torch.zeros(shape.side**2, shape.hidden_size))
        self.embed = nn.Embedding(shape.words, shape.hidden_size)
        self.output = nn.Linear(shape.hidden_size, shape.words)
        self.vote = nn.Linear(shape.hidden_size, shape.words, bias=False)
        nn.init.zeros_(self.vote.weight)  # random votes can tie a word to the background before α finds its object

    def see(self, grids: Tensor) -> Regions:
        """From the encoder's [P, side, side, width]."""
        kept = self.drop(self.spread.new_ones(len(grids), 1, self.shape.region_size))  # one mask for a whole picture
        regions = self.project((grids.flatten(1, 2) - self.centre).mul_(kept / self.spread)) + self.places
        h = F.layer_norm(regions, regions.shape[2:])
        return Regions(h, self.vote(h).clamp(-_LARGEST_LOG_VOTE, _LARGEST_LOG_VOTE).exp())

    def decode(self, h: Tensor, words: Tensor, state: Tensor | None) -> Decoded:
        """The logits are those before the votes."""
        raise NotImplementedError

    def forward(self, regions: Regions, words: Tensor, state: Tensor | None = None) -> Decoded:
        logits, alpha, state = self.decode(regions.h, words, state)
        return Decoded(logits + (alpha.flatten(1, 2) @ regions.votes).log().view_as(logits), alpha, state)

    def posterior(self, regions: Regions, words: Tensor) -> Tensor:
        """[P, C, T - 1, R]: for each word after the first, every region's share of its probability."""
        pictures = torch.arange(len(words), device=words.device).view(-1, 1, 1)
        joint = self.decode(regions.h, words[:, :, :-1], None).alpha * regions.votes.mT[pictures, words[:, :, 1:]]
        return joint / joint.sum(dim=3, keepdim=True)


class RecurrentDecoder(Decoder):
    """The first state is zeros, and not the regions' mean: all that it learns of a picture comes through attention."""

    def __init__(self, shape: CaptionerShape, dropout: float = 0.0) -> None:
        super().__init__(shape, dropout)
        hidden = shape.hidden_size
        self.cell = nn.GRUCell(2 * hidden, hidden)
        self.w = nn.Linear(hidden, hidden // 2, bias=False)
        self.u = nn.Linear(hidden, hidden // 2)
        self.v = nn.Linear(hidden // 2, 1, bias=False)
        self.mix = nn.Linear(3 * hidden, hidden)

    def attend(self, s: Tensor, h: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
        """α [P, C, R] and the context [P, C, H]. `keys` is U h + b."""
        alpha = self.v(torch.tanh(self.w(s).unsqueeze(2) + keys.unsqueeze(1))).squeeze(3).softmax(dim=2)
        return alpha, alpha @ h

    def decode(self, h: Tensor, words: Tensor, state: Tensor | None) -> Decoded:
        keys = self.u(h)  # [P, R, H/2]
        embedded = self.drop(self.embed(words))  # [P, C, T, H]
        s, context = h.new_zeros(2, *words.shape[:2], h.shape[2]) if state is None else state.chunk(2, dim=2)
        joined = []
        attention = []
        for word in embedded.unbind(2):
            s = self.cell(torch.cat([word, context], dim=2).flatten(0, 1), s.flatten(0, 1)).view_as(word)
            alpha, context = self.attend(s, h, keys)
            joined.append(torch.cat([s, word, context], dim=2))
            attention.append(alpha)
        logits = self.output(self.drop(torch.tanh(self.mix(torch.stack(joined, dim=2)))))
        return Decoded(logits, torch.stack(attention, dim=2), torch.cat([s, context], dim=2))


class TransformerDecoder(Decoder):
    """Its α is its cross-attention, averaged over heads and layers."""

    def __init__(self, shape: CaptionerShape, dropout: float = 0.0) -> None:
        super().__init__(shape, dropout)
        self.positions = nn.Embedding(LONGEST_CAPTION + 1, shape.hidden_size)
        self.layers = nn.ModuleList(Layer(shape.hidden_size, dropout) for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(shape.hidden_size)

    def decode(self, h: Tensor, words: Tensor, state: Tensor | None) -> Decoded:
        new = words.shape[2]
        if state is not None:  # which holds the earlier words
            words = torch.cat([state, words], dim=2)
        x = self.drop(self.embed(words) + self.positions.weight[: words.shape[2]])
        attention = []
        for layer in self.layers:
            x, alpha = layer(x, h)
            attention.append(alpha[:, :, -new:])
        return Decoded(self.output(self.norm(x[:, :, -new:])), torch.stack(attention).mean(dim=0), words)


class Layer(nn.Module):
    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.own = nn.MultiheadAttention(hidden, HEADS, batch_first=True)
        self.cross = nn.MultiheadAttention(hidden, HEADS, batch_first=True)
        self.feed = nn.Sequential(nn.Linear(hidden, 2 * hidden), nn.ReLU(), nn.Linear(2 * hidden, hidden))
        self.norms = nn.ModuleList(nn.LayerNorm(hidden) for _ in range(3))
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, h: Tensor) -> tuple[Tensor, Tensor]:
        later = torch.ones(x.shape[2], x.shape[2], dtype=torch.bool, device=x.device).triu(1)
        words = self.norms[0](x).flatten(0, 1)  # [P × C, T, H]
        x = x + self.drop(self.own(words, words, words, attn_mask=later, need_weights=False)[0]).view_as(x)
        seen, alpha = self.cross(self.norms[1](x).flatten(1, 2), h, h)  # a picture's captions share its keys
        x = x + self.drop(seen).view_as(x)
        return x + self.drop(self.feed(self.norms[2](x))), alpha.unflatten(1, x.shape[1:3])


def new_decoder(shape: CaptionerShape, dropout: float = 0.0) -> Decoder:
    return {"rnn": RecurrentDecoder, "transformer": TransformerDecoder}[shape.decoder](shape, dropout)
