"""A lexicon's entries, normalised as texts are."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from condattn.core.wording import listed
from condattn.data.records import Lexicon
from condattn.text.matching import ANY_ENDING, TokenLexicon, Values, is_glob
from condattn.text.tokenizer import PLACEHOLDERS, TAGS, Tokenizer

_WILDCARD = re.compile(r"(?<=[^\W_])\*(?=[\s-]|$)")
# A whole word with a * at its start or inside it, or a ? inside it. Runs of stars are censored words, as in f**k.
_GLOB = re.compile(r"(?<![^\s-])(?=[^\s-]*?(?:\*\w|\w\?+\w))(\*?[^\W_]+(?:(?:\*|\?+|')[^\W_]+)*\*?)(?![^\s-])")
_CONTEXT = re.compile(r"\(([^()]*\w[^()]*)\)\s+(\w.*)")  # LIWC's `(i) like*`
_JOINING_UNDERSCORE = re.compile(r"(?<=[^\W_]|\*)_(?=[^\W_])")
_ELONGATED = "<elongated>"


def match_to_tokens(lexicon: Lexicon, tokenizer: Tokenizer) -> tuple[TokenLexicon, list[str]]:
    """Also gives the entries that no text can ever meet."""
    spelled: dict[str, list[int]] = defaultdict(list)
    derived: dict[str, list[int]] = defaultdict(list)
    unmatchable = []
    for index, entry in enumerate(lexicon.words):
        keys = list(filter(None, keys_of(entry, lexicon.wildcards, tokenizer)))
        if not keys:
            unmatchable.append(entry)
        for key in keys:
            as_written = entry.lower() in (key, key.replace(ANY_ENDING, "*"))
            (spelled if as_written else derived)[key].append(index)
            if "can not" in key:
                derived[key.replace("can not", "cannot")].append(index)

    def mean_of(indices: list[int]) -> Values:
        first, *others = indices
        values = lexicon.values[indices].mean(axis=0, dtype=np.float64) if others else lexicon.values[first]
        return {lexicon.columns[column]: float(f"{float(values[column]):.6g}") for column in values.nonzero()[0]}

    rows: dict[str, Values] = {}
    prefixes: dict[str, Values] = {}
    by_base: dict[str, list[int]] = defaultdict(list)
    # "wait" speaks for itself; "#wait" counts only where it is absent.
    for key, indices in (derived | spelled).items():
        if key.endswith(ANY_ENDING) and " " not in key and not is_glob(key):
            prefixes[key[:-1]] = mean_of(indices)
        else:
            rows[key] = mean_of(indices)
            if rows[key] and (base := tokenizer.base_of(key)):
                by_base[base] += indices
    bases = {base: mean_of(indices) for base, indices in by_base.items()}
    largest = np.abs(lexicon.values).max(axis=0, initial=0)
    scales = {column: float(f"{value:.6g}") or 1.0 for column, value in zip(lexicon.columns, largest, strict=True)}
    return TokenLexicon(lexicon.name, scales, rows, prefixes, bases=bases), unmatchable


def notes_on(lexicon: Lexicon, tokenizer: Tokenizer) -> list[str]:
    """What the reader merged or skipped, and the entries that can never count."""
    _, unmatchable = match_to_tokens(lexicon, tokenizer)
    if not unmatchable:
        return list(lexicon.notes)
    return [
        *lexicon.notes,
        f"{len(unmatchable):,} of {len(lexicon.words):,} entries can never match, since they hold a number or an "
        f"address, which a model reads as a tag, or only punctuation: {listed(unmatchable)}.",
    ]


def notes_on_files(lexicons: Iterable[Lexicon], tokenizer: Tokenizer) -> list[str]:
    """Those that are known by a name have nothing to report."""
    return [f"{each.file_name}: {note}" for each in lexicons if each.file_name for note in notes_on(each, tokenizer)]


@lru_cache(maxsize=2**16)  # pages and studies match the same lexicons again and again
def keys_of(entry: str, wildcards: bool, tokenizer: Tokenizer) -> list[str]:
    """A key for each way to read the entry. An empty one can match nothing."""
    if not tokenizer.rules.patterns:
        return [(_key if tokenizer.rules.phrases else _one_word_key)(entry, wildcards, tokenizer)]
    if rule := _CONTEXT.fullmatch(entry):
        context, key = (_key(part, wildcards, tokenizer) for part in rule.groups())
        return ["".join(f"({word}) " for word in context.split(" ")) + key] if context and key else []
    spellings = dict.fromkeys([entry, _JOINING_UNDERSCORE.sub(" ", entry)])  # a text may have the underscores too
    return list(dict.fromkeys(_key(each, wildcards, tokenizer) for each in spellings))


def _key(entry: str, wildcards: bool, tokenizer: Tokenizer) -> str:
    """The entry's tokens with spaces between, or nothing if it cannot match."""
    words: list[str] = []
    for at, part in enumerate(_GLOB.split(entry) if wildcards and tokenizer.rules.patterns else [entry]):
        if at % 2:
            words.append(tokenizer.lower(part).replace("*", ANY_ENDING))
            continue
        *stems, rest = _WILDCARD.split(part) if wildcards else [part]
        for stem in stems:
            words += _words(stem, tokenizer)
            # The token for "ahhh" is "ah", and a wildcard on that would take in "ahead".
            if words and words[-1] not in TAGS:
                words[-1] += ANY_ENDING
        words += _words(rest, tokenizer)
    if any(word in PLACEHOLDERS and word not in entry for word in words):  # 143 must not speak for every <number>
        return ""
    if len(words) > 1:
        words = [words[0], *(word for word in words[1:-1] if word != "-"), words[-1]]
        # The marks of a face that the tokeniser does not know, such as "[*", also meet as plain punctuation.
        if all(word in TAGS or (len(word) == 1 and word.isascii()) for word in words):
            return ""
    return " ".join(words)


def _words(text: str, tokenizer: Tokenizer) -> list[str]:
    """Of the added tags only one stays, so that "sooo" does not speak for every "so"."""
    return [token.text for token in tokenizer(text).tokens if token.end > token.start or token.text == _ELONGATED]


def _one_word_key(entry: str, wildcards: bool, tokenizer: Tokenizer) -> str:
    """The rules of text pipeline 1."""
    is_prefix = wildcards and entry.endswith("*") and entry[-2:-1].isalnum()
    stem = entry[:-1] if is_prefix else entry
    words = tokenizer.typed_words(stem)
    if len(words) != 1 or (words[0] in PLACEHOLDERS and words[0] != stem):
        return ""
    return words[0] + ANY_ENDING if is_prefix else words[0]
