"""A lexicon in the other language of an alignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex
import torch
from torch import Tensor
from torch.nn.functional import normalize

from condattn.align.alignment import Alignment
from condattn.align.spaces import Space, nearest, similarities
from condattn.core.errors import UserError
from condattn.core.escaping import csv_line
from condattn.core.mentions import mention
from condattn.core.wording import counted
from condattn.data.records import Lexicon
from condattn.files.known_lexicons import NOT_TO_PASS_ON, PROVENANCE_COLUMNS
from condattn.resources.catalogue import CATALOGUE
from condattn.text.entries import match_to_tokens
from condattn.text.function_words import function_words, intensifiers, yes_and_no
from condattn.text.languages import UNDETERMINED, language_of_words, name_of, negation_in
from condattn.text.tokenizer import Tokenizer

LEAST_CONFIDENCE = 0.4
_VOTERS = 10  # source words that are asked about each target word
_TEMPERATURE = 0.1  # of the softmax that weighs them
_LEAST_CSLS = -0.05  # to some entry, for a word to be considered at all
_CLOSE = 0.7  # a cosine above which a match is trusted, however rare its word
_RARER = 5  # times as far down the list by frequency
_COMMON_WORDS = 2_000  # must be found again when their match is translated back,
_WAYS_BACK = 5  # among so many neighbours
_UNLISTED_FUNCTION_WORDS = 50
# An emoji or an emoticon: no two letters or digits in a row, and no single character that is not a symbol.
_FACE = regex.compile(r"(?!.*[\p{L}\p{N}]{2}|.$(?<![\p{So}]))\S+")


class TranslatedWord(NamedTuple):
    word: str
    source: str
    confidence: float
    values: dict[str, float]  # by column, without zeros

    @property
    def values_in_words(self) -> str:
        return ", ".join(f"{column} {value:g}" for column, value in self.values.items())


@dataclass(frozen=True, eq=False)
class TranslatedLexicon:
    lexicon: Lexicon  # the original
    words: list[str]  # the most frequent first. The next three are parallel to it
    sources: list[str]
    confidences: np.ndarray
    values: np.ndarray  # [words, columns]: those of the source word

    @property
    def terms(self) -> str:
        known = CATALOGUE.get(self.lexicon.name)
        if self.lexicon.terms:
            terms = self.lexicon.terms
        elif known:
            terms = f"{self.lexicon.name} ({known.makers}): {known.terms}"
        else:
            terms = f"those of {self.lexicon.name}"
        return terms if self.lexicon.shareable or NOT_TO_PASS_ON in terms else f"{terms}; {NOT_TO_PASS_ON}"

    @property
    def summary(self) -> str:
        sources = len(set(self.sources))
        entries = len(self.lexicon.words)
        return f"It has {counted(len(self.words), 'word')}, from {sources:,} of the {entries:,} in {self.lexicon.name}."

    def commonest(self, count: int) -> list[TranslatedWord]:
        values = (
            {column: float(f"{value:.6g}") for column, value in zip(self.lexicon.columns, row, strict=True) if value}
            for row in self.values[:count]
        )
        return list(map(TranslatedWord, self.words, self.sources, self.confidences.tolist(), values))

    def above(self, confidence: float) -> "TranslatedLexicon":
        if not (sure := self.confidences >= confidence).any():
            raise UserError(f"No entry has a confidence of {confidence:g} or more. Lower {mention('confidence')}.")
        return self.only(sure)

    def only(self, wanted: np.ndarray) -> "TranslatedLexicon":
        rows = np.flatnonzero(wanted)
        return TranslatedLexicon(
            lexicon=self.lexicon,
            words=[self.words[row] for row in rows],
            sources=[self.sources[row] for row in rows],
            confidences=self.confidences[rows],
            values=self.values[rows],
        )

    def csv_bytes(self) -> bytes:
        lines = [csv_line(["word", *self.lexicon.columns, *PROVENANCE_COLUMNS])]
        for word, source, confidence, row in zip(self.words, self.sources, self.confidences, self.values, strict=True):
            lines.append(csv_line([word, *(f"{value:.6g}" for value in row), source, f"{confidence:.2f}", self.terms]))
        return "".join(lines).encode()


def translate_lexicon(alignment: Alignment, lexicon: Lexicon, languages: Sequence[str | None]) -> TranslatedLexicon:
    """Each target word asks its nearest source words, so that inflected forms get an entry too.

    It takes the values of the weightiest that is in the lexicon. Its confidence is the others' agreement, by their
    weight: one with like values counts for it, an opposite against it, and one that is not listed as nothing.
    """
    source, target = alignment.source, alignment.target
    source_language, target_language = languages
    source_function = _is_function_word(source, source_language)
    target_function = _is_function_word(target, target_language)
    tokenizer = Tokenizer(language=UNDETERMINED)
    matched, _ = match_to_tokens(lexicon, tokenizer)
    listed = {at: row for at, word in enumerate(source.words) if (row := matched.row(word, tokenizer))}
    if not listed:
        raise UserError(f"No word of {lexicon.name} is on the alignment's source side. Check the lexicon's language.")
    values = torch.tensor([[row.get(column, 0.0) for column in lexicon.columns] for row in ({}, *listed.values())])
    entry_of = torch.zeros(len(source.words), dtype=torch.long)  # 0: not listed
    entry_of[list(listed)] = torch.arange(1, len(values))
    entry_of[source_function] = 0

    # Most of the target's words are near no entry at all, which is quicker to find out than whom they are near.
    half = source.hubness[list(listed)] / 2
    blocks = similarities(target.vectors, source.vectors[list(listed)])
    is_near = 2 * torch.cat([block.sub_(half).amax(dim=1) for block in blocks]) - target.hubness > _LEAST_CSLS
    rows = (is_near & ~target_function).nonzero()[:, 0]
    neighbours, weights = _voters(alignment, rows)  # [rows, voters]
    entries = entry_of[neighbours]
    may_give = (entries > 0) & _agrees(alignment, rows, neighbours)
    best = (weights * may_give).argmax(dim=1, keepdim=True)
    chosen, entry = neighbours.gather(1, best)[:, 0], entries.gather(1, best)[:, 0]
    directions = normalize(values)
    confidences = (weights * (directions[entries] * directions[entry].unsqueeze(1)).sum(dim=2)).sum(dim=1)
    # A very common word with no match of its own lands on some rare one: "dessen" (whose) on "betraying".
    is_close = (source.vectors[chosen] * target.vectors[rows]).sum(dim=1) > _CLOSE
    confidences *= torch.where(is_close, 1, (_RARER * (rows + 10) / (chosen + 1)).clamp(max=1))
    # No list of function words is whole, and most languages have none, so the other side's counts too.
    kept = may_give.any(dim=1) & ~source_function[neighbours[:, 0]]
    rows, chosen, entry, confidences = (each[kept] for each in (rows, chosen, entry, confidences))

    faces = [at for at, word in enumerate(lexicon.words) if _FACE.fullmatch(word)]  # these need no translation
    as_they_are = [lexicon.words[at] for at in faces]
    return TranslatedLexicon(
        lexicon=lexicon,
        words=[target.words[row] for row in rows.tolist()] + as_they_are,
        sources=[source.words[row] for row in chosen.tolist()] + as_they_are,
        confidences=np.concatenate([confidences.clamp(min=0).numpy().astype(float).round(2), np.ones(len(faces))]),
        values=np.vstack([values[entry].numpy(), lexicon.values[faces]]),
    )


def _is_function_word(side: Space, language: str | None) -> Tensor:
    """[words]. Negators, answers and intensifiers are among them. Without a list, the commonest words stand in."""
    code = language or UNDETERMINED
    if not function_words(code):
        return torch.arange(len(side.words)) < min(_UNLISTED_FUNCTION_WORDS, len(side.words) // 100)
    # Opposites lie close together, and "yes" and "no" are so alike in use that an alignment can swap them.
    # An intensifier takes its sign from what follows, whatever a lexicon gives it.
    known = function_words(code) | negation_in(code).negators | yes_and_no(code) | intensifiers(code)
    return torch.tensor([word in known for word in side.words])


def _voters(alignment: Alignment, rows: Tensor) -> tuple[Tensor, Tensor]:
    """For these target words, the nearest source words and their weights, both [rows, voters]."""
    source = alignment.source
    queries = alignment.target.vectors[rows]
    neighbours = nearest(queries, source.vectors, source.hubness, _VOTERS)
    cosines = torch.stack([(source.vectors[each] * queries).sum(dim=1) for each in neighbours.T], dim=1)
    # A common word's translation is common too, or "awsome" and "soooo" would outvote "awesome". Zipf's law gives
    # a frequency from a rank.
    ranks = 1 + torch.maximum(neighbours, rows.unsqueeze(1))
    return neighbours, ((2 * cosines - source.hubness[neighbours]) / _TEMPERATURE - ranks.log()).softmax(dim=1)


def _agrees(alignment: Alignment, rows: Tensor, neighbours: Tensor) -> Tensor:
    """[rows, voters]: whether a neighbour translates back to the word. A rare form need not, since it seldom would."""
    source = alignment.source
    target = alignment.target
    is_common = rows < _COMMON_WORDS
    asked, places = neighbours[is_common].unique(return_inverse=True)
    back = nearest(source.vectors[asked], target.vectors, target.hubness, _WAYS_BACK)[places]
    agrees = torch.ones_like(neighbours, dtype=torch.bool)
    agrees[is_common] = (back == rows[is_common, None, None]).any(dim=2)
    return agrees


def warnings_on(lexicon: Lexicon, language: str | None) -> list[str]:
    """`language` is that of the side that it is translated from."""
    if not language:
        return []
    guessed = language_of_words(lexicon.words)
    if guessed is None or guessed == language:
        return []
    looks = f"{lexicon.name} looks {name_of(guessed)}"
    return [f"{looks}, and is translated from {name_of(language)}. Try {mention('reverse')}."]
