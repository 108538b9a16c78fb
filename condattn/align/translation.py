"""A lexicon in the other language of an alignment."""

from dataclasses import dataclass

import numpy as np
import regex
import torch
from torch.nn.functional import normalize

from condattn.align.alignment import Alignment
from condattn.align.spaces import nearest, similarities
from condattn.core.errors import UserError
from condattn.core.escaping import csv_line
from condattn.core.mentions import mention
from condattn.core.wording import counted
from condattn.resources.catalogue import CATALOGUE
from condattn.resources.files.known_lexicons import NOT_TO_PASS_ON, PROVENANCE_COLUMNS
from condattn.resources.records import Lexicon
from condattn.text.entries import match_to_tokens
from condattn.text.languages import UNDETERMINED, language_of_words, name_of
from condattn.text.tokenizer import Tokenizer

LEAST_CONFIDENCE = 0.4
_NEIGHBOURS, _TEMPERATURE = 5, 0.1
_LEAST_CSLS, _CLOSE = -0.05, 0.7
_RARER = 5  # times as far down the list by frequency
_FACE = regex.compile(r"(?!.*[\p{L}\p{N}]{2}|.$(?<![\p{So}]))\S+")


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
        terms = f"{self.lexicon.name} ({known.makers}): {known.terms}" if known else f"those of {self.lexicon.name}"
        terms = self.lexicon.terms or terms
        return terms if self.lexicon.shareable or NOT_TO_PASS_ON in terms else f"{terms}; {NOT_TO_PASS_ON}"

    @property
    def summary(self) -> str:
        sources, entries = len(set(self.sources)), len(self.lexicon.words)
        return f"It has {counted(len(self.words), 'word')}, from {sources:,} of the {entries:,} in {self.lexicon.name}."

    def above(self, confidence: float) -> "TranslatedLexicon":
        if not (sure := self.confidences >= confidence).any():
            raise UserError(f"No entry has a confidence of {confidence:g} or more. Lower {mention('confidence')}.")
        return self.only(sure)

    def only(self, wanted: np.ndarray) -> "TranslatedLexicon":
        rows = np.flatnonzero(wanted)
        words, sources = ([each[row] for row in rows] for each in (self.words, self.sources))
        return TranslatedLexicon(self.lexicon, words, sources, self.confidences[rows], self.values[rows])

    def csv_bytes(self) -> bytes:
        lines = [csv_line(["word", *self.lexicon.columns, *PROVENANCE_COLUMNS])]
        for word, source, confidence, row in zip(self.words, self.sources, self.confidences, self.values, strict=True):
            lines.append(csv_line([word, *(f"{value:.6g}" for value in row), source, f"{confidence:.2f}", self.terms]))
        return "".join(lines).encode()


def translate_lexicon(alignment: Alignment, lexicon: Lexicon) -> TranslatedLexicon:
    """Each target word asks its nearest source words, so that inflected forms get an entry too.

    It takes the values of the nearest that is in the lexicon. Its confidence is the others' agreement, by their
    nearness: one with like values counts for it, an opposite against it, and one that is not listed as nothing.
    """
    source, target, tokenizer = alignment.source, alignment.target, Tokenizer(language=UNDETERMINED)
    matched, _ = match_to_tokens(lexicon, tokenizer)
    listed = {at: row for at, word in enumerate(source.words) if (row := matched.row(word, tokenizer))}
    if not listed:
        raise UserError(f"No word of {lexicon.name} is on the alignment's source side. Check the lexicon's language.")
    values = torch.tensor([[row.get(column, 0.0) for column in lexicon.columns] for row in ({}, *listed.values())])
    entry_of = torch.zeros(len(source.words), dtype=torch.long)  # 0: not listed
    entry_of[list(listed)] = torch.arange(1, len(values))

    # Most of the target's words are near no entry at all, which is quicker to find out than whom they are near.
    half = source.hubness[list(listed)] / 2
    blocks = similarities(target.vectors, source.vectors[list(listed)])
    rows = (2 * torch.cat([(block - half).amax(dim=1) for block in blocks]) - target.hubness > _LEAST_CSLS).nonzero()[
        :, 0
    ]
    neighbours = nearest(target.vectors[rows], source.vectors, source.hubness, _NEIGHBOURS)  # [rows, neighbours]
    entries = entry_of[neighbours]
    cosines = (source.vectors[neighbours] * target.vectors[rows].unsqueeze(1)).sum(dim=2)
    weights = ((2 * cosines - source.hubness[neighbours]) / _TEMPERATURE).softmax(dim=1)
    first = (entries > 0).int().argmax(dim=1, keepdim=True)
    chosen, entry = neighbours.gather(1, first)[:, 0], entries.gather(1, first)[:, 0]
    directions = normalize(values)
    confidences = (weights * (directions[entries] * directions[entry].unsqueeze(1)).sum(dim=2)).sum(dim=1)
    # A very common word with no match of its own lands on some rare one: "er" (he) on "bastard".
    is_close = cosines.gather(1, first)[:, 0] > _CLOSE
    confidences *= torch.where(is_close, 1, (_RARER * (rows + 10) / (chosen + 1)).clamp(max=1))
    rows, chosen, entry, confidences = (each[entry > 0] for each in (rows, chosen, entry, confidences))

    faces = [at for at, word in enumerate(lexicon.words) if _FACE.fullmatch(word)]  # these need no translation
    as_they_are = [lexicon.words[at] for at in faces]
    return TranslatedLexicon(
        lexicon,
        [target.words[row] for row in rows.tolist()] + as_they_are,
        [source.words[row] for row in chosen.tolist()] + as_they_are,
        np.concatenate([confidences.clamp(min=0).numpy().astype(float).round(2), np.ones(len(faces))]),
        np.vstack([values[entry].numpy(), lexicon.values[faces]]),
    )


def warnings_on(lexicon: Lexicon, language: str | None) -> list[str]:
    """`language` is that of the side that it is translated from."""
    if not language or (its := language_of_words(lexicon.words)) in (None, language):
        return []
    looks = f"{lexicon.name} looks {name_of(its or '')}"
    return [f"{looks}, and is translated from {name_of(language)}. Try {mention('reverse')}."]
