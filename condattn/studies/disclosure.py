"""What is disclosed of a study. Reports, the page and the JSON are drawn from these records, and from nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from condattn.core import file_names
from condattn.data.targets import Target
from condattn.studies.common_words import common_words
from condattn.studies.config import EFFORTS, Effort
from condattn.studies.findings import (
    MISLEADING,
    MISSING,
    AuditFindings,
    ChangedRows,
    StudyFindings,
    Suggestion,
    Withheld,
)
from condattn.studies.folder import StudyFolder
from condattn.text.languages import ENGLISH


@dataclass(frozen=True)
class Setup:
    """What is studied, and how. It holds no text of a row, no entry of a lexicon and no path."""

    dataset: str
    lexicons: tuple[str, ...]
    metric: str
    target: Target
    rows: int
    class_sizes: Mapping[str, int]  # of the target's categories
    group_column: str | None
    effort: Effort
    encoder: str | None
    command: str
    caveats: tuple[str, ...]


class ShownRow(NamedTuple):
    number: int  # as the user's file counts
    label: str
    text: str | None


@dataclass(frozen=True)
class Disclosure:
    setup: Setup
    findings: StudyFindings
    rows: Mapping[int, ShownRow]  # those that the findings name
    notes: tuple[str, ...]  # on how the files were read, which may quote them
    has_texts: bool


def setup_of(study: StudyFolder) -> Setup:
    rows = study.rows
    encoder = study.read("encoder") or {}
    caveats = list(study.settings.warnings)
    if "problem" in encoder:
        caveats.append(encoder["problem"])
    if encoder.get("language", ENGLISH) != ENGLISH:  # only a study from before `--language` has one there
        caveats.append("The texts do not look English, but the rules for negation and the default word vectors are.")
    return Setup(
        dataset=rows.name,
        lexicons=tuple(name for name, _ in study.settings.lexicons),
        metric=rows.metric,
        target=rows.target,
        rows=len(rows.texts),
        class_sizes=rows.target.counts(rows.labels),
        group_column=study.config.group_column,
        effort=EFFORTS[study.config.effort],
        encoder=file_names.of(encoder["name"]) if "name" in encoder else None,
        command=study.config.command,
        caveats=tuple(caveats),
    )


def disclose(study: StudyFolder, texts: bool, private_lexicons: bool = True) -> Disclosure:
    """Without `private_lexicons`, nothing says which words such a lexicon has or lacks."""
    found = study.findings()
    rows = study.rows
    if not texts:
        found = _without_texts(found, study)
    if study.private_lexicons and not private_lexicons:
        found = _without_lexicons(found, study.private_lexicons)
    named = [row for each in found.audit.misleading + found.audit.missing for row in each.examples]
    named += [each.row for each in found.disputed]
    named += [each.row for each in found.changed.fixed.shown + found.changed.broken.shown]
    shown = {
        row: ShownRow(rows.numbers[row], rows.written(rows.labels[row]), rows.texts[row] if texts else None)
        for row in named
    }
    notes = study.settings.notes if texts and private_lexicons else ()
    return Disclosure(setup_of(study), found, shown, tuple(notes), texts)


def _without_texts(found: StudyFindings, study: StudyFolder) -> StudyFindings:
    """Of the audit's words, keeps common ones and the entries of public lexicons. A private lexicon's scores go."""
    private = study.private_lexicons
    common = common_words(study.rows.texts, study.config.base.reading.tokenizer.language)
    # As spelled, since a wildcard or a stem would vouch for a word of the texts.
    entries = {word.lower() for lexicon in study.lexicons if lexicon.name not in private for word in lexicon.words}

    def screen(each: Suggestion) -> Suggestion | None:
        if not (each.word in entries or common.issuperset(each.word.split())):
            return None
        return replace(each, values=None, new_values={}) if each.lexicon in private else each

    return replace(found, audit=_screened(found.audit, screen), changed=_counts_alone(found.changed))


def _without_lexicons(found: StudyFindings, names: set[str]) -> StudyFindings:
    """The rows that were fixed and broken go too, since the lexicon's words are marked in them."""
    audit = _screened(found.audit, lambda each: None if each.lexicon in names else each)
    return replace(found, audit=audit, changed=_counts_alone(found.changed))


def _screened(audit: AuditFindings, screen: Callable[[Suggestion], Suggestion | None]) -> AuditFindings:
    """Suggestions for which `screen` gives nothing are only counted."""
    kept = {}
    withheld = {}
    for kind, listed in audit.lists.items():
        hidden = [each for each in listed if screen(each) is None]
        before = audit.withheld_from(kind)
        kept[kind] = tuple(filter(None, map(screen, listed)))
        withheld[kind] = Withheld(before.suggestions + len(hidden), before.clear + sum(each.clear for each in hidden))
    return replace(audit, misleading=kept[MISLEADING], missing=kept[MISSING], withheld=withheld)


def _counts_alone(changed: ChangedRows) -> ChangedRows:
    return replace(changed, fixed=replace(changed.fixed, shown=()), broken=replace(changed.broken, shown=()))
