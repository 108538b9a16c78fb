"""What differs between languages: negation, splitting words, and their base forms. Codes are ISO 639's."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from condattn.core.errors import UserError, missing_extra
from condattn.core.mentions import mention

ENGLISH = "en"
UNDETERMINED = "und"
EXACT, STEM, LEMMA = MATCHES = ("exact", "stem", "lemma")
# Those that a page offers. Any other code gets the rules that all languages share.
NAMES = {
    "en": "English", "de": "German", "es": "Spanish", "fr": "French", "it": "Italian", "zh": "Chinese",
    "ja": "Japanese", "ar": "Arabic", "ca": "Catalan", "cs": "Czech", "da": "Danish", "el": "Greek", "fi": "Finnish",
    "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "ko": "Korean", "nl": "Dutch", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "tr": "Turkish",
    "uk": "Ukrainian",
}  # fmt: skip
ELIDING = ("fr", "it", "ca")  # l'amour is two words
DOTLESS_I = ("tr", "az")  # I is the capital of ı, and İ that of i
UNSPACED = {"zh": "rjieba", "ja": "janome"}  # with the package that splits each
_SAMPLES = 30
_TEXTS_PER_SAMPLE = 10
_CHARACTERS_PER_TEXT = 200
_NO_LANGUAGE = re.compile(r"https?://\S+|@\w+")
_LIBRARIES = threading.Lock()  # a stemmer keeps its word in itself


class Negation(NamedTuple):
    negators: frozenset[str] = frozenset()
    ends: frozenset[str] = frozenset()  # words past which a negator does not reach
    idioms: tuple[tuple[str, ...], ...] = ()  # a negator inside one of these negates nothing


# Each language's negators, and the words that end their reach. A new language needs no new pipeline version.
_NEGATION = {
    "en": (
        "not no never cannot without nor neither none nothing nobody nowhere hardly barely scarcely aint arent cant "
        "couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt",
        "but however although though because only",
    ),
    "de": (
        "nicht kein keine keinem keinen keiner keines keins nie niemals niemand nichts nix nirgends nirgendwo ohne "
        "weder kaum keineswegs keinesfalls",
        "aber sondern jedoch obwohl weil nur",
    ),
    "es": (
        "no nunca jamás jamas nada nadie ni ningún ningun ninguna ninguno sin tampoco apenas",
        "pero sino aunque porque solo sólo solamente",
    ),
    "fr": (
        "ne n' pas jamais rien aucun aucune sans ni guère nullement",
        "mais cependant pourtant parce car que qu' seulement",
    ),
    "it": (
        "non mai niente nulla nessun nessun' nessuna nessuno senza né neanche nemmeno neppure mica",
        "ma però tuttavia sebbene perché solo soltanto",
    ),
}
_IDIOMS = {
    "en": "no doubt, without doubt, without a doubt, without any doubt, without question, without fail, no wonder, "
    "no matter, not just, not to mention, not least, nothing short of, nothing less than, never fails, never fail, "
    "never ceases, can not wait, cannot wait, cant wait, second to none, bar none, like no other, whether or not",
    "de": "ohne zweifel, kein zweifel, ohne frage, keine frage, kein wunder, nicht zuletzt",
    "es": "sin duda, sin ninguna duda, sin lugar a dudas, no cabe duda, sin embargo, no obstante",
    "fr": "sans doute, sans aucun doute, sans conteste, pas étonnant, n' importe",
    "it": "senza dubbio, senza alcun dubbio, non vedo l' ora, non a caso",
}
_CONTRACTED_WITH_NOT = (
    "ai are ca could dare did do does had has have is might must need ought sha should was were wo would"
)


@cache
def negation_in(language: str) -> Negation:
    if language not in _NEGATION:
        return Negation()
    negators, ends = (frozenset(words.split()) for words in _NEGATION[language])
    idioms = tuple(tuple(idiom.split()) for idiom in _IDIOMS.get(language, "").split(",") if idiom)
    return Negation(negators, ends, idioms)


def with_contractions(negation: Negation) -> Negation:
    """For a tokeniser that leaves English contractions whole, so that no "not" is split from them."""
    if "not" not in negation.negators:
        return negation
    contractions = {f"{stem}n't" for stem in _CONTRACTED_WITH_NOT.split()}
    return negation._replace(negators=negation.negators | contractions, idioms=(*negation.idioms, ("can't", "wait")))


def name_of(language: str) -> str:
    return NAMES.get(language, repr(language))


def code_of(language: str) -> str:
    """From a code, a tag such as de-AT, or a name."""
    code = {name.lower(): code for code, name in NAMES.items()}.get(language.strip().lower())
    code = code or re.split("[-_]", language.strip().lower())[0]
    if code not in NAMES and code not in _identifier().labels:
        raise UserError(
            f"Unknown language {language!r}. Give {mention('language')} a two-letter code, such as en, de, es or zh."
        )
    return code


def guess_language(texts: Sequence[str]) -> str | None:
    """The language of most of the texts, if there is one. Several are read together, since short ones say little."""
    spread = texts[:: 1 + len(texts) // (_SAMPLES * _TEXTS_PER_SAMPLE)]
    starts = range(0, len(spread), _TEXTS_PER_SAMPLE)
    samples = (" ".join(text[:_CHARACTERS_PER_TEXT] for text in spread[at : at + _TEXTS_PER_SAMPLE]) for at in starts)
    votes = Counter(_identifier().classify(_NO_LANGUAGE.sub(" ", sample).lower())[0] for sample in samples)
    return next((str(code) for code, count in votes.most_common(1) if 2 * count > votes.total()), None)


def language_of_words(words: Iterable[str]) -> str | None:
    """Of a lexicon's entries, or a vocabulary. Few words tell nothing."""
    plain = [word for word in words if word.isalpha()]
    if len(plain) < 50:
        return None
    return guess_language([" ".join(plain[at : at + 5]) for at in range(0, len(plain), 5)])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    # The others, such as Wu and Nigerian Pidgin, would take texts from Chinese and English, which have rules here.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier


def lacks_splitter(language: str) -> bool:
    return language in UNSPACED and find_spec(UNSPACED[language]) is None


def split_words(letters: str, language: str) -> list[str]:
    """For a language that writes no spaces."""
    with _LIBRARIES:
        return list(_splitter(language)(letters))


@cache
def _splitter(language: str) -> Callable[[str], Iterable[str]]:
    if lacks_splitter(language):
        raise missing_extra(f"Splitting {name_of(language)} into words", "languages")
    if language == "zh":
        import rjieba

        return lambda letters: rjieba.cut(letters)
    from janome.tokenizer import Tokenizer

    splitter = Tokenizer(wakati=True)
    return lambda letters: map(str, splitter.tokenize(letters))


@lru_cache(maxsize=2**17)
def base_form(word: str, language: str, match: str) -> str:
    with _LIBRARIES:
        return _base_former(language, match)(word).lower()


@cache
def _base_former(language: str, match: str) -> Callable[[str], str]:
    try:
        if match == STEM:
            import snowballstemmer

            return snowballstemmer.stemmer(name_of(language)).stemWord
        import simplemma

        simplemma.lemmatize("a", language)
        return lambda word: simplemma.lemmatize(word, language)
    except ImportError as error:
        raise missing_extra("Matching by lemma", "languages") from error
    except (KeyError, ValueError) as error:
        raise UserError(
            f"There are no {match}s for {name_of(language)}. Set {mention('match')} to another way."
        ) from error
