"""What a lexicon's columns do in this data, which of its entries mislead, and which words it lacks.

Entries and words are weighed against the counting model: the evidence is how much likelier the labels become when one
entry's vote is changed, or one word is given a vote. Only the rows of one training fold take part, so that the rest can
measure a revision. Rows of one group count for less, the more alike their labels are.
"""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from condattn.classify.linear.features import words_and_pairs
from condattn.classify.linear.regressions import second_stage
from condattn.studies.evaluator import Evaluator
from condattn.studies.findings import ADD, FLIP, REMOVE, ColumnEffect, Suggestion
from condattn.studies.rows import Rows
from condattn.text.function_words import function_words
from condattn.text.matching import Match, Values

MEASURING_FOLD = 0  # of the first repeat
LISTED = 20
FALSE_DISCOVERY_RATE = 0.1
_EXAMPLES = 3
_LEAST_GROUPS = 3  # that a word must be in; without a group column, each text is one
_LEAST_EVIDENCE = 1.5  # a log likelihood ratio
_FLIPPED_MULTIPLES = (1, 2, 4)  # of an entry's vote once turned round; wrong entries have weakened all votes
_WORD_MULTIPLES = (0.75, 1.25, 2)  # of a typical entry's vote; a larger one would favour words in a few lucky texts
_LEAN = 1.5
_FAINTEST_COLUMN = 0.4  # of the most telling one's weight; past the first two, a fainter one is offered no words
_PHRASE_MARGIN = 3  # a phrase must say this much more than either of its words


def audit_split(evaluator: Evaluator) -> tuple[np.ndarray, np.ndarray]:
    """The rows that suggest changes, and those that measure them."""
    return evaluator.rows.split(evaluator.base.seed, 0, MEASURING_FOLD)


def column_effects(evaluator: Evaluator) -> tuple[ColumnEffect, ...]:
    """For texts with a column's words against those without: the class whose share rises most. The clearest first."""
    rows = evaluator.rows.distinct(np.arange(len(evaluator.rows.texts)))
    names = evaluator.rows.target.categories
    present = {
        signed: has
        for signed in _signed_columns(evaluator)
        if 0 < (has := _has(evaluator, signed)[rows]).sum() < len(rows)
    }
    is_either_or = len(names) == 2 and (evaluator.rows.in_categories.sum(axis=1) == 1).all()
    widened = stats.norm.isf(0.025 / max(len(present) * (1 if is_either_or else len(names)), 1))  # Bonferroni
    found = []
    for signed, has in present.items():
        with_it = _shares_among(evaluator.rows, rows[has])
        without = _shares_among(evaluator.rows, rows[~has])
        centres = with_it.steadied - without.steadied
        errors = np.sqrt(with_it.variance + without.variance)
        label = int((centres / errors).argmax())
        effect = ColumnEffect(
            lexicon=signed.lexicon,
            column=signed.title,
            texts=int(has.sum()),
            label=names[label],
            share_with=float(with_it.share[label]),
            share_without=float(without.share[label]),
            effect=float(with_it.share[label] - without.share[label]),
            low=max(float(centres[label] - widened * errors[label]), -1),
            high=min(float(centres[label] + widened * errors[label]), 1),
        )
        found.append(effect)
    return tuple(sorted(found, key=lambda each: -each.low))


class _CategoryShares(NamedTuple):
    share: np.ndarray
    steadied: np.ndarray  # as if two more rows had been seen (Agresti and Caffo 2000)
    variance: np.ndarray  # of that


def _shares_among(rows: Rows, among: np.ndarray) -> _CategoryShares:
    share = rows.in_categories[among].mean(axis=0)
    size = rows.evidence_weights(among).sum()
    steadied = (share * size + 1) / (size + 2)
    return _CategoryShares(share, steadied, steadied * (1 - steadied) / (size + 2))


class _SignedColumn(NamedTuple):
    lexicon: str
    column: str
    value: float  # a typical entry's, among those of this sign
    title: str


def _signed_columns(evaluator: Evaluator) -> list[_SignedColumn]:
    """A column of valences says two things, and counts as two."""
    found = []
    for lexicon in evaluator.study.lexicons:
        for column, values in zip(lexicon.columns, lexicon.values.T, strict=True):
            sides = {
                side: part
                for side, part in (("above 0", values[values > 0]), ("below 0", values[values < 0]))
                if len(part)
            }
            for side, part in sides.items():
                title = f"{column} {side}" if len(sides) > 1 else column
                found.append(_SignedColumn(lexicon.name, column, float(f"{np.median(part):.3g}"), title))
    return found


class Audit:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._rows = evaluator.rows.distinct(audit_split(evaluator)[0])
        training = evaluator.labelled.take(self._rows)
        counts = evaluator.counts[self._rows]
        self._target = training.target
        self._labels = training.labels
        self._in_categories = evaluator.rows.in_categories[self._rows]
        self._losses = training.objective.row_losses
        self._redundancy = training.objective.redundancy(training.labels)
        self._main_part = training.objective.main_part
        words = list(evaluator.labelled.texts.corpus.texts())
        self._words = [words[row] for row in self._rows]
        self._matches = [
            [
                (lexicon.name, match)
                for lexicon in evaluator.features.lexicons
                for match in lexicon.matches(each, evaluator.features.tokenizer)
            ]
            for each in self._words
        ]
        lengths = np.maximum([len(each) for each in self._words], 1)
        self._shares = lengths**-0.5  # as in `lexicon_counts`
        # Where long texts lean to one class, words such as "and" would else get the credit for that.
        length = np.log(lengths)[:, None]
        counting, _ = second_stage(length, counts, training)
        by_length, _ = second_stage(length, counts[:, :0], training)
        self._logits = counting(np.hstack([length, counts]))
        self._count_weights = counting.weights[1:]
        self._length_logits = by_length(length)

    def misleading(self) -> tuple[Suggestion, ...]:
        """Entries whose vote the labels speak against, the strongest evidence first."""
        votes: dict[tuple[str, str], dict[int, np.ndarray]] = defaultdict(dict)
        values = {}
        known: dict[tuple[object, ...], np.ndarray] = {}
        for at, matches in enumerate(self._matches):
            for lexicon, match in matches:
                if (form := (lexicon, match.key, len(match.positions), match.negated)) not in known:
                    flipped = match._replace(row={column: -value for column, value in match.row.items()})
                    known[form] = len(match.positions) * np.stack(
                        [self._main_part(self._vote(lexicon, each)) for each in (match, flipped)]
                    )
                entry = (lexicon, match.entry)
                values[entry] = match.row
                votes[entry][at] = votes[entry].get(at, 0) + self._shares[at] * known[form]
        tested = {entry: each for entry, each in votes.items() if self._is_widespread(list(each))}
        found = [self._judged(lexicon, word, values[lexicon, word], each) for (lexicon, word), each in tested.items()]
        return _ranked(found, [stats.chi2.sf(2 * max(each.evidence, 0), 1) for each in found])

    def _judged(self, lexicon: str, word: str, values: Values, votes: dict[int, np.ndarray]) -> Suggestion:
        """`votes` holds, for each row with the entry, its vote as it is and as it would be turned round."""
        rows = np.array(list(votes))
        vote, flipped = np.stack(list(votes.values()), axis=1)
        can_flip = self._can_be_flipped(lexicon, values)
        opposite = flipped if can_flip else -vote
        weights = self._weights(rows)
        removed = weights @ self._gains(rows, -vote)
        turned = max(weights @ self._gains(rows, multiple * opposite - vote) for multiple in _FLIPPED_MULTIPLES)
        flip = can_flip and turned > removed + 2  # the bolder change must do clearly better
        return Suggestion(
            word=word,
            lexicon=lexicon,
            values=dict(values),
            points_to=self._points_to(self._vote(lexicon, Match(word, (0,), values))),
            change=FLIP if flip else REMOVE,
            new_values={column: -value for column, value in values.items()} if flip else {},
            evidence=float(max(removed, turned)),
            **self._shown_by(rows, self._gains(rows, -vote)),
        )

    def _can_be_flipped(self, lexicon: str, values: Values) -> bool:
        signs = {(each.column, each.value > 0) for each in self._signed if each.lexicon == lexicon}
        return all((column, value < 0) in signs for column, value in values.items())

    @cached_property
    def _signed(self) -> list[_SignedColumn]:
        return _signed_columns(self._evaluator)

    def missing(self) -> tuple[Suggestion, ...]:
        """Words and pairs of words that would explain the labels if they had a vote, the strongest evidence first."""
        holders = self._candidates()
        if not (holders and (choices := self._telling_columns())):
            return ()
        changes = [[np.outer(self._shares, multiple * vote) for multiple in _WORD_MULTIPLES] for _, vote in choices]
        gains = np.array([list(map(self._word_gains, row)) for row in changes])  # [choices, sizes, rows]
        evidence = {
            word: special.logsumexp(gains[:, :, rows] @ self._weights(rows), axis=1, b=1 / len(_WORD_MULTIPLES))
            for word, rows in holders.items()
        }
        found = []
        empty = function_words(self._evaluator.features.tokenizer.language)
        for word, rows in holders.items():
            best = int(evidence[word].argmax())
            parts = [evidence[part].max() for part in word.split() if part != word and part in evidence]
            is_new = all(evidence[word][best] > part + _PHRASE_MARGIN for part in parts)
            signed, vote = choices[best]
            is_usable = is_new and self._leans(rows, vote) and not empty.issuperset(word.split())
            suggestion = Suggestion(
                word=word,
                lexicon=signed.lexicon,
                points_to=self._points_to(vote),
                change=ADD,
                new_values={signed.column: signed.value},
                evidence=float(evidence[word][best]) if is_usable else 0.0,
                **self._shown_by(np.array(rows), gains[best, 0, rows]),
            )
            found.append(suggestion)
        # A mean of likelihood ratios for fixed alternatives passes 1/p with a chance of at most p.
        return _ranked(found, [min(len(choices) * math.exp(-max(each.evidence, 0)), 1) for each in found])

    def _leans(self, rows: list[int], vote: np.ndarray) -> bool:
        """A word that marks positive and negative texts alike, as against neutral ones, belongs in neither's list."""
        sizes = self._in_categories[rows].sum(axis=0)
        vote = vote @ self._target.directions
        favoured = vote > (vote.max() + vote.min()) / 2
        return bool(sizes[favoured].sum() >= _LEAN * sizes[~favoured].max())

    def _points_to(self, vote: np.ndarray) -> str:
        return self._target.categories[int((vote @ self._target.directions).argmax())]

    def _word_gains(self, change: np.ndarray) -> np.ndarray:
        """[rows]: half from what a word tells alone, which shows sooner, and half from what it adds to the lexicon."""
        labels = self._labels
        alone = self._losses(self._length_logits, labels) - self._losses(self._length_logits + change, labels)
        return np.asarray((alone + self._gains(np.arange(len(labels)), change)) / 2)

    def _candidates(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        negators = self._evaluator.features.tokenizer.negation.negators
        for at, (words, matches) in enumerate(zip(self._words, self._matches, strict=True)):
            known = {match.key for _, match in matches} | {words[p] for _, match in matches for p in match.positions}
            for term in dict.fromkeys(words_and_pairs(words)):
                if term not in known and term not in negators and all(word[0].isalpha() for word in term.split()):
                    holders[term].append(at)
        return {term: rows for term, rows in holders.items() if self._is_widespread(rows)}

    def _is_widespread(self, rows: list[int]) -> bool:
        return len(rows) >= _LEAST_GROUPS and len(set(self._evaluator.rows.groups[self._rows[rows]])) >= _LEAST_GROUPS

    def _weights(self, rows: np.ndarray | list[int]) -> np.ndarray:
        return self._evaluator.rows.evidence_weights(self._rows[rows]) / self._redundancy

    def _telling_columns(self) -> list[tuple[_SignedColumn, np.ndarray]]:
        """For each class, the column that does most for it, with a typical entry's vote raised if it is faint."""
        best: dict[str, tuple[float, _SignedColumn, np.ndarray]] = {}
        for signed in self._signed:
            vote = self._vote(signed.lexicon, Match("", (0,), {signed.column: signed.value}))
            spread = np.ptp(vote @ self._target.directions) * self._shares.mean()
            weight = spread * math.sqrt(_has(self._evaluator, signed)[self._rows].sum())
            if weight > best.get(label := self._points_to(vote), (0,))[0]:
                best[label] = (weight, signed, vote / min(spread, 1))
        ranked = sorted(best.values(), key=lambda each: -each[0])
        kept = ranked[:2] + [each for each in ranked[2:] if each[0] >= _FAINTEST_COLUMN * ranked[0][0]]
        return [(signed, vote) for _, signed, vote in kept]

    def _vote(self, lexicon: str, match: Match) -> np.ndarray:
        """[classes]: what one token of a match adds to the logits, before the text's length is allowed for."""
        vector = self._evaluator.features.vectors([{lexicon: match}])[0]
        return np.asarray(np.concatenate([vector, -vector]).clip(min=0) @ self._count_weights)

    def _gains(self, rows: np.ndarray, change: np.ndarray) -> np.ndarray:
        """[rows]: how much likelier each label becomes, as a logarithm, when the logits change so."""
        logits = self._logits[rows]
        labels = self._labels[rows]
        return np.asarray(self._losses(logits, labels) - self._losses(logits + change, labels))

    def _shown_by(self, rows: np.ndarray, gains: np.ndarray) -> dict[str, Any]:
        counts = +Counter(self._target.counts(self._labels[rows]))
        examples = self._rows[rows[np.argsort(-gains, kind="stable")[:_EXAMPLES]]]
        return {"texts": len(rows), "counts": dict(counts.most_common()), "examples": tuple(examples.tolist())}


def _ranked(found: list[Suggestion], p_values: list[float]) -> tuple[Suggestion, ...]:
    """`clear` marks those that stand after Benjamini and Hochberg's allowance for all that were tested."""
    adjusted = stats.false_discovery_control(p_values).tolist() if found else []
    strong = [
        replace(each, q=q, clear=q <= FALSE_DISCOVERY_RATE)
        for each, q in zip(found, adjusted, strict=True)
        if each.evidence >= _LEAST_EVIDENCE
    ]
    return tuple(sorted(strong, key=lambda each: (-each.evidence, each.word))[:LISTED])


def _has(evaluator: Evaluator, signed: _SignedColumn) -> np.ndarray:
    """[rows]: whether a text has a match with this sign in this column. A negated match has the other sign."""
    vector = evaluator.features.vectors([{signed.lexicon: Match("", (0,), {signed.column: signed.value})}])[0]
    return np.asarray(evaluator.counts[:, np.concatenate([vector, -vector]).argmax()] > 0)
