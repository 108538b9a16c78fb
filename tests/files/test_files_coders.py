"""Files with several coders, and the exports of labelling tools."""

import json

import pytest
from helpers.files import pairs

from condattn.core.errors import UserError
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.own_data import read_dataset
from condattn.files.text_file import read_texts

TEXTS = [f"the text numbered {n}" for n in range(12)]
ROWS = list(zip(TEXTS, ["fine", "poor"] * 6, strict=True))


def read(path, **settings):
    return read_labelled(DataFile(str(path), **settings))


@pytest.mark.parametrize("row_id", [lambda row, line: row, lambda row, line: line, lambda row, line: ""])
def test_a_row_of_three_coders_counts_once_whatever_the_ids_number(save, row_id):
    lines = [(row, text, label, coder) for row, (text, label) in enumerate(ROWS) for coder in ("Ann", "Bo", "Cy")]
    lines[0] = (0, TEXTS[0], "poor", "Ann")
    table = [(row_id(row, line), *rest) for line, (row, *rest) in enumerate(lines)]
    rows = read(save([("id", "text", "verdict", "coder"), *table]))
    assert list(zip(rows.texts, rows.labels, strict=True)) == ROWS
    assert "12 of the 12 labelled rows had several coders, who disagreed on 1." in rows.notes[-1]


@pytest.mark.parametrize("header", [("tweet_id", "text", "label"), ("user", "text", "label")])
def test_copies_of_a_text_stay_rows_of_their_own(save, header):
    rows = [*ROWS, *ROWS[:6]]
    assert pairs(DataFile(str(save([header, *((n, *row) for n, row in enumerate(rows))])))) == rows


def test_a_row_for_each_text_and_code_is_several_labels(save):
    codes = [("cost", "safety"), ("cost",), ("comfort", "cost", "safety"), ("safety",)] * 3
    path = save([("Code", "Segment"), *((code, text) for text, own in zip(TEXTS, codes, strict=True) for code in own)])
    for task in (None, "labels"):
        assert pairs(DataFile(str(path), task=task)) == list(zip(TEXTS, codes, strict=True))
    assert len(read(path, task="classes").texts) == 21


def test_two_coders_without_names_are_not_taken_for_several_labels(save):
    second = [(text, "fine") for text in TEXTS]
    rows = read(save([("id", "text", "label"), *((n % 12, *row) for n, row in enumerate([*ROWS, *second]))]))
    assert rows.target.TASK == "classes" and rows.labels == ("fine",) * 6
    assert {reason for _, reason in rows.skipped} == {"the coders are tied"}


def task(text, *values, **more):
    results = ([{"from_name": "topic", "value": value}] if value else [] for value in values)
    annotations = [{"completed_by": n, "result": each, **more} for n, each in enumerate(results, 1)]
    return {"data": {"text": text, "category": "news"}, "annotations": annotations}


def test_tasks_that_nobody_answered_are_not_texts_without_a_label(save):
    tasks = [
        task("never opened"),
        task("both apply", {"choices": ["food", "room"]}),
        task("passed over", {"choices": ["food"]}, was_cancelled=True),
        task("none applies", None),
        task("they differ", {"choices": ["food"]}, {"choices": ["room"]}),
        task("two to one", {"choices": ["food"]}, {"choices": ["food", "room"]}, {"choices": ["food"]}),
        {"data": {"text": "only imported"}},
    ]
    rows = read(path := save(json.dumps(tasks), "export.json"))
    assert rows.labels == (("food", "room"), (), ("food", "room"), ("food",))
    assert rows.skipped == ((1, "no label yet"), (3, "no label yet"), (7, "no label yet"))
    assert len(read_texts(path).texts) == 7


@pytest.mark.parametrize(
    ("values", "label"),
    [
        ([{"number": 80}], 80),
        ([{"rating": 4}, {"rating": 3}], 3.5),
        ([{"taxonomy": [["hotel", "room"]]}], "hotel > room"),
    ],
)
def test_label_studios_other_answers_in_each_of_its_exports(save, values, label):
    header = ("id", "text", "annotator", "topic")
    short = [(1, "a short text", n, [value]) for n, value in enumerate(values)]
    for path in (
        save(json.dumps([task("a short text", *values)]), "full.json"),
        save(json.dumps([dict(zip(header, row, strict=True)) for row in short]), "min.json"),
        save([header, *((*row[:3], json.dumps(row[3])) for row in short)]),
    ):
        assert read(path, task="classes" if isinstance(label, str) else "rating").labels == (label,)


def test_one_choice_as_a_string_and_several_as_an_object(save):
    header = ("id", "text", "annotator", "topic")
    answers = ["food", {"choices": ["food", "room"]}, "room"] * 3
    rows = [*((n, TEXTS[n], 1, answer) for n, answer in enumerate(answers)), (9, TEXTS[9], None, None)]
    as_csv = [(*row[:3], json.dumps(row[3]) if isinstance(row[3], dict) else row[3]) for row in rows]
    as_json = json.dumps([dict(zip(header, row, strict=True)) for row in rows])
    for path in (save([header, *as_csv]), save(as_json, "min.json")):
        assert read(path).labels == (("food",), ("food", "room"), ("room",)) * 3


def test_no_other_column_stands_in_for_labels_that_are_missing(save):
    with pytest.raises(UserError, match="no label column"):
        read(save(json.dumps([task(text, {"text": ["a remark"]}) for text in TEXTS]), "export.json"))
    with pytest.raises(UserError, match="Fill in the column 'label'"):
        read(save([("text", "label", "airline"), *((text, "", "AB"[n % 2]) for n, text in enumerate(TEXTS))]))


def test_a_sheet_that_has_lost_its_texts_is_refused(save):
    with pytest.raises(UserError, match="no text column"):
        read(save([("row", "label", "picked"), *((n, label, "random") for n, (_, label) in enumerate(ROWS))]))


def test_doccanos_empty_lists_are_texts_that_nobody_labelled(save):
    labels = [["food"], [], ["food", "room"], ["none"]] * 3
    lines = (json.dumps({"id": n, "text": TEXTS[n], "label": each, "Comments": []}) for n, each in enumerate(labels))
    assert read(save("\n".join(lines), "all.jsonl")).labels == (("food",), ("food", "room"), ()) * 3


def test_prodigys_answers(save):
    def export(*records):
        lines = (json.dumps({"text": text, **record}) for text, record in zip(TEXTS, records, strict=False))
        return save("\n".join(lines), "prodigy.jsonl")

    answers = [{"answer": answer} for answer in ("accept", "reject", "ignore")]
    assert read(export(*(each | {"label": "spam"} for each in answers))).labels == ("spam", "not spam")
    assert read(export(*(each | {"accept": ["spam"], "_view_id": "choice"} for each in answers))).labels == ("spam",)
    two = export(*(each | {"label": label} for label in ("fine", "poor") for each in answers))
    with pytest.raises(UserError, match=r"'reject'.*`task` to classes"):
        read(two)
    assert read(two, task="classes").labels == ("fine", "poor", "poor", "fine")


@pytest.mark.parametrize("comma", [",", ", "])
@pytest.mark.parametrize("option", ["Noise, smell or dirt", "Food, Drink & Travel"])
def test_an_option_is_not_cut_at_its_own_commas(save, comma, option):
    chosen = [(option,), ("Price", "Staff"), ("Price",), (option, "Staff"), ("Staff",), (option, "Price")] * 2
    assert read(save([("text", "label"), *zip(TEXTS, map(comma.join, chosen), strict=True)])).labels == tuple(chosen)


def test_a_label_that_looks_like_a_slip_is_named(save):
    labels = [*["negative", "positive", "topic 1"] * 12, "negatve", "neutral", "topic 12"]
    path = save([("text", "label"), *((f"text {n}", label) for n, label in enumerate(labels))])
    (note,) = (each for each in read(path).notes if "slip" in each)
    assert "'negatve', in 1 row, may be a slip for 'negative', in 12" in note
    with pytest.raises(UserError, match="may be a slip for 'negative'"):
        read_dataset(DataFile(str(path)))


@pytest.mark.parametrize(
    ("scale", "others", "are_codes"),
    [
        ((1, 2, 3, 4, 5), (-99, 999), True),
        ((1, 2, 3, 4, 5), (9, -1), True),
        ((0, 40, 100), (-99, 999), True),
        ((0, 40, 90), (99, 9), False),
        ((0, 1, 2), (-1, -1), False),
        ((-80, 0, 100), (-99, 99), False),
    ],
)
def test_codes_for_no_answer_are_not_ratings(save, scale, others, are_codes):
    rows = read(save([("text", "rating"), *zip(TEXTS, (*others, *scale), strict=False)]), task="rating")
    assert rows.labels == (scale if are_codes else (*others, *scale))
    assert any(note.endswith("2 rows: 2, 3.") for note in rows.notes) == are_codes
