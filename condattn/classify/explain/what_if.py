"""A model with other lexicon knowledge than it was trained with. The model itself is never touched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from condattn.classify.predictor import Predictor
from condattn.core.errors import UserError, unknown
from condattn.text.features import Features
from condattn.text.matching import ANY_ENDING, TokenLexicon, Values
from condattn.text.tokenizer import Tokenizer

_LARGEST_EDIT = 1000  # times the column's largest value


@dataclass(frozen=True)
class Edit:
    word: str  # a token, or a phrase with spaces between its tokens
    lexicon: str
    column: str
    value: float  # in the lexicon's own units


@dataclass(frozen=True)
class WhatIf:
    hidden_words: tuple[str, ...] = ()  # tokens
    lexicons_off: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.hidden_words or self.lexicons_off or self.edits)

    def idle_edits(self, predictor: Predictor, words: Sequence[str]) -> dict[Edit, str]:
        """The edits that change nothing for a text of these tokens, each with a sentence that says why."""
        evidence = self.applied_to(predictor).features.evidence(words)
        found = {}
        for edit in self.edits:
            parts = edit.word.split()
            met = (each.get(edit.lexicon) for word, each in zip(words, evidence, strict=True) if word in parts)
            keys = [match.key for match in met if match]
            if edit.lexicon in self.lexicons_off or not set(self.hidden_words).isdisjoint(parts):
                why = f"while that word is hidden, or {edit.lexicon} is off"
            elif keys and edit.word not in keys:
                why = f"here, since {edit.lexicon}'s phrase “{keys[0].replace(ANY_ENDING, '*')}” comes first"
            elif not keys and edit.value:
                why = f"here, since {edit.lexicon} does not meet it in this text"
            else:
                continue
            found[edit] = f"The edit of “{edit.word}” does nothing {why}."
        return found

    def applied_to(self, predictor: Predictor) -> Predictor:
        """Passes over lexicons that this model lacks, so that one what-if serves every model on a page."""
        if not self:
            return predictor
        features = predictor.features
        lexicons = tuple(self._changed(lexicon, features.tokenizer) for lexicon in features.lexicons)
        return replace(predictor, features=replace(features, lexicons=lexicons, hidden=frozenset(self.hidden_words)))

    def check(self, features: Features) -> None:
        scales = {lexicon.name: lexicon.scales for lexicon in features.lexicons}
        if not scales:
            return
        for name in (*self.lexicons_off, *(edit.lexicon for edit in self.edits)):
            if name not in scales:
                raise unknown("lexicon", name, scales)
        for edit in self.edits:
            if edit.column not in scales[edit.lexicon]:
                raise unknown(f"column of {edit.lexicon}", edit.column, scales[edit.lexicon])

    def _changed(self, lexicon: TokenLexicon, tokenizer: Tokenizer) -> TokenLexicon:
        if lexicon.name in self.lexicons_off:
            return lexicon.emptied()
        rows: dict[str, Values] = {}
        for edit in self.edits:
            if edit.lexicon == lexicon.name and edit.column in lexicon.scales:
                most = _LARGEST_EDIT * lexicon.scales[edit.column]
                if not math.isfinite(edit.value) or abs(edit.value) > most:
                    raise UserError(f"The value {edit.value} is out of range. Give one from {-most:g} to {most:g}.")
                row = {**rows.get(edit.word, lexicon.row(edit.word, tokenizer)), edit.column: edit.value}
                rows[edit.word] = {column: value for column, value in row.items() if value}
        return lexicon.with_rows(rows)
