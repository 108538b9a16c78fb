"""Knowing a lexicon that may not be passed on by what it holds, whatever it has been named."""

from collections.abc import Collection

from condattn.core.storage import fingerprint
from condattn.resources.records import Lexicon

_EMOTIONS = {"anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"}
_LIWCS_OWN = {"posemo", "negemo", "tone_pos", "tone_neg", "ppron", "auxverb", "cogmech", "cogproc", "tentat", "discrep"}
_SEMEVAL_15_WORDS = "e748cc75d19e6baa"
_MORE_THAN_A_HOME_MADE_LIST = 2_000


def has_restricted_columns(columns: Collection[str], entries: int) -> bool:
    """EmoLex, LIWC, or Loughran and McDonald's dictionary."""
    names = {name.casefold() for name in columns}
    is_emolex = names >= _EMOTIONS and (names >= {"positive", "negative"} or entries > _MORE_THAN_A_HOME_MADE_LIST)
    return is_emolex or len(names & _LIWCS_OWN) > 1 or names >= {"litigious", "constraining"}


def is_restricted(lexicon: Lexicon) -> bool:
    is_semeval = fingerprint(sorted(lexicon.words)) == _SEMEVAL_15_WORDS
    return not lexicon.shareable or is_semeval or has_restricted_columns(lexicon.columns, len(lexicon.words))
