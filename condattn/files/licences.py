"""Knowing a lexicon that may not be passed on by what it holds, whatever it has been named."""

from collections.abc import Collection
from dataclasses import replace

from condattn.core.storage import fingerprint
from condattn.data.records import Lexicon
from condattn.files.known_lexicons import NOT_TO_PASS_ON

_EMOTIONS = {"anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"}
_LIWCS_OWN = {"posemo", "negemo", "tone_pos", "tone_neg", "ppron", "auxverb", "cogmech", "cogproc", "tentat", "discrep"}
_EMPATHS_OWN = {"blue_collar_job", "domestic_work", "negative_emotion", "shape_and_size", "social_media"}
_SEMEVAL_15_WORDS = "e748cc75d19e6baa"
_MORE_THAN_A_HOME_MADE_LIST = 2_000


def has_restricted_columns(columns: Collection[str], entries: int) -> bool:
    """EmoLex, LIWC, or Loughran and McDonald's dictionary."""
    names = {name.casefold() for name in columns}
    is_large = entries > _MORE_THAN_A_HOME_MADE_LIST and not names >= _EMPATHS_OWN  # which has the eight emotions too
    is_emolex = names >= _EMOTIONS and (names >= {"positive", "negative"} or is_large)
    return is_emolex or len(names & _LIWCS_OWN) > 1 or names >= {"litigious", "constraining"}


def is_empath(columns: Collection[str]) -> bool:
    """The first release took it for EmoLex, and so marked its copies and translations in what it stored."""
    return _EMPATHS_OWN.issubset(columns) and not has_restricted_columns(columns, 0)


def corrected(lexicon: Lexicon) -> Lexicon:
    if not is_empath(lexicon.columns):
        return lexicon
    return replace(lexicon, shareable=True, terms=lexicon.terms.removesuffix(f"; {NOT_TO_PASS_ON}"))


def is_restricted(lexicon: Lexicon) -> bool:
    is_semeval = fingerprint(sorted(lexicon.words)) == _SEMEVAL_15_WORDS
    return not lexicon.shareable or is_semeval or has_restricted_columns(lexicon.columns, len(lexicon.words))
