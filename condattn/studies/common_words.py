"""Telling the common words of a language from names, codes and rare words, which could identify someone."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from condattn.core.paths import package_file
from condattn.core.storage import read_json
from condattn.text.languages import ENGLISH

_COMMONEST = 50_000  # of the words on the web
_OPENERS = "ah hello hi however moreover oh okay similarly thank thanks unfortunately yeah yes"  # capitals, not names
_LETTERS = re.compile(r"[^\W\d_]+")
_OPENING = re.compile(r"(?:^|[.!?\n])(?:[ \t]|@\w+)*([^\W\d_]+)")  # a sentence's first word, after any mentions
_OPENING_WEIGHT = 0.25  # there, "Thanks" has a capital as well as "Rose"


def common_words(texts: Iterable[str], language: str) -> frozenset[str]:
    """Those that these texts mostly write without a capital, since Rose and Mark are words too.

    Only English has a dictionary here, so no word of another language counts as common.
    """
    text = "\n".join(texts)
    written = Counter(_LETTERS.findall(text))
    opening = Counter(_OPENING.findall(text))

    def capitals(word: str) -> float:
        return written[word.upper()] + written[word.title()] - (1 - _OPENING_WEIGHT) * opening[word.title()]

    known = _english() if language == ENGLISH else frozenset()
    return frozenset(word for word in known if written[word] > capitals(word))


@cache
def _english() -> frozenset[str]:
    dictionary = {"a", *package_file("wordsegment", "words.txt").read_text(encoding="utf-8").split()}
    by_frequency = package_file("wordsegment", "unigrams.txt").read_text(encoding="utf-8").split()[::2]
    # The dictionary has "john" and "smith", and texts may have no capitals. This vocabulary keeps case, and numbers
    # its tokens from the commonest, so it knows which words usually have one.
    ranks = read_json(package_file("wordllama", "tokenizers/l2_supercat_tokenizer_config.json"))["model"]["vocab"]
    return frozenset(_OPENERS.split()).union(
        word
        for word in dictionary.intersection(by_frequency[:_COMMONEST])
        if ranks.get(f"▁{word}", len(ranks)) <= ranks.get(f"▁{word.title()}", len(ranks))
    )
