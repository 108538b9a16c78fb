"""From passages and questions to a model's batches, in training and in answering alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.core.progress import Progress
from condattn.data.records import PublishedTexts
from condattn.nn.padding import Padding
from condattn.qa.model import BatchPart, WindowBatch
from condattn.qa.words import SHAPES, WORDS, letters_of, shape_of, stem_of
from condattn.text.corpus import TokenizedTexts
from condattn.text.embedder import Embedder
from condattn.text.features import Features
from condattn.text.tokens import Tokenized

WINDOW = 400  # tokens
OVERLAP = 100
_MATCHING = 4  # the columns of knowledge about the other text


class Window(NamedTuple):
    """A stretch of a passage, with a question. Both texts are given by their position among those encoded."""

    passage: int
    question: int
    first: int
    last: int  # the token after


def knowledge_size(features: Features | None) -> int:
    return 0 if features is None else _MATCHING + len(SHAPES) + features.width


@dataclass(frozen=True, eq=False)
class TokenKnowledge:
    spellings: np.ndarray  # [words, 2]: one number for the word in any letter case, and one for its stem
    shapes: np.ndarray  # [words, SHAPES]
    lexicon: np.ndarray  # [distinct rows, width]
    lexicon_rows: np.ndarray  # [tokens]

    @classmethod
    def of(cls, texts: Sequence[Tokenized], corpus: TokenizedTexts, features: Features) -> "TokenKnowledge":
        language = features.tokenizer.language
        numbers: dict[str, int] = {}
        forms = [(word.lower(), stem_of(word, language)) for word in corpus.words]
        spellings = np.array([[numbers.setdefault(form, len(numbers)) for form in each] for each in forms])
        shapes = np.array(list(map(shape_of, corpus.words)), np.float32)
        if not features.lexicons:
            return cls(spellings, shapes, np.zeros((1, 0), np.float32), np.zeros(len(corpus.ids), np.int32))
        # Lexicons are matched on a classifier's tokens. A word takes the row of the one that holds its first letter.
        theirs = [features.tokenizer(text.text) for text in texts]
        lexicon, rows = features.table(text.words for text in theirs)
        taken = []
        their_rows = iter(rows)
        for ours, other in zip(texts, theirs, strict=True):
            by_letter = np.zeros(len(ours.text), np.int32)
            for token, row in zip(other.tokens, their_rows, strict=False):
                by_letter[token.start : token.end] = row
            taken.append(by_letter[[token.start for token in ours.tokens]])
        return cls(spellings, shapes, lexicon, np.concatenate(taken))


class EncodedPassages:
    def __init__(
        self, texts: Iterable[str], embedder: Embedder, features: Features | None, progress: Progress | None = None
    ) -> None:
        """The baseline has no `features`. With `progress`, a Transformer's states are cached."""
        self.positions = {text: position for position, text in enumerate(dict.fromkeys(texts))}
        self.texts = list(map(WORDS.tokens, self.positions))
        self.corpus = TokenizedTexts.of(self.texts)
        self.is_contextual = embedder.is_contextual
        if not self.is_contextual:  # most tables of vectors are in lower case
            known = [word if embedder.knows(word) else word.lower() for word in self.corpus.words]
            self.vectors = embedder.embed(self.texts, TokenizedTexts(known, self.corpus.ids, self.corpus.offsets))
        elif progress:
            distinct = PublishedTexts(self.positions) if isinstance(texts, PublishedTexts) else list(self.positions)
            self.vectors = embedder.embed_dataset(distinct, WORDS, self.corpus, False, progress)
        else:
            self.vectors = embedder.embed(self.texts, self.corpus)
        self.letters = np.array(list(map(letters_of, self.corpus.words)))
        self.knowledge = features and TokenKnowledge.of(self.texts, self.corpus, features)

    def windows(self, passage: str, question: str) -> list[Window]:
        at, asked = self.positions[passage], self.positions[question]
        length = len(self.texts[at].tokens)
        firsts = [*range(0, length - WINDOW, WINDOW - OVERLAP), max(length - WINDOW, 0)]
        return [Window(at, asked, first, min(first + WINDOW, length)) for first in firsts]

    def sample(self, size: int = 20_000) -> Tensor:
        """The vectors of tokens from all over the texts."""
        tokens = np.arange(0, len(self.corpus.ids), 1 + len(self.corpus.ids) // size)
        return torch.from_numpy(self.vectors[tokens if self.is_contextual else self.corpus.ids[tokens]]).float()

    def batch(self, windows: Sequence[Window], device: str = "cpu") -> WindowBatch:
        def tensor(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values).to(device)

        offsets = self.corpus.offsets
        passages = [np.arange(each.first, each.last) + offsets[each.passage] for each in windows]
        questions = [np.arange(offsets[each.question], offsets[each.question + 1]) for each in windows]
        paddings = [Padding(tensor(np.array(list(map(len, side))))) for side in (passages, questions)]
        tokens = np.concatenate(passages + questions)
        words = self.corpus.ids[tokens]
        sizes = [sum(map(len, side)) for side in (passages, questions)]
        distinct, first, rows = np.unique(
            tokens if self.is_contextual else words, return_index=True, return_inverse=True
        )

        matches = None
        known: list[Tensor | None] = [None, None]
        if knowledge := self.knowledge:
            matches, matching = _matches(tensor(knowledge.spellings[words]).split(sizes), paddings)
            own = np.hstack([knowledge.shapes[words], knowledge.lexicon[knowledge.lexicon_rows[tokens]]])
            known = list(torch.cat([matching, tensor(own)], dim=1).split(sizes))
        passage_rows, question_rows = tensor(rows).split(sizes)
        return WindowBatch(
            vectors=tensor(self.vectors[distinct]).float(),
            letters=tensor(self.letters[words[first]]),
            passage=BatchPart(passage_rows, known[0], paddings[0]),
            question=BatchPart(question_rows, known[1], paddings[1]),
            matches=matches,
        )


def _matches(spellings: Sequence[Tensor], paddings: list[Padding]) -> tuple[Tensor, Tensor]:
    """Which pairs of tokens are alike [B, P, Q, 2], and what that says of each token [N, 4].

    That is whether the other text has its word, and its stem; and the same over how often the passage has it.
    """
    passage, question = paddings
    ours = passage.pad(spellings[0])
    theirs = question.pad(spellings[1])
    real = passage.real.unsqueeze(2) & question.real.unsqueeze(1)
    pairs = ((ours.unsqueeze(2) == theirs.unsqueeze(1)) & real.unsqueeze(3)).float()
    rare = pairs / pairs.sum(dim=1, keepdim=True).clamp(min=1)
    both = torch.cat([pairs, rare], dim=3)
    return pairs, torch.cat([passage.unpad(both.amax(dim=2)), question.unpad(both.amax(dim=1))])
