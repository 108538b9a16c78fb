"""The control: the same lexicon rows, assigned to other words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from condattn.text.features import Features
from condattn.text.matching import TokenLexicon

_SMALLEST_BAND = 50


def shuffled(features: Features, counts: Mapping[str, int], seed: int) -> Features:
    """Each of the dataset's words and matched phrases gets the rows of another that is about as frequent.

    The model then has the same size and sees about as many marked tokens, but the marks mean nothing.
    """
    random = np.random.default_rng([seed, 1])  # a stream apart from that of the batches
    donors: dict[str, str] = {}
    for band in frequency_bands(counts):
        ring = [band[index] for index in random.permutation(len(band))]
        donors.update(zip(ring, ring[1:] + ring[:1], strict=True))  # so that no word keeps its own row

    def permuted(lexicon: TokenLexicon) -> TokenLexicon:
        rows = {entry: row for entry, donor in donors.items() if (row := lexicon.row(donor, features.tokenizer))}
        return lexicon.emptied().with_rows(rows)

    return replace(features, lexicons=tuple(map(permuted, features.lexicons)))


def phrase_counts(features: Features, texts: Iterable[Sequence[str]]) -> Counter[str]:
    """How often each phrase matches. One that two lexicons share counts once."""
    counts: Counter[str] = Counter()
    for words in texts:
        matches = (match for lexicon in features.lexicons for match in lexicon.matches(words, features.tokenizer))
        counts.update(key for key, _ in {(match.key, match.positions) for match in matches if " " in match.key})
    return counts


def frequency_bands(counts: Mapping[str, int]) -> list[list[str]]:
    """Words within a factor of two of each other, in wider bands where those would be too few to mix."""
    bands: list[list[str]] = [[]]
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        if len(bands[-1]) >= _SMALLEST_BAND and counts[word].bit_length() < counts[bands[-1][-1]].bit_length():
            bands.append([])
        bands[-1].append(word)
    if len(bands) > 1 and len(bands[-1]) < _SMALLEST_BAND:
        bands[-2:] = [bands[-2] + bands[-1]]
    return bands
