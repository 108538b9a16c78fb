"""Files as other programs write them."""

import json
import zipfile

import pandas as pd
import pytest
from conftest import as_csv
from helpers.files import pairs, seeded
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from condattn.core.errors import UserError
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.grid import TableFormat
from condattn.files.opening import read_lines
from condattn.files.own_data import read_dataset
from condattn.files.text_file import read_texts

HEADER = ("text", "label")
ROWS = [(f"the {thing} was {how}", how) for thing in ("tea", "bus", "bed", "map") for how in ("fine", "poor")]


def labelled(texts):
    return [(text, "ab"[row % 2]) for row, text in enumerate(texts)]


@seeded
@given(
    st.text("ab,\n:-)(😀é½«ñ»ужас最高€“”+/v8", min_size=1).filter(lambda text: text.strip("\n") == text),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_is_read_whatever_it_holds(save, text, encoding):
    assert read_lines(save(text.encode(encoding)), TableFormat(), []) == text.split("\n")


@pytest.mark.parametrize("text", ["plain\n" * 10_000 + "€5 “café”", "été\ndéçu\nhébété\ngréé", "Größe\n„Äpfel“ – süß…"])
def test_windows_1252_is_read_with_a_sample_to_check(save, text):
    assert read_lines(save(text.encode("cp1252")), TableFormat(), notes := []) == text.split("\n")
    assert "Read as Windows-1252, as in" in notes[0]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "чай был холодный"),
        ("koi8_r", "чай был холодный"),
        ("cp1253", "το τσάι ήταν κρύο"),
        ("cp1255", "התה היה נהדר"),
        ("shift_jis", "お茶は冷たい"),
        ("gbk", "茶是凉的"),
    ],
)
def test_another_script_is_refused_until_its_encoding_is_named(save, encoding, text):
    path = save(as_csv([HEADER, *labelled([text] * 4)]).encode(encoding))
    with pytest.raises(UserError, match="`encoding`"):
        read_texts(path)
    assert read_texts(path, options=TableFormat(encoding=encoding)).texts == [text] * 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"text,label\nso good,a\nso\0 bad,b\n", "Line 3 of reviews.csv holds a NUL byte"),
        (as_csv([HEADER, *ROWS]).encode("utf-16-le"), "utf-16-le"),
        (as_csv([HEADER, *ROWS]).encode("utf-16-be"), "utf-16-be"),
    ],
)
def test_a_nul_byte_is_named(save, content, message):
    with pytest.raises(UserError, match=message):
        read_texts(save(content))


@pytest.mark.parametrize(
    "printed",
    [
        lambda text: repr(text.encode()),
        lambda text: ascii(text)[1:-1],
        lambda text: json.dumps(text)[1:-1],
        lambda text: "".join(each if each.isascii() else f"<U+{ord(each):04X}>" for each in text),
    ],
    ids=["bytes", "Python", "JSON", "R"],
)
def test_printed_escapes_are_read_as_meant(save, printed):
    texts = ["we don’t mind\nat all", "a café, 😀", 'it\'s "fine"\there', "plain words only"]
    path = save([HEADER, *labelled(map(printed, texts))])
    assert pairs(DataFile(str(path))) == labelled(texts)
    assert read_texts(path).texts == texts and "Read escapes" in " ".join(read_texts(path).notes)


def test_other_backslashes_stay(save):
    rows = labelled([r"saved in C:\temp\new", r"oh well ¯\_(ツ)_/¯", r"let \theta be \alpha", r"yes\no answers"])
    assert pairs(DataFile(str(save([HEADER, *rows])))) == rows


@pytest.mark.parametrize("quoting", [0, 1], ids=["where needed", "everywhere"])
@pytest.mark.parametrize("texts", [['he said "no", twice', 'a 5" nail', "plain words"], ['so "very" good', 'a "b" c']])
def test_quotes_escaped_with_a_backslash(save, texts, quoting):
    rows = labelled(texts * 2)
    assert (
        pairs(DataFile(str(save(as_csv([HEADER, *rows], doublequote=False, escapechar="\\", quoting=quoting))))) == rows
    )


def test_a_quoted_text_may_end_in_a_backslash(save):
    rows = labelled(["well, hmm :\\", 'she said "go"', "not sure :\\", "fine by me"])
    assert pairs(DataFile(str(save([HEADER, *rows])))) == rows


@pytest.mark.parametrize(
    ("classes", "mark", "is_missing"),
    [
        (["0", "1"], "NA", True),
        (["1", "2", "3"], "n/a", True),
        (["TRUE", "FALSE"], "NA", True),
        (["fine", "poor"], "NA", True),
        (["fine", "poor"], "NULL", True),
        (["EU", "APAC"], "NA", False),
        (["racism", "sexism"], "none", False),
        (["+", "0"], "-", False),
        (["spam"], "none", False),
    ],
)
def test_a_mark_for_a_missing_label(save, classes, mark, is_missing):
    labels = [*classes * 3, mark, mark]
    rows = read_labelled(DataFile(str(save([HEADER, *((f"text number {n}", each) for n, each in enumerate(labels))]))))
    assert set(rows.classes) == {*classes, *[mark] * (not is_missing)}
    assert rows.skipped == tuple((len(labels) + n, f"no label, only {mark!r}") for n in (0, 1) if is_missing)


def task(text, *answers, **more):
    results = ([{"from_name": "mood", "type": "choices", "value": {"choices": [each]}}] for each in answers)
    return {"id": 7, "data": {"text": text}, "annotations": [{"result": each, **more} for each in results]}


FRAME = pd.DataFrame(ROWS, columns=HEADER)
NESTED = {
    "Label Studio": json.dumps([task(*row) for row in ROWS], indent=1),
    "doccano": "\n".join(json.dumps({"id": 1, "text": text, "label": [label], "Comments": []}) for text, label in ROWS),
    "older doccano": "\n".join(json.dumps({"id": 1, "data": text, "label": [label]}) for text, label in ROWS),
    "objects": json.dumps([{"post": {"text": text}, "gold": {"label": label}} for text, label in ROWS]),
    "wrapped": json.dumps({"count": 8, "rows": FRAME.to_dict("records")}),
    **{f"pandas {orient}": FRAME.to_json(orient=orient) for orient in ("columns", "split", "table", "index")},
}


@pytest.mark.parametrize("form", NESTED)
def test_nested_json(save, form):
    assert pairs(DataFile(str(save(NESTED[form], "export.json")))) == ROWS


def test_annotators_who_differ_are_outvoted(save):
    tasks = [task("two to one", "fine", "poor", "poor"), task("a tie", "fine", "poor"), task("not yet done")]
    tasks += [task("passed over", "fine", was_cancelled=True), *(task(*row) for row in ROWS)]
    rows = read_labelled(DataFile(str(save(json.dumps(tasks), "export.json")), "text"))
    assert list(zip(rows.texts, rows.labels, strict=True)) == [("two to one", "poor"), *ROWS]
    assert [number for number, _ in rows.skipped] == [2, 3, 4] and "disagreed on 2." in rows.notes[-1]


def test_json_in_a_label_column_is_refused(save):
    with pytest.raises(UserError, match="holds JSON"):
        pairs(DataFile(str(save([HEADER, *((text, json.dumps([{"choice": label}])) for text, label in ROWS)]))))


@pytest.mark.parametrize(
    "cell",
    ["https://example.org/post/{}", "user{}@example.org", "scan_{}.png", "Mon, 0{} Jan 2024 10:00 UTC", "ab-0{}"],
)
def test_a_file_without_texts_is_refused(save, cell):
    path = save([("source", "label"), *((cell.format(row), label) for row, (_, label) in enumerate(ROWS))])
    for read in (read_texts, lambda path: read_labelled(DataFile(str(path)))):
        with pytest.raises(UserError, match=r"no text column.*'source'"):
            read(path)
    assert read_texts(path, "source").texts[0] == cell.format(0)


@pytest.mark.parametrize(
    "header", [("entry", "spam"), ("Nachricht", "spam"), ("what was sent", "spam"), ("sms", "ham")]
)
def test_a_header_that_names_one_of_the_labels(save, header):
    rows = [(text, ["spam", "ham"][row % 2]) for row, (text, _) in enumerate(ROWS)]
    read = read_labelled(DataFile(str(save([header, *rows]))))
    if " " in header[0]:  # nothing tells it from a text
        assert "Found no header" in read.notes[0]
    else:
        assert (read.text_column, list(zip(read.texts, read.labels, strict=True))) == (header[0], rows)


@pytest.fixture
def book():
    book = Workbook()
    for row in [HEADER, *ROWS * 2]:
        book.active.append(row)
    return book


def test_hidden_rows_are_read_and_named(book, tmp_path):
    for row in (3, 5, 40):
        book.active.row_dimensions[row].hidden = True
    book.save(tmp_path / "filtered.xlsx")
    dataset = read_dataset(DataFile(str(tmp_path / "filtered.xlsx")))
    assert sum(map(len, dataset.splits.values())) == 16
    assert "2 hidden or filtered-out rows, from row 3" in dataset.notes[0]


def test_a_strict_workbook_is_named(book, tmp_path):
    book.save(tmp_path / "usual.xlsx")
    spaces = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
    with zipfile.ZipFile(tmp_path / "usual.xlsx") as usual, zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as strict:
        for name in usual.namelist():
            strict.writestr(name, usual.read(name).replace(*spaces))
    with pytest.raises(UserError, match=r"Strict Open XML.*save it as"):
        read_texts(tmp_path / "strict.xlsx")
