"""A project's rows, labels and files."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from conftest import ROOT

from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.core.storage import read_json, write_json
from condattn.corpus import jobs
from condattn.corpus.config import LabelFiles, LabelledFormat
from condattn.corpus.labelled import data_files, read_labels
from condattn.corpus.projects import folder, ledger, refitting, sheets
from condattn.corpus.projects.folder import create_project, project_named
from condattn.corpus.projects.ledger import GivenLabel
from condattn.corpus.source import Notices
from condattn.data.codebook import Code
from condattn.jobs.dependants import keep_upload

CODES = [Code("bad", ("awful",)), Code("good", ("lovely",))]
ROWS = [
    ("shop", "text"),
    *((f"s{row % 2}", f"@shop visit {row} was {('awful', 'lovely')[row % 2]}") for row in range(20)),
]


@pytest.fixture
def project(save):
    return create_project("My Reviews", {"input": save(ROWS), "text_column": "text", "language": "en"}, CODES)


def label_next(project, coder, label=..., picked="random"):
    for row in project.take(coder, picked):
        given = ("bad" if "awful" in row.text else "good") if label is ... else label
        project.ledger.add([GivenLabel(row, picked, coder, given)])
        return row.number


def as_read(project):
    values = sheets.label_settings(project)
    files = data_files(LabelFiles(values["data"], task=values["task"]), LabelledFormat())
    return read_labels(Notices(Watcher()), files, ["shop"], project.codebook if project.codebook.codes else None)


@pytest.mark.parametrize(("shared", "labels"), [(0, 20), (1, 40)])
def test_coders_at_once_get_each_row_as_often_as_chosen_and_lose_nothing(save, monkeypatch, shared, labels):
    monkeypatch.setattr(folder, "_DRAWN_AT_ONCE", 8)
    project = create_project("mine", {"input": save(ROWS)}, CODES)
    project.update(shared=shared)
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda coder: list(iter(lambda: label_next(project, coder), None)), "abc"))
    assert sum(map(len, done)) == len(project.ledger.labels()) == labels and project.ledger.labelled_rows() == 20


def test_a_row_stays_until_it_is_answered_and_comes_back_by_undo_or_when_abandoned(project, monkeypatch):
    project.update(shared=0)
    (first,) = project.take("ann")
    assert project.take("bob") != project.take("ann") == [first] and not first.suggestion
    label_next(project, "ann")
    skipped = label_next(project, "ann", None)
    assert "skipped another 1" in sheets.label_settings(project)["sampling"]
    project.ledger.undo(project.ledger.latest("ann", "random"))
    assert project.take("ann")[0].number == skipped
    project.ledger.undo(project.ledger.latest("ann", "random"))
    assert project.take("ann") == [first] and not project.ledger.labels()
    monkeypatch.setattr(ledger.time, "time", lambda: 1e12)
    assert project.take("cy") == [first]


@pytest.mark.parametrize(
    ("task", "names", "given"),
    [
        ("classes", ["NA", "+", "a, b"], ["NA", "+", "a, b"]),
        ("labels", ["a, b", "c's"], [("a, b", "c's"), (), ("c's",)]),
        ("rating", [], [-1.0, 2.5, 4.0]),
    ],
)
def test_labels_read_back_as_they_were_given(project, task, names, given):
    project.set_codebook(list(map(Code, names)), task)
    for label in given:
        label_next(project, "ann", label)
    assert as_read(project).judgements.labels == [[label] for label in given]


def test_a_sheet_goes_out_and_comes_in_whole_or_not_at_all(project, tmp_path):
    project.update(shared=0)
    sheets.write_sheet_for(path := tmp_path / "bob.xlsx", project, "bob", "random", 3)
    book = openpyxl.load_workbook(path)
    numbers = [row[0] for row in book.active.values][1:]
    assert book.active.data_validations.count == 1 and project.take("ann")[0].number not in numbers
    book.active["C2"], book.active["C3"] = "Good", "god"
    book.save(path)
    with pytest.raises(UserError, match=r"Row 3 of bob\.xlsx has 'god'"):
        sheets.bring_in(project, {"data": [path]}, "someone")
    assert not project.ledger.labels()
    book.active["C3"] = "bad"
    book.save(path)
    assert [sheets.bring_in(project, {"data": [path]}, "someone")[0] for _ in range(2)] == [2, 0]
    found = [(each.row.number, each.coder, each.label) for each in project.ledger.labels()]
    assert found == [(numbers[0], "bob", "good"), (numbers[1], "bob", "bad")]
    with pytest.raises(UserError, match="must keep"):
        project.set_codebook([Code("bad"), Code("fine")], "classes")


def test_a_labelled_file_gives_the_classes_and_its_rows_find_their_places(save):
    project = create_project("mine", {"input": save(ROWS)})
    file = save([("text", "mood"), (ROWS[1][1], "sad"), (ROWS[2][1], "glad"), ("from elsewhere", "sad")], "old.csv")
    new, warnings = sheets.bring_in(project, {"data": [file], "label_column": "mood"}, "Ann")
    assert (new, project.codebook.names) == (3, ("glad", "sad")) and "lacks 1 text" in warnings[0]
    assert as_read(project).cells["shop"] == ["s0", "s1", ""] and list(project.ledger.coders()) == ["ann"]


def test_a_refit_gives_intervals_and_uncertain_rows_stay_out_of_them(project):
    for _ in range(10):
        label_next(project, "ann")
    order = {"project": project.name, "labelled": 10}
    refitting.execute(order | {"task": "uncertain"}, Watcher())
    assert project.take("ann", "uncertain")[0].suggestion in ("bad", "good")
    label_next(project, "ann", picked="uncertain")
    refitting.execute(order | {"task": "refit"}, Watcher())
    (shares,) = refitting.history(project)
    widest = max(each.high - each.low for each in shares)
    assert shares[0].labelled == 10 and refitting.labels_needed(shares, widest * 1.001) == 10
    assert refitting.labels_needed(shares, widest * 0.9) > 10 and refitting.labels_needed(shares, 0.001) == 20


def test_deleting_a_project_takes_its_upload_and_a_late_label_is_refused(project, home):
    project.remember({"uploads": [str(upload := keep_upload("mine.csv", b"text"))]})
    (row,) = project.take("ann")
    refitting.delete_project(project)
    with pytest.raises(UserError, match="cannot be read or saved"):
        project.ledger.add([GivenLabel(row, "random", "ann", "bad")])
    assert not upload.exists() and not project.folder.exists()


def test_the_first_format_opens_whole_and_a_newer_one_is_refused(home):
    shutil.copytree(ROOT / "tests/fixtures/project-format-1", home / "projects/old")
    project = project_named("old")
    assert project.ledger.coders() == {"ann": (12, 1), "bob": (3, 0)} and project.codebook.codes == tuple(CODES)
    read = as_read(project)
    assert (len(read.texts), read.judgements.disputed, read.judgements.decisions) == (12, [0], {0: "good"})
    (result,) = jobs.kept_results(project).values()
    assert jobs.for_report(result).agreement.rows == 3 and refitting.history(project)[0][0].labelled == 12
    assert project.take("ann") and project.record.config == {"by": "shop"}
    write_json(project.folder / "project.json", read_json(project.folder / "project.json") | {"format_version": 2})
    with pytest.raises(UserError, match="Upgrade"):
        project.take("ann")
