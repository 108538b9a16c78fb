"""Telling classes, several labels and ratings apart, as people write them."""

import json

import pytest

from condattn.core.errors import UserError
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.own_data import read_dataset
from condattn.resources import library

SETS = [("room",), ("food",), ("food", "room"), ()] * 6


def read(save, cells, header=("label",), **settings):
    rows = [(f"text number {n}", *([cell] if isinstance(cell, str) else cell)) for n, cell in enumerate(cells)]
    return read_labelled(DataFile(str(save([("text", *header), *rows])), **settings))


@pytest.mark.parametrize(
    "write",
    [
        *(separator.join for separator in ("#", ";", "; ", "|", ",", ", ", " / ", "+", "\n")),
        lambda labels: json.dumps(labels),
        lambda labels: str(list(labels)),
        lambda labels: str(list(labels)).replace(",", ""),  # as NumPy prints
        lambda labels: str(labels) if labels else "",
        lambda labels: f"[{', '.join(labels)}]",
        lambda labels: ";".join(labels) or "None",
        lambda labels: ";".join(labels) or "NA",
        lambda labels: "".join(f"{each};" for each in labels),
        lambda labels: ";".join([*reversed(labels), *labels[:1]]),
    ],
)
def test_several_labels_in_one_cell(write, save):
    rows = read(save, map(write, SETS))
    assert (rows.target.TASK, list(rows.labels), rows.counts) == ("labels", SETS, {"food": 12, "room": 12})
    assert any("several labels" in note for note in rows.notes)


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("x", ""), ("1", "")])
def test_a_column_for_each_label(yes, no, save):
    ticks = [[yes if name in labels else no for name in ("food", "room")] for labels in SETS]
    assert list(read(save, ticks, ("food", "room")).labels) == SETS
    beside = [[*each, "ab"[n % 2]] for n, each in enumerate(ticks)]
    with pytest.raises(UserError, match="'food,room', 'town'"):
        read(save, beside, ("food", "room", "town"))
    for settings in ({"task": "labels"}, {"label_column": "Food, room"}):
        assert list(read(save, beside, ("food", "room", "town"), **settings).labels) == SETS
    assert read(save, beside, ("food", "room", "label")).classes == ("a", "b")


def test_a_gap_in_one_labels_column_is_named_and_a_doubtful_class_noted(save):
    with pytest.raises(UserError, match="Row 26 has 'NA' in the column 'spa'"):
        read(save, [*map(tuple, ["100", "010", "001"] * 8), ("1", "0", "NA")], ("food", "room", "spa"), task="labels")
    assert any("'room#food' as one class" in note for note in read(save, ["food", "room#food"] * 4).notes)


def test_lists_in_json_and_in_a_test_file(save):
    lines = "".join(json.dumps({"text": f"text {n}", "label": each}) + "\n" for n, each in enumerate(SETS))
    test = save([("text", "label"), ("one", "Room"), ("two", "food")], "test.csv")
    dataset = read_dataset(DataFile(str(save(lines, "rows.jsonl")), test_path=str(test)))
    assert dataset.labels == ("food", "room") and dataset.test.labels == ((0, 1), (1, 0))


@pytest.mark.parametrize(
    "cells",
    [
        ["C#", "C", "F#"],
        ["sport/golf", "sport/tennis", "news/golf"],
        ["FOOD#QUALITY", "FOOD#PRICES", "DRINKS#PRICES"],
        ["Food, Drink & Travel", "Home", "Health, Beauty"],
        ["1.0", "2.0", "3.0"],
        ["0", "1"],
    ],
)
def test_these_stay_classes(cells, save):
    rows = read(save, cells * 8)
    assert (rows.target.TASK, set(rows.labels)) == ("classes", set(cells))


def test_rows_that_nobody_has_coded_yet_are_not_taken_to_have_no_label(save):
    rows = read(save, [*(";".join(labels) or "none" for labels in SETS), *[""] * 40])
    assert list(rows.labels) == SETS and len(rows.skipped) == 40


@pytest.mark.parametrize(
    "cells", [["1", "2.5", "4.25"], ["1", "2,5", "4,25"], ["1.0", "2.50", "4.25", "NA", "", "#N/A"]]
)
def test_fractions_are_ratings(cells, save):
    rows = read(save, cells * 8)
    assert rows.labels == (1, 2.5, 4.25) * 8 and rows.target.scale[:2] == (1, 4.25)


def test_whole_numbers_are_classes_unless_told(save, cli):
    assert any("rating" in note for note in read(save, "12345" * 4).notes)
    assert read(save, "12345" * 4, task="rating").labels == (1, 2, 3, 4, 5) * 4
    assert read(save, ["1.5", "2.5"] * 4, task="classes").classes == ("1.5", "2.5")
    assert read(save, ["a#b", "c#d"] * 4, task="labels").classes == tuple("abcd")
    assert read(save, ["1", "2", "3", "1,2,3"] * 4).labels[3] == ("1", "2", "3")
    assert cli("resources", "inspect", "--data", save("text,label\nhi there,1\n"), "--task=ranks").refused("ranks")


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        (["1", "2", "3", "1,3"], {}, "a number or two labels"),
        (["1.5"] * 20 + ["good"], {}, "Row 22 has 'good'"),
        (["1.5", "1e999"], {"task": "rating"}, "must be a number"),
        (["900", "1,200", "350"], {}, "decimals or thousands"),
    ],
)
def test_what_is_ambiguous_is_refused(cells, settings, message, save):
    with pytest.raises(UserError, match=message):
        read(save, cells * 4, **settings)


def test_a_rare_label_reaches_every_part_and_a_constant_rating_is_refused(save):
    cells = [*(";".join(labels) for labels in SETS * 5), *["room;spa"] * 3]
    dataset = read_dataset(DataFile(str(save([("text", "label"), *((f"text {n}", c) for n, c in enumerate(cells))]))))
    assert [dataset.target.counts(split.labels)["spa"] for split in dataset.splits.values()] == [1, 1, 1]
    with pytest.raises(UserError, match=r"only one rating, 2\.5"):
        read_dataset(DataFile(str(save([("text", "label"), *((f"text {n}", 2.5) for n in range(9))]))))


def test_goemotions_as_distributed_and_emobank(real_data):
    several, rated = map(library.load_dataset, ("goemotions-28", "emobank"))
    assert [*map(len, several.splits.values()), len(several.labels)] == [43_410, 5_426, 5_427, 28]
    assert several.target.counts(several.train.labels)["grief"] == 77
    assert [*map(len, rated.splits.values())] == [8_062, 1_000, 1_000] and rated.metric == "pearson"
