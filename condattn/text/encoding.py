"""Tokens to tensors: the one path that training and typed text both take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.resources.records import Progress, no_progress
from condattn.resources.vectors import WordVectors
from condattn.text.corpus import Corpus, cached_corpus
from condattn.text.features import Features
from condattn.text.state_cache import cached_states
from condattn.text.tokens import Tokenized
from condattn.text.transformer import FrozenEncoder

# Whatever turns tokens into vectors. It is frozen, so it stays outside the trained model.
Embedder = WordVectors | FrozenEncoder

_TOKENS_PER_SCORING_BATCH = 2048


class Batch(NamedTuple):
    vectors: Tensor  # [N, W]: the tokens, text after text
    lexicon: Tensor  # [N, C]
    lengths: Tensor  # [B]


@dataclass(frozen=True, eq=False)
class Encoded:
    corpus: Corpus
    vectors: np.ndarray  # float16: a row a distinct word or, if contextual, a row a token
    contextual: bool
    lexicon: np.ndarray  # [distinct words, C]

    def with_features(self, features: Features) -> "Encoded":
        return replace(self, lexicon=features.matrix(self.corpus.words))

    def batch(self, rows: np.ndarray, device: torch.device | str = "cpu") -> Batch:
        starts = self.corpus.offsets[rows]
        lengths = self.corpus.offsets[rows + 1] - starts
        tokens = np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        ids = self.corpus.ids[tokens]
        vectors = torch.from_numpy(self.vectors[tokens if self.contextual else ids]).to(device).float()
        return Batch(vectors, torch.from_numpy(self.lexicon[ids]).to(device), torch.from_numpy(lengths).to(device))


def encode(texts: Sequence[Tokenized], embedder: Embedder, features: Features) -> Encoded:
    corpus = Corpus.of(texts)
    vectors = embedder.states(texts) if isinstance(embedder, FrozenEncoder) else embedder.matrix(corpus.words)
    return Encoded(corpus, vectors, isinstance(embedder, FrozenEncoder), features.matrix(corpus.words))


def encode_cached(
    texts: Sequence[str], max_tokens: int, embedder: Embedder, bf16: bool = False, progress: Progress = no_progress
) -> Encoded:
    """`encode` for a dataset, as yet without features. Only a Transformer has a use for `bf16`."""
    corpus = cached_corpus(texts, max_tokens)
    if isinstance(embedder, FrozenEncoder):
        vectors = cached_states(embedder, texts, corpus.offsets, max_tokens, bf16, progress)
    else:
        vectors = embedder.matrix(corpus.words)
    return Encoded(corpus, vectors, isinstance(embedder, FrozenEncoder), Features().matrix(corpus.words))


def scoring_batches(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Rows of like length, the longest first, in batches of bounded size."""
    order, done = np.argsort(-lengths, kind="stable"), 0
    while done < len(order):
        size = max(_TOKENS_PER_SCORING_BATCH // max(int(lengths[order[done]]), 1), 1)
        yield order[done : done + size]
        done += size
