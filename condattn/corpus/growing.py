"""The corpus's own words that belong with a lexicon's.

Opposites lie close in word vectors. So a word goes to the side of a column that it is nearest to, and in English it
must also lean the way that those entries do, on an axis from bad to good.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from condattn.classify.linear.features import open_vectors
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import folded
from condattn.corpus.concordance import search_for
from condattn.corpus.config import GrowConfig
from condattn.corpus.source import Source
from condattn.data.records import Lexicon
from condattn.files.sheets import writing_sheet
from condattn.files.typed_entries import TypedEntry
from condattn.text.features import Features
from condattn.text.function_words import function_words
from condattn.text.html_text import shown_text
from condattn.text.languages import ENGLISH, name_of
from condattn.text.tokenizer import Tokenizer

# Model-written. The numbers were chosen on tweet_spans, sst5 and phrasebank.
_GOOD = ("good", "great", "excellent", "wonderful", "pleasant", "happy", "best", "love", "beautiful", "success")
_BAD = ("bad", "terrible", "awful", "horrible", "unpleasant", "unhappy", "worst", "hate", "ugly", "failure")
LEAST_LEAN = 0.08  # a list of topics, such as seat, bag and flight, leans less
_NEIGHBOURS = 5
_LEAN_WEIGHT = 0.5
_MOST_WORDS = 50_000
_WORDS_FOR_A_MEAN = 200
_EXAMPLES = 3
_EXAMPLE_WIDTH = 40


class Candidate(NamedTuple):
    word: str
    column: str
    value: float  # that of the nearest entry
    count: int  # type: ignore[assignment]
    near: str  # that entry
    score: float
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Vocabulary:
    tokenizer: Tokenizer

    def __call__(self, texts: list[str]) -> Counter[str]:
        return Counter(word for text in texts for word in self.tokenizer(shown_text(text)).words if word.isalpha())


def suggest(source: Source, lexicon: Lexicon, config: GrowConfig) -> list[Candidate]:
    lexicon = only_columns(lexicon, config.columns)
    tokenizer = source.tokenizer
    counts = Counter[str]()
    Features.of([lexicon], tokenizer)  # which refuses an empty one, before the corpus is read
    for _, found in source.map(_Vocabulary(tokenizer), "Counting words"):
        counts.update(found)
    if not open_vectors(config.vectors).suits(tokenizer.language, [word for word, _ in counts.most_common(100)]):
        source.warn(
            f"The vectors were not made for {name_of(tokenizer.language)}. Give {mention('vectors')} some that were."
        )
    if not (best := ranked(counts, lexicon, tokenizer, config)):
        source.warn(f"No other word occurs {config.min_count} times in {source.name} and belongs with these.")
    return _with_examples(source, best)


def only_columns(lexicon: Lexicon, columns: Sequence[str]) -> Lexicon:
    """Entries of other columns stay, as zeros, so that their phrases still take their words."""
    wanted = set(map(folded, columns or lexicon.columns))
    kept = [at for at, column in enumerate(lexicon.columns) if folded(column) in wanted]
    return replace(lexicon, columns=tuple(lexicon.columns[at] for at in kept), values=lexicon.values[:, kept])


def ranked(
    counts: Counter[str], lexicon: Lexicon, tokenizer: Tokenizer, config: GrowConfig, least_lean: float = LEAST_LEAN
) -> list[Candidate]:
    vectors = open_vectors(config.vectors)
    (known,) = Features.of([lexicon], tokenizer).lexicons
    dull = function_words(tokenizer.language) | tokenizer.negation.negators
    words = [
        word
        for word, count in counts.most_common(_MOST_WORDS)
        if count >= config.min_count and (len(word) > 2 or not word.isascii()) and word not in dull
        and vectors.knows(word) and not known.row(word, tokenizer)
    ]  # fmt: skip
    if not words:
        return []
    # What all words share says nothing of any. A small corpus does not show what that is.
    centre = vectors.matrix(words).sum(axis=0, dtype=np.float32) / (len(words) + _WORDS_FOR_A_MEAN)

    def unit(some: Sequence[str]) -> np.ndarray:
        return np.asarray(normalize(vectors.matrix(some) - centre))

    table = unit(words)
    axis = normalize([unit(_GOOD).mean(axis=0) - unit(_BAD).mean(axis=0)])[0]
    spelled = [entry.lower().strip("*") for entry in lexicon.words]
    usable = np.array([entry.isalpha() and vectors.knows(entry) for entry in spelled])
    best: dict[str, Candidate] = {}
    for column, values in zip(lexicon.columns, lexicon.values.T, strict=True):
        for side in filter(len, (np.flatnonzero(usable & (values > 0)), np.flatnonzero(usable & (values < 0)))):
            seeds = unit([spelled[at] for at in side])
            scores, nearest = _closeness(table, seeds)
            if tokenizer.language == ENGLISH and abs(lean := (seeds @ axis).mean()) >= least_lean:
                along = np.sign(lean) * table @ axis
                scores = np.where(along > 0, scores + _LEAN_WEIGHT * along.clip(max=abs(lean)), -np.inf)
            for at in np.argsort(-scores)[: config.top]:
                word = words[at]
                entry = side[nearest[at]]
                if scores[at] > (best[word].score if word in best else 0):
                    best[word] = Candidate(
                        word=word,
                        column=column,
                        value=float(f"{values[entry]:.6g}"),
                        count=counts[word],
                        near=lexicon.words[entry],
                        score=float(scores[at]),
                    )
    if not usable[lexicon.values.any(axis=1)].any():
        raise UserError(
            f"No entry is a single word that the vectors know. Add a few such words, or change {mention('vectors')}."
        )
    return sorted(best.values(), key=lambda each: -each.score)[: config.top]


def _closeness(table: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's mean cosine with its nearest seeds, and the nearest one."""
    scores = []
    nearest = []
    most = min(_NEIGHBOURS, len(seeds))
    for part in np.array_split(table, 1 + len(table) // 2_000):
        cosines = part @ seeds.T
        scores.append(np.partition(cosines, -most, axis=1)[:, -most:].mean(axis=1))
        nearest.append(cosines.argmax(axis=1))
    return np.concatenate(scores), np.concatenate(nearest)


def _with_examples(source: Source, candidates: list[Candidate]) -> list[Candidate]:
    found: dict[str, dict[str, None]] = {each.word: {} for each in candidates}
    wanted = {each.word: min(each.count, _EXAMPLES) for each in candidates}
    search = search_for(source, list(found), _EXAMPLE_WIDTH)
    for text in (text for block in source.stream for text in block.texts):
        if not wanted:
            break
        lower = text.lower()
        for hit in search.hits(0, text) if any(word in lower for word in wanted) else ():
            if hit.entry in wanted:
                found[hit.entry][f"{hit.left} {hit.from_match}".strip()] = None
                wanted[hit.entry] -= 1
                wanted = {word: left for word, left in wanted.items() if left}
    return [each._replace(examples=tuple(found[each.word])) for each in candidates]


def grown(lexicon: Lexicon, entries: Sequence[Candidate | TypedEntry]) -> Lexicon:
    """The new words come first. Of two values for one word and column, the later counts."""
    new = dict.fromkeys(each.word for each in entries)
    old = dict(zip(lexicon.words, lexicon.values.copy(), strict=True))
    rows = {word: np.zeros(len(lexicon.columns), np.float32) for word in new} | old
    for each in entries:
        rows[each.word][lexicon.columns.index(each.column)] = each.value
    return replace(lexicon, words=tuple(rows), values=np.stack(list(rows.values())))


def write_lexicon(path: Path, lexicon: Lexicon, candidates: Sequence[Candidate] = ()) -> None:
    """With the candidates' examples, in a column that the readers pass over."""
    examples = {each.word: " | ".join(each.examples) for each in candidates}
    with writing_sheet(path) as append:
        header = ["word", *lexicon.columns]
        append([*header, "example"] if examples else header)
        for word, values in zip(lexicon.words, lexicon.values.tolist(), strict=True):
            cells = [word, *(float(f"{value:.6g}") for value in values)]
            append([*cells, examples.get(word)] if examples else cells)
