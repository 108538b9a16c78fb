"""A caption's words, their numbers, and BLEU."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import regex

PAD, START, END, UNKNOWN = range(4)
LONGEST_CAPTION = 40  # words
_MARKS = ["<pad>", "<start>", "<end>", "<unknown>"]
_MOST_WORDS = 10_000
_WORD = regex.compile(r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+(?:['’-]\w+)*")


def words_of(caption: str) -> list[str]:
    return list(_WORD.findall(unicodedata.normalize("NFC", caption).lower()))


def vocabulary_of(captions: Iterable[str]) -> list[str]:
    counts = Counter(word for caption in captions for word in words_of(caption))
    return _MARKS + sorted(counts, key=lambda word: (-counts[word], word))[:_MOST_WORDS]


def numbered(caption: str, numbers: dict[str, int]) -> list[int]:
    return [START, *(numbers.get(word, UNKNOWN) for word in words_of(caption)[:LONGEST_CAPTION]), END]


def bleu(given: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Over the whole set, in lower case and without punctuation."""
    from sacrebleu.metrics import BLEU

    ours = [" ".join(words_of(caption)) for caption in given]
    theirs = list(zip_longest(*([" ".join(words_of(caption)) for caption in each] for each in references)))
    scorers = {f"bleu_{order}": BLEU(tokenize="none", max_ngram_order=order) for order in (4, 1)}
    return {name: round(scorer.corpus_score(ours, theirs).score / 100, 8) for name, scorer in scorers.items()}
