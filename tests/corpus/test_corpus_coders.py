"""Several files of labels for one corpus, and batches of rows to label."""

from types import SimpleNamespace

import numpy as np
import pytest

from condattn.classify.objectives.base import Decision
from condattn.core.progress import Watcher
from condattn.corpus import models, tasks
from condattn.corpus.config import LabelFiles, LabelledFormat, ModelConfig
from condattn.corpus.labelled import data_files, read_labels
from condattn.corpus.selection import _most_uncertain
from condattn.data import targets
from condattn.data.judgements import Judgement
from condattn.files.lexicon_layout import LexiconFormat

RETWEET = "RT the same words"
TEXTS = [*(f"@shop the text numbered {n}" for n in range(20)), *[RETWEET] * 10]
HEADER = ("row", "text", "label", "picked")


@pytest.fixture
def source(save):
    corpus = save([("text",), *((text,) for text in TEXTS)], "corpus.csv")
    return tasks.open_source({"input": str(corpus)}, Watcher())


@pytest.fixture
def read(source, save):
    def read(*tables, **settings):
        paths = [save(table, f"{name}.csv") for name, table in zip("abc", tables, strict=False)]
        return read_labels(source, data_files(LabelFiles(paths, **settings), LabelledFormat()))

    return read


def sheet(rows, labels="ab"):
    return [HEADER, *((row + 2, TEXTS[row], labels[row % len(labels)], "random") for row in rows)]


def plain(rows, labels="ab"):
    return [line[1:3] for line in sheet(rows, labels)]


@pytest.mark.parametrize(("first", "second"), [(sheet, sheet), (plain, plain), (sheet, plain), (plain, sheet)])
def test_two_coders_rows_count_once_and_two_batches_retweets_twice(read, source, first, second):
    rows = [0, 1, 20, 21]
    found = read(first(rows), second(rows, "a"))
    assert found.truth.tolist() == [[1, 0], [0.5, 0.5]] * 2
    assert found.judgements.judgements[2:4] == [Judgement(1, "a.csv", "b"), Judgement(1, "b.csv", "a")]
    assert "4 of the 4 labelled rows had several coders, who disagreed on 2." in source.notes[-1]
    assert len(read(first(rows), second([2, 3, 22, 23])).texts) == 8


def test_a_repeated_sheet_adds_nothing(read):
    assert read(sheet([0, 1]), sheet([0, 1], "a"), sheet([1, 0])).truth.tolist() == [[1, 0], [0.5, 0.5]]


def test_sheets_that_were_pasted_together_count_each_row_once(read):
    assert read(plain([0, 1, 20, 21] * 2)).texts == [*TEXTS[:2], RETWEET, RETWEET]
    assert read(plain([0, 1, 2, 20, 21, 0])).texts == [*TEXTS[:3], RETWEET, RETWEET]


def test_a_sheets_row_is_known_by_its_number_though_its_text_was_changed(read):
    changed = [*sheet(range(9), "a"), (11, "the text, mended", "b", "random")]
    assert read(sheet(range(10)), changed).texts == TEXTS[:10]
    of_another_corpus = [HEADER, *((row + 2, f"something else {row}", "a", "random") for row in range(10))]
    assert len(read(sheet(range(10)), of_another_corpus).texts) == 20


def test_a_rows_rating_is_its_coders_mean(read):
    assert read(sheet([0, 1], "15"), sheet([0, 1], "25"), task="rating").truth.tolist() == [[1.5], [5]]


def test_shares_are_made_of_the_coders_means(source, save):
    files = [save(sheet(range(20), labels), f"{labels}.csv") for labels in ("ab", "a")]
    found = tasks.shares(source, {"data": files, "language": "en"}, None)
    assert (found.overall[0].labelled, found.overall[0].labels_alone, found.disputed) == (20, 0.75, 10)
    assert "lacks" not in str(found.notes)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_each_random_batch_is_new_rows_unless_a_seed_is_given(source, tmp_path, suffix):
    def draw(name, **settings):
        out = name and tmp_path / f"{name}.{suffix}"
        return {each.row for each in tasks.next_rows(source, {"pick": "random", "rows": 10, **settings}, out)}

    first = draw("first")
    assert not draw(None, data=[tmp_path / f"first.{suffix}"], rows=20) & first
    assert len(first | draw("second") | draw("third")) == 30
    assert draw("fourth", seed=1) == draw("fifth", seed=1) and draw(None) != draw(None)


def test_with_several_labels_an_uncertain_text_is_near_a_fitted_threshold(source, tmp_path, monkeypatch):
    chances = {TEXTS[3]: 0.5, TEXTS[7]: 0.21}
    predictor = SimpleNamespace(
        target=targets.Labels(("rare",)),
        decision=Decision(weights=np.ones(1), thresholds=np.array([0.2])),
        predict=lambda texts: [SimpleNamespace(values={"rare": chances.get(t, 0.9)}, tokens=t) for t in texts],
    )
    monkeypatch.setattr(models, "find_checkpoint", lambda name: tmp_path)
    monkeypatch.setattr(models, "_load", lambda folder, version: predictor)
    (pick,) = _most_uncertain(source, None, None, ModelConfig("mine"), LexiconFormat(), 1)
    assert pick.text == TEXTS[7]
