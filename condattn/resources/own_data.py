"""From a user's labelled rows to a dataset with three parts, and what would make its scores misleading."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted, listed, quoted
from condattn.resources.class_names import class_identity
from condattn.resources.files.dataset_file import NO_SPLIT, DataFile, LabelledRows, read_labelled, read_test_file
from condattn.resources.rationales import rationales_of
from condattn.resources.records import Dataset, Split
from condattn.resources.splitting import hold_out, text_identity

_TEST_SHARE = 0.2
_VALIDATION_SHARE = 0.1


def read_dataset(file: DataFile) -> Dataset:
    path = Path(file.path)
    rows = read_labelled(file)
    check_class_count(rows, path)
    positions = {name: position for position, name in enumerate(rows.classes)}
    given = defaultdict(list)
    for text, label, part in zip(rows.texts, rows.labels, rows.parts, strict=True):
        given[part].append((text, positions[label]))
    notes, warnings = list(rows.notes), skipped_rows(rows, file.path) + copies(rows)
    read = [rows]
    if file.test_path:
        if given["test"]:
            raise UserError(
                f"The column {rows.split_column!r} of {path.name} already marks test rows. "
                f"Leave out {mention('test-data')}, or ignore that column with {NO_SPLIT}."
            )
        test_rows, test_path = read_test_file(file, rows), Path(file.test_path)
        read.append(test_rows)
        given["test"] = _numbered(test_rows, rows.classes, test_path)
        notes += [f"{test_path.name}: {note}" for note in test_rows.notes]
        warnings += skipped_rows(test_rows, file.test_path) + _leaks(test_rows.texts, rows.texts, test_path)

    train, validation, test = (Split.of(given[part]) for part in ("train", "validation", "test"))
    _check_class_sizes(train, rows, path, least=1 + (not validation) + (not test))
    validation_share = _VALIDATION_SHARE
    if not test:
        train, test = hold_out(train, _TEST_SHARE)
        validation_share /= 1 - _TEST_SHARE
    if not validation:
        train, validation = hold_out(train, validation_share)
    if not (validation and test and len(set(train.labels)) == len(rows.classes)):
        raise UserError(f"{path.name} has too few different texts to split, since copies stay together. Add more.")
    marked, lost = rationales_of(*read)
    return Dataset(
        path.stem, rows.classes, train, validation, test, "macro_f1", tuple(notes), (*warnings, *lost), marked
    )


def skipped_rows(rows: LabelledRows, path: str) -> list[str]:
    reasons = Counter(reason.partition(":")[0] for _, reason in rows.skipped if reason != "empty row")
    why = "; ".join(f"{reason} in {count:,}" for reason, count in reasons.most_common(3))
    return [f"Skipped {counted(reasons.total(), 'row')} of {Path(path).name}: {why}."] if reasons else []


def copies(rows: LabelledRows) -> list[str]:
    identities = [text_identity(text) for text in rows.texts]

    def texts_with_several(values: tuple[str, ...]) -> int:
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


def _numbered(rows: LabelledRows, classes: Sequence[str], path: Path) -> list[tuple[str, int]]:
    known = {class_identity(name): position for position, name in enumerate(classes)}
    if strangers := [name for name in rows.classes if class_identity(name) not in known]:
        raise UserError(
            f"The column {rows.label_column!r} of {path.name} has labels that the training file lacks: "
            f"{listed(strangers)}. "
            f"Use the same labels in both ({listed(classes)}), or set {mention('test-label-column')}."
        )
    positions = {name: known[class_identity(name)] for name in rows.classes}
    return [(text, positions[label]) for text, label in zip(rows.texts, rows.labels, strict=True)]


def check_class_count(rows: LabelledRows, path: Path) -> None:
    column = f"The label column {rows.label_column!r} of {path.name}"
    if len(rows.classes) == 1:
        raise UserError(
            f"{column} has only one class, {quoted(rows.classes[0])}, and a classifier needs two. "
            f"Add rows of another class, or choose another column with {mention('label-column')}."
        )
    if len(rows.classes) > limits.CLASSES:
        raise UserError(
            f"{column} has {len(rows.classes):,} different values, and the limit is {limits.CLASSES} classes. "
            f"Choose another column with {mention('label-column')}, or group the values."
        )


def _check_class_sizes(train: Split, rows: LabelledRows, path: Path, least: int) -> None:
    sizes = Counter(label for _, label in set(zip(map(text_identity, train.texts), train.labels, strict=True)))
    if small := [
        f"{quoted(name)} has {sizes[label]}" for label, name in enumerate(rows.classes) if sizes[label] < least
    ]:
        where = " among the training rows" if rows.split_column else ""
        raise UserError(
            f"A class of {path.name} is too small to split: each needs {counted(least, 'different text')}{where}, "
            f"and {', '.join(small[:5])}. "
            f"Add rows, or merge or remove such a class, or check {mention('label-column')}."
        )
