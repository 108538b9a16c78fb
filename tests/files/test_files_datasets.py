import io
import json
import zipfile
from collections import Counter
from contextlib import suppress

import pytest
from conftest import as_csv
from helpers.files import pairs, seeded
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.files import delimited
from condattn.files.dataset_file import DataFile, columns_of, read_labelled
from condattn.files.grid import TableFormat
from condattn.files.lexicon_file import read_lexicon
from condattn.files.own_data import read_dataset
from condattn.files.text_file import read_texts
from condattn.files.vector_file import read_vectors

ROWS = [
    ("I loved it, truly", "good"),
    ("The café was awful; really", "bad"),
    ('She said "wow"\nand left', "good"),
    ("NA", "bad"),
    ("007", "good"),
    ("null", "bad"),
]


def many(count, start=0):
    return [(f"text number {row}", "ab"[row % 2]) for row in range(start, start + count)]


CLEAN = as_csv([("text", "label"), *ROWS])
FORMS = {
    **{name: CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "semicolons": as_csv([("text", "label"), *ROWS], delimiter=";"),
    "tabs": as_csv([("text", "label"), *ROWS], delimiter="\t"),
    "no header": as_csv(ROWS),
    "title": "Survey, March\n\n" + CLEAN,
    "padded title": "Reviews,\n,\n" + CLEAN,
    "index": as_csv([("", "Label ", "Text"), *((i, label, text) for i, (text, label) in enumerate(ROWS))]),
    "unfamiliar names": as_csv([("Aussage", "Urteil"), *ROWS]),
    "json lines": "\n".join(json.dumps({"text": text, "label": label}) for text, label in ROWS),
    "json array": json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=1),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_files_read_as_the_clean_one(save, form):
    path = save(FORMS[form])
    assert pairs(DataFile(str(path))) == ROWS
    assert read_texts(path).texts == [text for text, _ in ROWS]


def test_a_workbook_is_read_from_its_fullest_or_named_sheet(tmp_path):
    book = Workbook()
    for row in [("text", "label"), ("only one", 2.0)]:
        book.active.append(row)
    sheet = book.create_sheet("Data")
    for row in [("My survey",), (), ("text", "label"), *ROWS]:
        sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert pairs(DataFile(str(path))) == ROWS
    assert pairs(DataFile(str(path), sheet="sheet")) == [("only one", "2")]


@pytest.mark.parametrize("texts", [['"Great" she said', "fine"], ['"opens', "middle", 'closes"'], ['"never', "ends"]])
def test_stray_quotes_between_tabs_are_text(save, texts):
    path = save("text\tlabel\n" + "".join(f"{text}\ta\n" for text in texts))
    assert list(read_labelled(DataFile(str(path))).texts) == texts


@pytest.mark.parametrize(
    "text", ["😀😀 ❤️ 🔥🔥🔥 !!! :-) ;) <3", "最高です！素晴らしい", "ужасно", "coding: cp1252 é", "½ © ¿? «ñ»"]
)
def test_valid_utf8_is_never_taken_for_something_else(save, text):
    assert pairs(DataFile(str(save([("text", "label"), (text, "a")])))) == [(text, "a")]


def test_every_skipped_row_has_its_number_and_reason(save):
    rows = read_labelled(DataFile(str(save("text,label\nfine,a\n\n,a\nno label,\nx,y,z\ntext,label\nok,a\n\n"))))
    reasons = [(number, reason[:10]) for number, reason in rows.skipped]
    assert reasons == [(3, "empty row"), (4, "no text"), (5, "no label"), (6, "3 cells in"), (7, "repeats th")]


def test_spellings_merge_and_numbers_sort_as_numbers(save):
    labels = [" Positive", "positive", "positive.", "10", "2", "2.0", "007", "None"]
    rows = read_labelled(DataFile(str(save([("text", "label"), *(("t", label) for label in labels)]))))
    assert list(rows.counts.items()) == [("2", 2), ("007", 1), ("10", 1), ("None", 1), ("positive", 3)]
    assert any("'Positive'" in note for note in rows.notes)


def test_columns_are_guessed_or_named(save):
    path = str(save([("ID", "Review text", "Stars", "Set"), (1, "so good", 5, "train"), (2, "so bad", 1, "test")]))
    columns = columns_of(DataFile(path, text_column="gone"))
    assert (columns.text, columns.labels, columns.split) == ("Review text", ("Stars",), "Set")
    assert columns.sample[0] == ("1", "so good", "5", "train")
    assert columns_of(DataFile(path, split_column="")).split is None
    assert pairs(DataFile(path, " review TEXT", "1")) == [("so good", "1"), ("so bad", "2")]


def test_the_split_is_70_10_20_by_class(save):
    dataset = read_dataset(DataFile(str(save(many(200)))))
    assert (dataset.name, dataset.labels) == ("reviews", ("a", "b"))
    assert [Counter(split.labels) for split in dataset.splits.values()] == [{0: n, 1: n} for n in (70, 10, 20)]


def test_a_split_column_or_a_test_file_gives_the_test_rows(save):
    marked = [(*row, "Train" if index < 40 else "test") for index, row in enumerate(many(44))]
    by_column = read_dataset(DataFile(str(save([("text", "label", "split"), *marked]))))
    test = save([("label", "text"), *((label.upper(), text) for text, label in many(4, start=40))], "test.csv")
    by_file = read_dataset(DataFile(str(save([("text", "label"), *many(40)])), test_path=str(test)))
    assert by_column == by_file
    assert [len(split) for split in by_file.splits.values()] == [36, 4, 4]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ([("a text", "a"), ("another", "a")], {}, "only one class"),
        ([*many(20), ("lonely text", "rare")], {}, "'rare' has 1"),
        ([("text", "label"), *((f"t {row}", f"c{row}") for row in range(300))], {}, "300 different values"),
        (CLEAN, {"label_column": "mood"}, "`label_column` one of: 'text', 'label'"),
        (CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        (CLEAN, {"encoding": "ascii"}, "not in 'ascii'"),
        ('text,label\n"open,a\nnext,b\n', {}, "Row 2 .* quotation mark"),
        ("text,label,split\nx,a,train\ny,b,later\n", {}, "'later'"),
        ('{"text": "a", "label": 1}\n{"text": ', {}, "line 2"),
        ("text,label\n" + "long " * 21_000 + ",a\n", {}, "100,000 characters"),
        ("text,label\n", {}, "no rows"),
        (b"", {}, "empty"),
        (bytes(range(256)), {}, "UTF-8"),
        (b"PK\x03\x04 broken", {}, "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(save, content, options, message):
    with pytest.raises(UserError, match=message):
        read_dataset(DataFile(str(save(content)), **options))


@pytest.mark.parametrize("limit", ["ROWS", "FILE_BYTES"])
def test_a_file_past_a_limit_is_refused(save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(UserError, match="limit"):
        read_labelled(DataFile(str(save(many(12)))))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", 'text\n\n"one", two\n', ["text", "", '"one", two']),
        ("a.csv", "id,text\n1,one\n2,\n3,three\n", ["one", "", "three"]),
        ("a.csv", "text\nWell, fine\n\nNo, never\n", ["Well, fine", "", "No, never"]),
        ("a.csv", "Well, fine\nNo, never\n", ["Well, fine", "No, never"]),
        ("a.csv", 'text\n"Well, fine"\nplain\n', ["Well, fine", "plain"]),
        ("a.jsonl", '{"text": "one"}\n{"text": null}\n', ["one", ""]),
    ],
)
def test_texts_to_predict_keep_every_row(save, name, content, texts):
    assert read_texts(save(content, name)).texts == texts


@seeded
@given(st.lists(st.text('ab ,;"\n|é', min_size=1).map(str.strip).filter(bool), min_size=1), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(save, texts, delimiter):
    rows = [(text, "yes") for text in texts]
    assert pairs(DataFile(str(save(as_csv([("text", "label"), *rows], delimiter=delimiter))))) == rows


PIECES = [*',;\t\n\n\n" %#{}[:', "text", "label", "word", "a", "1", "0,5", "nan", "1.5", "train"]


@settings(seeded, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.binary(max_size=30))
def test_any_file_is_read_or_refused_with_a_message(save, content):
    path = save(content)
    for read in (read_texts, read_lexicon, read_vectors):
        with suppress(UserError):
            read(path)
    for read in (columns_of, read_dataset):
        with suppress(UserError):
            read(DataFile(str(path)))


@pytest.mark.parametrize("read", [read_texts, read_lexicon, read_vectors])
def test_a_folder_or_a_missing_file_is_named(tmp_path, read):
    with pytest.raises(UserError, match="is a folder"):
        read(tmp_path)
    with pytest.raises(UserError, match="no file"):
        read(tmp_path / "gone")


def test_training_reports_the_skipped_rows_of_a_test_file(files, cli, tmp_path):
    (tmp_path / "test.csv").write_text("text,label\nso good,positive\nno label,\nso bad,negative\n")
    flags = ("--variant=baseline", "--epochs=1", "--hidden-size=4", "--json")
    result = cli("train", "--data", files["data"], "--test-data", tmp_path / "test.csv", *flags)
    assert result.json["rows"]["test"] == 2
    assert "Skipped 1 row of test.csv: no label" in result.err


def test_a_header_stays_one_when_its_column_holds_its_name(save):
    rows = [(f"message number {row}", ["spam", "ham"][row % 2]) for row in range(8)]
    assert pairs(DataFile(str(save([("text", "spam"), *rows])))) == rows


def test_a_label_that_is_a_familiar_name_makes_no_header(save):
    rows = [(f"message number {row}", ["question", "feedback"][row % 2]) for row in range(8)]
    assert pairs(DataFile(str(save(rows)))) == rows


SURVEY = [("Finished", "Q1", "Q2"), ("Finished", "How was your stay?", "Overall feeling")]


def test_a_surveys_further_header_rows_are_no_classes(save):
    ids = [json.dumps({"ImportId": name}) for name in ("finished", "QID1_TEXT", "QID2")]
    path = save([*SURVEY, ids, *(("True", *row) for row in many(12))])
    assert pairs(DataFile(str(path))) == many(12)
    assert read_texts(path).texts == [text for text, _ in many(12)]


def test_a_possible_second_header_is_asked_about(save):
    path = str(save([("text", "label"), ("Open-Ended Response", "Response"), *many(12)]))
    with pytest.raises(UserError, match=r"second header, or the only text .* `header_row` to 2 or to 1"):
        read_labelled(DataFile(path))
    assert pairs(DataFile(path, header_row=2)) == many(12)
    assert len(pairs(DataFile(path, header_row=1))) == 13


def test_spreadsheet_errors_and_totals_are_no_classes(save):
    rows = read_labelled(DataFile(str(save([("text", "label"), *many(6), ("odd", "#N/A"), ("Total", "6")]))))
    assert rows.classes == ("a", "b")
    assert rows.skipped == ((8, "no label, only the spreadsheet error #N/A"), (9, "a total"))
    assert pairs(DataFile(str(save([("text", "label"), *many(6), ("mean", "b")]))))[-1] == ("mean", "b")


def test_a_workbooks_merged_labels_and_line_breaks(tmp_path):
    book = Workbook()
    for row in [("text", "label"), ("oneBREAKtwo", "a"), ("three",), ("four", "b"), ("five",), ("six",)]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active.merge_cells("B4:B5")
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(tmp_path / "book.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"BREAK", b"_x000D_"))  # as Excel writes a CR
    rows = read_labelled(DataFile(str(tmp_path / "book.xlsx")))
    assert list(zip(rows.texts, rows.labels, strict=True)) == [
        ("one\ntwo", "a"),
        ("three", "a"),
        ("four", "b"),
        ("five", "b"),
    ]
    assert rows.skipped == ((6, "no label"),)


def test_two_sheets_of_like_size_are_asked_about(tmp_path):
    book = Workbook()
    for sheet, start in ((book.active, 0), (book.create_sheet("More"), 6)):
        for row in [("text", "label"), *many(6, start)]:
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(UserError, match=r"'Sheet' or 'More'\. Set `sheet`"):
        read_labelled(DataFile(str(path)))
    assert read_texts(path, None, TableFormat(sheet="more")).texts[0] == "text number 6"


@pytest.mark.parametrize(
    ("content", "both", "options", "first"),
    [
        ("one,x;a\ntwo,y;b\n", "';' or ','", {"separator": "semicolon"}, ("one,x", "a")),
        (
            [("Aussage", "Urteil", "Quelle"), *((*row, "xyz"[n % 3]) for n, row in enumerate(many(12)))],
            "'Urteil', 'Quelle'",
            {"label_column": "Urteil"},
            ("text number 0", "a"),
        ),
    ],
)
def test_two_plausible_readings_are_both_named(save, content, both, options, first):
    with pytest.raises(UserError, match=both):
        read_labelled(DataFile(str(save(content))))
    assert pairs(DataFile(str(save(content)), **options))[0] == first


def test_a_text_that_might_be_a_header_is_asked_about(save, cli):
    path = save("fine soup\n\nreview\ncold room\n")
    assert cli("predict", "sst5-baseline", "--input", path).refused("header under a title", "--header-row")
    assert read_texts(path, None, TableFormat(header_row=0)).texts == ["fine soup", "", "review", "cold room"]
    assert read_texts(path, None, TableFormat(header_row=3)).texts == ["cold room"]


def test_a_label_after_an_at_sign(save):
    rows = [(f"Sales , at a@b , rose {n} % .", ["up", "flat"][n % 2]) for n in range(8)]
    assert pairs(DataFile(str(save("".join(f"{text}@{label}\r\n" for text, label in rows), "bank.txt")))) == rows


def test_texts_and_labels_in_two_files(save):
    rows = [(f'"text, number {n}', "01"[n % 2]) for n in range(12)]
    texts, labels = (str(save("\n".join(cells), f"{n}.txt")) for n, cells in enumerate(zip(*rows, strict=True)))
    assert pairs(DataFile(texts, labels_path=labels)) == rows
    assert len(read_dataset(DataFile(texts, labels_path=labels, test_path=texts, test_labels_path=labels)).test) == 12
    with pytest.raises(UserError, match=r"12 rows and short\.txt has 2"):
        read_labelled(DataFile(texts, labels_path=str(save("0\n1\n", "short.txt"))))
    tables = save("id,text\n1,one\n2,two\n", "t.csv"), save("id,label\n2,a\n1,b\n", "l.csv")
    with pytest.raises(UserError, match="differ in 'id'"):
        read_labelled(DataFile(str(tables[0]), labels_path=str(tables[1])))


def test_the_files_of_phrasebank_and_the_german_tweets(real_data):
    bank = read_labelled(DataFile(str(real_data / "phrasebank/Sentences_50Agree.txt")))
    assert bank.counts == {"negative": 604, "neutral": 2879, "positive": 1363}
    texts, labels = (str(real_data / f"tweets_de/train_{part}.txt") for part in ("text", "labels"))
    assert read_labelled(DataFile(texts, labels_path=labels)).counts == {"0": 613, "1": 613, "2": 613}


def test_test_texts_that_are_in_the_training_file_are_warned_of(save):
    test = save([("text", "label"), ("TEXT number 0", "a"), ("a new one", "b")], "test.csv")
    (warning,) = read_dataset(DataFile(str(save(many(20))), test_path=str(test))).warnings
    assert "1 of the 2 texts in test.csv, which flatters" in warning


def test_predictions_are_never_taken_for_a_test_files_labels(save):
    rows = [(f"new text {n}", "ab"[n % 2], "a") for n in range(6)]
    file = {
        "path": str(save([("text", "label"), *many(20)])),
        "test_path": str(save([("text", "actual", "predicted_label"), *rows], "t.csv")),
    }
    assert read_dataset(DataFile(**file)).test.labels == (0, 1) * 3
    assert read_dataset(DataFile(**file, test_label_column="predicted_label")).test.labels == (0,) * 6


def test_too_many_rows_are_refused_before_any_is_parsed(save, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 1000)
    assert (
        len(pairs(DataFile(str(save([("text", "label"), *((f"a\nb\n{n}", "ab"[n % 2]) for n in range(900))]))))) == 900
    )
    monkeypatch.setattr(delimited, "_records", None)
    with pytest.raises(UserError, match="limit of 1,000 rows"):
        read_labelled(DataFile(str(save(many(1200)))))
