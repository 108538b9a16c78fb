"""From a user's labelled rows to a dataset with three parts, and what would make its scores misleading."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted, listed, quoted
from condattn.data.class_names import about_slips
from condattn.data.records import Dataset, Split
from condattn.data.splitting import hold_out, text_identity
from condattn.data.targets import Cell, Label, Target
from condattn.files.dataset_file import NO_SPLIT, DataFile, LabelFile, LabelledRows, read_labelled, read_test_file
from condattn.files.rationales import rationales_of
from condattn.files.usable_rows import EMPTY_ROW

_TEST_SHARE = 0.2
_VALIDATION_SHARE = 0.1
_ROWS_TO_SPARE_SOME = 40  # from fewer, a score would say nothing, and the rows would be missed


def read_dataset(file: DataFile, widened: Callable[[Target], Target] | None = None) -> Dataset:
    """`widened` adds a codebook's classes. A class may then have one row or none, and a held-out part may be empty."""
    path = Path(file.path)
    rows = read_labelled(file)
    target = widened(rows.target) if widened else rows.target
    check_target(target, rows.label_column, path)
    given = defaultdict(list)
    for text, label, part in zip(rows.texts, rows.labels_in(target), rows.parts, strict=True):
        given[part].append((text, label))
    notes = list(rows.notes)
    warnings = skipped_rows(rows, file.path) + copies(rows)
    read = [rows]
    if file.test_path:
        if given["test"]:
            raise UserError(
                f"The column {rows.split_column!r} of {path.name} already marks test rows. "
                f"Leave out {mention('test-data')}, or ignore that column with {NO_SPLIT}."
            )
        test_rows = read_test_file(file, rows)
        test_path = Path(file.test_path)
        read.append(test_rows)
        given["test"] = _numbered(test_rows, target, test_path)
        notes += [f"{test_path.name}: {note}" for note in test_rows.notes]
        warnings += skipped_rows(test_rows, file.test_path) + _leaks(test_rows.texts, rows.texts, test_path)

    train, validation, test = (Split.of(given[part]) for part in ("train", "validation", "test"))
    if not widened:
        _check_class_sizes(train, rows, path, least=1 + (not validation) + (not test))
    can_spare = not widened or len(train) >= _ROWS_TO_SPARE_SOME
    validation_share = _VALIDATION_SHARE
    if not test and can_spare:
        train, test = hold_out(train, _TEST_SHARE, target)
        validation_share /= 1 - _TEST_SHARE
    if not validation and can_spare:
        train, validation = hold_out(train, validation_share, target)
    if not widened and not (validation and test and all(target.counts(train.labels).values())):
        raise UserError(f"{path.name} has too few different texts to split, since copies stay together. Add more.")
    marked, lost = rationales_of(*read)
    return Dataset(
        name=path.stem,
        target=target,
        train=train,
        validation=validation,
        test=test,
        metric=target.METRIC,
        notes=tuple(notes),
        warnings=(*warnings, *lost),
        rationales=marked,
    )


def skipped_rows(rows: LabelledRows | LabelFile, path: str) -> list[str]:
    reasons = Counter(reason.partition(":")[0] for _, reason in rows.skipped if reason != EMPTY_ROW)
    why = "; ".join(f"{reason} in {count:,}" for reason, count in reasons.most_common(3))
    return [f"Skipped {counted(reasons.total(), 'row')} of {Path(path).name}: {why}."] if reasons else []


def copies(rows: LabelledRows) -> list[str]:
    identities = [text_identity(text) for text in rows.texts]

    def texts_with_several(values: tuple[Cell, ...]) -> int:
        kinds = Counter(identity for identity, _ in set(zip(identities, values, strict=True)))
        return sum(count > 1 for count in kinds.values())

    found = []
    if conflicts := texts_with_several(rows.labels):
        found.append(f"Kept {counted(conflicts, 'text')} whose copies have different labels.")
    if leaks := texts_with_several(rows.parts):
        found.append(
            f"The split column puts {counted(leaks, 'text')} in more than one part, which flatters the scores."
        )
    return found


def _leaks(test: Sequence[str], training: Sequence[str], path: Path) -> list[str]:
    seen = set(map(text_identity, training))
    if not (leaked := sum(text_identity(text) in seen for text in test)):
        return []
    return [
        f"The training file also holds {leaked:,} of the {counted(len(test), 'text')} in {path.name}, which flatters "
        "the test scores. Remove them from one of the two."
    ]


def _numbered(rows: LabelledRows, target: Target, path: Path) -> list[tuple[str, Label]]:
    if strangers := target.strangers(rows.target):
        raise UserError(
            f"The column {rows.label_column!r} of {path.name} has labels that the training file lacks: "
            f"{listed(strangers)}. "
            f"Use the same labels in both ({listed(target.names)}), or set {mention('test-label-column')}."
        )
    return list(zip(rows.texts, rows.labels_in(target), strict=True))


def check_target(target: Target, label_column: str, path: Path) -> None:
    column = f"The label column {label_column!r} of {path.name}"
    if not target.varies:
        found = f"only one {target.NOUN}, {target.only}" if target.names else f"no {target.NOUN}"
        raise UserError(
            f"{column} has {found}, and a classifier needs two. "
            f"Add rows of another {target.NOUN}, or choose another column with {mention('label-column')}."
        )
    if len(target.names) > limits.CLASSES:
        raise UserError(
            f"{column} has {len(target.names):,} different values, and the limit is {limits.CLASSES} classes. "
            f"Choose another column with {mention('label-column')}, or group the values, or change {mention('task')}."
        )


def _check_class_sizes(train: Split, rows: LabelledRows, path: Path, least: int) -> None:
    distinct = set(zip(map(text_identity, train.texts), train.labels, strict=True))
    sizes = rows.target.counts(label for _, label in distinct)
    if small := [f"{quoted(name)} has {size}" for name, size in sizes.items() if size < least]:
        where = " among the training rows" if rows.split_column else ""
        noun = rows.target.NOUN
        slips = "".join(f" {slip}" for slip in about_slips(Counter(rows.counts).elements())[:3])
        raise UserError(
            f"A {noun} of {path.name} is too small to split: each needs {counted(least, 'different text')}{where}, "
            f"and {', '.join(small[:5])}.{slips} "
            f"Add rows, or merge or remove such a {noun}, or check {mention('label-column')} and {mention('task')}."
        )
