"""Tokens to tensors: the one path that training and typed text both take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from condattn.core.progress import Progress, no_progress
from condattn.text.corpus import Reading, TokenizedTexts, cached_corpus
from condattn.text.embedder import Embedder
from condattn.text.features import Features
from condattn.text.tokens import Tokenized

_STATES_PER_SCORING_BATCH = 2048
_WORDS_PER_SCORING_BATCH = 16_384
_TOKENS_FOR_STANDARDISING = 20_000


class Batch(NamedTuple):
    vectors: Tensor  # [N, W]: the tokens, text after text
    lexicon: Tensor  # [N, C]
    lengths: Tensor  # [B]


@dataclass(frozen=True, eq=False)
class Encoded:
    corpus: TokenizedTexts
    vectors: np.ndarray  # float16: a row a distinct word or, if contextual, a row a token
    contextual: bool
    lexicon: np.ndarray  # [distinct vectors, C], the first all zeros
    lexicon_ids: np.ndarray  # [tokens]: positions in `lexicon`

    def with_features(self, features: Features) -> Self:
        lexicon, lexicon_ids = features.table(self.corpus.texts())
        return replace(self, lexicon=lexicon, lexicon_ids=lexicon_ids)

    def take(self, rows: np.ndarray) -> "Encoded":
        tokens, lengths = self.corpus.tokens_of(rows)
        corpus = TokenizedTexts(self.corpus.words, self.corpus.ids[tokens], np.concatenate([[0], lengths.cumsum()]))
        vectors = self.vectors[tokens] if self.contextual else self.vectors
        return replace(self, corpus=corpus, vectors=vectors, lexicon_ids=self.lexicon_ids[tokens])

    def followed_by(self, other: "Encoded") -> "Encoded":
        """Both must have the same embedder and features. A word that both have gets two rows."""
        ours = self.corpus
        theirs = other.corpus
        corpus = TokenizedTexts(
            words=ours.words + theirs.words,
            ids=np.concatenate([ours.ids, theirs.ids + len(ours.words)]),
            offsets=np.concatenate([ours.offsets, theirs.offsets[1:] + len(ours.ids)]),
        )
        later_ids = np.where(other.lexicon_ids > 0, other.lexicon_ids + len(self.lexicon), 0)
        return Encoded(
            corpus=corpus,
            vectors=np.vstack([self.vectors, other.vectors]),
            contextual=self.contextual,
            lexicon=np.vstack([self.lexicon, other.lexicon]),
            lexicon_ids=np.concatenate([self.lexicon_ids, later_ids]),
        )

    def batch(self, rows: np.ndarray, device: torch.device | str = "cpu") -> Batch:
        tokens, lengths = self.corpus.tokens_of(rows)
        lexicon = self.lexicon[self.lexicon_ids[tokens]]
        return Batch(
            vectors=self._vectors_of(rows, tokens).to(device).float(),
            lexicon=torch.from_numpy(lexicon).to(device),
            lengths=torch.from_numpy(lengths).to(device),
        )

    def by_word(self, rows: np.ndarray, device: torch.device | str = "cpu") -> list[Tensor]:
        """Unless contextual, `batch` with each vector once: those [D, W], which each token has [N], and the rest."""
        tokens, lengths = self.corpus.tokens_of(rows)
        distinct, words = np.unique(self.corpus.ids[tokens], return_inverse=True)
        arrays = self.vectors[distinct].astype(np.float32), words, self.lexicon[self.lexicon_ids[tokens]], lengths
        return [torch.from_numpy(each).to(device) for each in arrays]

    def _vectors_of(self, rows: np.ndarray, tokens: np.ndarray) -> Tensor:
        return torch.from_numpy(self.vectors[tokens if self.contextual else self.corpus.ids[tokens]])

    def sample(self) -> Tensor:
        """Enough of the vectors to standardise by."""
        return torch.tensor(self.vectors[:: len(self.vectors) // _TOKENS_FOR_STANDARDISING + 1]).float()


class Labelled(NamedTuple):
    texts: Encoded
    labels: np.ndarray


def encode(texts: Sequence[Tokenized], embedder: Embedder, features: Features) -> Encoded:
    corpus = TokenizedTexts.of(texts)
    lexicon, lexicon_ids = features.table(corpus.texts())
    return Encoded(corpus, embedder.embed(texts, corpus), embedder.is_contextual, lexicon, lexicon_ids)


def encode_cached(
    texts: Sequence[str], reading: Reading, embedder: Embedder, bf16: bool = False, progress: Progress = no_progress
) -> Encoded:
    """`encode` for a dataset, as yet without features. Only a Transformer has a use for `bf16`."""
    corpus = cached_corpus(texts, reading)
    vectors = embedder.embed_dataset(texts, reading, corpus, bf16, progress)
    lexicon, lexicon_ids = no_features(corpus)
    return Encoded(corpus, vectors, embedder.is_contextual, lexicon, lexicon_ids)


def no_features(corpus: TokenizedTexts) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros((1, 0), np.float32), np.zeros(len(corpus.ids), np.int32)


def scoring_batches(texts: Encoded) -> Iterator[np.ndarray]:
    """Rows of like length, the longest first, in batches of bounded size."""
    lengths = texts.corpus.lengths
    tokens = _STATES_PER_SCORING_BATCH if texts.contextual else _WORDS_PER_SCORING_BATCH
    order = np.argsort(-lengths, kind="stable")
    done = 0
    while done < len(order):
        size = max(tokens // max(int(lengths[order[done]]), 1), 1)
        yield order[done : done + size]
        done += size
