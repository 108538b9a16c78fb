"""Data frames and lexicons that Python gives."""

import datetime
import decimal
import pickle
import uuid

import numpy as np
import pandas as pd
import pytest
from conftest import TINY

import condattn
from condattn.core.errors import UserError
from condattn.core.storage import to_plain
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.frames import as_lexicons, as_table
from condattn.files.lexicon_file import read_lexicon
from condattn.files.own_data import read_dataset

LATE = pd.Timestamp("2024-01-31 23:30", tz="America/Los_Angeles")  # in UTC it is February


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (pd.PeriodIndex(["2024-01", None], freq="M"), ["2024-01", ""]),
        ([uuid.UUID(int=1), None], ["00000000-0000-0000-0000-000000000001", ""]),
        ([LATE, pd.NaT], ["2024-01-31 23:30:00-08:00", ""]),
        (pd.Categorical([LATE, None]), ["2024-01-31 23:30:00-08:00", ""]),
        ([pd.Timestamp("2024-01-31"), datetime.date(2024, 2, 1)], ["2024-01-31", "2024-02-01"]),
        (pd.Categorical([3, None]), ["3", ""]),
        (pd.array([2**60 + 1, None], "Int64"), ["1152921504606846977", ""]),
        (pd.array([True, None], "boolean"), ["true", ""]),
        (pd.array(["NA", None], "string"), ["NA", ""]),
        ([0.1 + 0.2, np.nan], ["0.3", ""]),
        ([decimal.Decimal("1.50"), pd.Interval(0, 5)], ["1.50", "(0, 5]"]),
        ([np.array(["a", "b"]), {"d", "c"}], ['["a", "b"]', '["c", "d"]']),
        ([("a",), []], ["a", ""]),
    ],
)
def test_a_cell_of_any_type_is_what_python_shows(column, cells):
    table = as_table(pd.DataFrame({"text": ["one", "two"], "other": column}), "data")
    assert [row.cell(1) for row in table.grid.rows] == cells


def test_columns_of_one_name_stay_apart():
    grid = as_table(pd.DataFrame([["a", "b", "c", "d"]], columns=["text", "Text", "text", 7]), "data").grid
    assert dict(zip(grid.keys, grid.rows[0].cells, strict=True)) == {
        "text": "a",
        "Text (2)": "b",
        "text (3)": "c",
        "7": "d",
    }


def test_a_frame_is_the_same_data_as_its_file(files):
    given = read_dataset(DataFile(as_table(pd.read_csv(files["data"]), "data")))
    assert (given.name, given.fingerprint) == ("data", read_dataset(DataFile(files["data"])).fingerprint)


def test_the_rows_reach_a_worker_and_no_record(files):
    file = DataFile(as_table(pd.read_csv(files["data"]), "data"))
    assert len(read_labelled(pickle.loads(pickle.dumps(file))).texts) == 120
    with pytest.raises(UserError, match="given in Python, and no copy of it was kept"):
        read_labelled(DataFile(**to_plain(file)))


def test_a_lexicon_keeps_small_scores_and_words_that_look_like_something_else():
    (given,) = as_lexicons({"null": 1e-12, "# one": -1.234, "a, b": 2})
    lexicon = read_lexicon(given)
    assert lexicon.words == ("null", "# one", "a, b")
    assert lexicon.values[:, 0] == pytest.approx([1e-12, -1.234, 2], abs=0, rel=1e-6)


def test_a_corpus_in_memory_writes_nothing(home):
    frame = pd.DataFrame({"id": [uuid.uuid4(), uuid.uuid4()], "text": ["a fine day", "rain again"], "at": LATE})
    corpus = condattn.Corpus(frame)
    assert corpus.score({"weather": ["rain"]})["weather"].tolist() == [0, 0.5]
    assert corpus.find("fine")["row"].tolist() == [1]
    assert not [file for file in home.rglob("*") if file.is_file()]


def test_training_on_a_frame_gives_the_model_of_its_file(files, tiny):
    frame = pd.read_csv(files["data"]).assign(id=uuid.uuid4(), month=pd.Period("2024-01"))
    lexicon = pd.read_csv(files["lexicons"][0])
    trained = condattn.train(frame, lexicons=lexicon, vectors=files["vectors"], **TINY)
    ours, theirs = (condattn.load(each).predict("a dull plot")[0] for each in (trained.checkpoint, tiny()))
    assert ours.probabilities == theirs.probabilities


def test_an_experiment_keeps_two_frames_apart(files):
    frame = pd.read_csv(files["data"])
    settings = TINY | {"epochs": 1, "lexicons": {"good", "superb"}, "vectors": files["vectors"]}
    results = condattn.experiment([frame[:60], frame[60:]], variants="gate", seeds=1, jobs=1, **settings)
    assert [cell.dataset for cell in results.cells] == ["data-1", "data-2"]
