"""Which language a run reads its texts as, and whether what it is given suits that."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from condattn.classify.config import Recipe
from condattn.core.errors import missing_extra
from condattn.core.mentions import command, mention
from condattn.core.migrations import text_rules
from condattn.core.wording import listed
from condattn.data.records import Lexicon
from condattn.text.corpus import Reading
from condattn.text.embedder import Embedder
from condattn.text.languages import ENGLISH, guess_language, lacks_splitter, language_of_words, name_of, negation_in
from condattn.text.matching import TokenLexicon

AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
_TEXTS_FOR_WORDS = 500
_COMMON_WORDS = 200
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def with_language(recipe: AnyRecipe, texts: Sequence[str], notes: list[str]) -> AnyRecipe:
    """Guesses it, unless it was given."""
    if recipe.language:
        return recipe
    language = (text_rules(recipe.pipeline).language_guess and guess_language(texts)) or ENGLISH
    if lacks_splitter(language):
        notes.append(str(missing_extra(f"The texts look {name_of(language)}. Splitting them into words", "languages")))
        return replace(recipe, language=ENGLISH)
    if language != ENGLISH:
        unnegated = "" if negation_in(language).negators else " Its negators are not known, so no entry is negated."
        notes.append(
            f"Took the texts to be {name_of(language)}. If they are not, set {mention('language')}.{unnegated}"
        )
    return replace(recipe, language=language)


def unsuited_lexicons(lexicons: Sequence[Lexicon], language: str) -> list[str]:
    foreign: dict[str, list[str]] = defaultdict(list)
    for lexicon in lexicons:
        if (its := language_of_words(lexicon.words)) and its != language:
            foreign[its].append(lexicon.name)
    ready = {"de": "sentiws", ENGLISH: "afinn or vader"}.get(language, f"a lexicon in {name_of(language)}")
    return [
        f"The texts are {name_of(language)}, but {listed(names)} {'look' if names[1:] else 'looks'} {name_of(its)}, so "
        f"most matches are accidents of spelling. Use {ready}, or translate one "
        f"{command('with condattn translate', 'on the Translate page')}."
        for its, names in foreign.items()
    ]


def matches_any(lexicon: TokenLexicon, texts: Iterable[str], reading: Reading) -> bool:
    return any(lexicon.matches(reading.tokens(text).words, reading.tokenizer) for text in texts)


def no_match(lexicon: str, dataset: str) -> str:
    return (
        f"The lexicon {lexicon!r} matches no word in the training texts of {dataset!r}, so it cannot help, and "
        "any gain is noise. Check its language, and how its file is read."
    )


def unsuited_embedder(embedder: Embedder, texts: Sequence[str], recipe: Recipe) -> list[str]:
    sample = texts[:: 1 + len(texts) // _TEXTS_FOR_WORDS]
    counts = Counter(word for text in sample for word in recipe.reading.tokens(text).words if word.isalpha())
    language = recipe.reading.tokenizer.language
    if embedder.suits(language, [word for word, _ in counts.most_common(_COMMON_WORDS)]):
        return []
    name = name_of(language)
    encoder = f"a multilingual encoder, such as {MULTILINGUAL}"
    if embedder.is_contextual:
        return [f"The encoder hardly knows the commonest words of these {name} texts. Choose {encoder}."]
    return [
        f"The word vectors were not made for {name}. "
        f"Give {mention('vectors')} some that were, such as a spaCy model's or "
        f"fastText's, or choose {encoder}."
    ]
