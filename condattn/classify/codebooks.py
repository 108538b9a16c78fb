"""From a recipe's `codebook` to the classes that a run has, and to one more source of c."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from condattn.classify.config import Recipe
from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted, listed
from condattn.data.codebook import Codebook
from condattn.data.records import Dataset, Split
from condattn.data.splitting import text_identity
from condattn.data.targets import RATING, Target
from condattn.text.closeness import closeness_lexicon, keyword_lexicon
from condattn.text.entries import notes_on
from condattn.text.features import Features
from condattn.text.languages import ENGLISH

# With a codebook and fewer labelled rows than this, none is held out to choose an epoch.
_ROWS_FOR_VALIDATION = 200
MOST_UNLABELLED = 5000
_FEW_TEST_ROWS = 40
NO_ROWS = Split((), ())


def needs_validation(features: Features, rows: int) -> bool:
    """Whether some of so many labelled rows are held out to choose an epoch."""
    return rows >= _ROWS_FOR_VALIDATION or not features.has_codebook


def classes_alone(codebook: Codebook) -> tuple[str, ...]:
    """Where no labelled row says which classes there are."""
    if not 2 <= len(codebook.names) <= limits.CLASSES:
        raise UserError(
            f"With no labelled rows, a codebook needs from 2 to {limits.CLASSES} classes, and this one has "
            f"{len(codebook.names):,}: {listed(codebook.names)}. A class for all other texts needs no keywords."
        )
    return codebook.names


def widened(target: Target, codebook: Codebook | None) -> Target:
    """With the codebook's classes that no labelled row has. They come last, so that the others keep their places."""
    if codebook is None:
        return target
    if target.TASK == RATING:
        raise UserError(
            f"A codebook describes classes, and these labels were read as ratings. Leave out {mention('codebook')}, "
            f"or set {mention('task')} to classes."
        )
    further = codebook.beyond(target.names)
    if target.names and len(further) == len(codebook.names):
        raise UserError(
            f"The codebook has the classes {listed(codebook.names)}, and the labels are {listed(target.names)}. "
            "Give the classes the same names in both."
        )
    return target if codebook.is_lexicon else replace(target, names=(*target.names, *further))


def with_codebook(
    features: Features, recipe: Recipe, given: Codebook | None, target: Target, notes: list[str]
) -> Features:
    if not (recipe.codebook and recipe.uses_lexicons):
        return features
    return with_closeness(features, given, Path(recipe.codebook).name, target, notes)


def with_closeness(features: Features, given: Codebook | None, file: str, target: Target, notes: list[str]) -> Features:
    """With none given, the classes' names are the codebook. If they are no English words, nothing changes."""
    tokenizer = features.tokenizer
    if given is None and (target.TASK == RATING or tokenizer.language != ENGLISH):
        return features
    codebook = (given or Codebook(())).for_classes(target.names)
    closeness = closeness_lexicon(codebook, tokenizer)
    if not (closeness.rows or closeness.prefixes):
        if given:
            raise UserError(f"{file} has no keyword, and its classes' names are not words. Add some keywords.")
        return features

    if given:
        of_keywords = notes_on(keyword_lexicon(codebook, tokenizer), tokenizer)
        notes += [f"{file}: {note}" for note in (*given.notes, *of_keywords)]
        if lacking := codebook.beyond(given.names):
            notes.append(f"{file} lacks {listed(lacking)}, so only the name tells what such a class means.")
    else:
        notes.append(f"Took the classes' names as a codebook. To go without, set {mention('codebook')} to none.")
    return features.with_codebook(closeness)


def unlabelled_sample(texts: Iterable[str], labelled: Iterable[str]) -> tuple[str, ...]:
    """Different texts in a random order. Those that are labelled stay out, so that no test text is learned from."""
    known = set(map(text_identity, labelled))
    distinct = {text_identity(text): text for text in texts if text.strip()}
    if not (distinct or known):
        raise UserError(f"The unlabelled file holds no text. Check {mention('text-column')}.")
    return tuple(distinct[identity] for identity in sorted(distinct.keys() - known)[:MOST_UNLABELLED])


def about_few_rows(dataset: Dataset) -> list[str]:
    """What a run would otherwise have refused, or what its score hides."""
    warnings = []
    # A class that the codebook misspells shows as one of these.
    counts = dataset.target.counts(dataset.train.labels + dataset.validation.labels) if dataset.train else {}
    if empty := [name for name, rows in counts.items() if not rows]:
        warnings.append(f"No training row is labelled {listed(empty)}, so a model has only the codebook for that.")
    if 0 < len(dataset.test) < _FEW_TEST_ROWS:
        warnings.append(
            f"The test has only {counted(len(dataset.test), 'text')}, so its score may be far off, and macro-F1 is "
            "apt to be too low."
        )
    return warnings
