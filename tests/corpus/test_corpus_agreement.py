"""Agreement between coders, and decisions on their disputes."""

import krippendorff
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import condattn
from condattn.core.progress import Watcher
from condattn.corpus import tasks
from condattn.corpus.config import LabelFiles, LabelledFormat
from condattn.corpus.labelled import data_files, read_labels
from condattn.corpus.source import Notices

NAMES = np.array(["bad", "fine", "good"])


def coded(coders, gaps=0.0, rows=40):
    """[coders, rows], with NaN where a coder gave no label."""
    draw = np.random.default_rng(0)
    codes = np.where(
        draw.random((coders, rows)) < 0.7, draw.integers(3, size=rows), draw.integers(3, size=(coders, rows))
    )
    return np.where(draw.random(codes.shape) < gaps, np.nan, codes)


def wide(codes, names=("ann", "bob", "cy")):
    columns = {name: pd.Series(own).map(dict(enumerate(NAMES))) for name, own in zip(names, codes, strict=False)}
    return pd.DataFrame({"text": [f"the text numbered {row}" for row in range(codes.shape[1])], **columns})


def agreement(save, frame, **settings):
    return tasks.agreement(Notices(Watcher()), {"data": [save(frame.to_csv(index=False))], **settings}, None)[0]


def test_alpha_is_the_packages_for_classes_each_class_and_ratings(save):
    codes = coded(3, gaps=0.25)
    found = agreement(save, wide(codes))
    assert found.alpha == pytest.approx(krippendorff.alpha(codes, level_of_measurement="nominal"))
    assert found.low < found.alpha < found.high and (found.coders, found.kappa) == (3, None)
    for at, each in enumerate(found.classes):
        one = np.where(np.isnan(codes), np.nan, codes == at)
        assert each.alpha == pytest.approx(krippendorff.alpha(one, level_of_measurement="nominal"))
    rated = agreement(save, wide(codes).replace({"bad": "1", "fine": "2", "good": "3"}), task="rating")
    assert rated.alpha == pytest.approx(krippendorff.alpha(codes, level_of_measurement="interval"))


def test_every_layout_gives_the_same_figures(cli, save):
    codes = coded(2)
    frame = wide(codes)
    long = frame.melt("text", var_name="who", value_name="label")
    files = [save(own[["text", "label"]].to_csv(index=False), f"{who}.csv") for who, own in long.groupby("who")]
    for flags in (
        files,
        [files[0], "--data", files[1]],
        [save(long.to_csv(index=False), "long.csv"), "--coder-column=who"],
        [save(frame.assign(other=frame.ann).to_csv(index=False), "wide.csv"), "--coder-column=ann,bob"],
        [save(frame.to_csv(index=False), "listed.csv"), "--label-column=ann,bob"],
        [save(frame.assign(final_label=frame.ann).to_csv(index=False), "guessed.csv")],
        [save(wide(codes, ("Coder 1", "Coder 2")).to_csv(index=False), "named.csv")],
    ):
        found = cli("corpus", "agreement", "--json", "--data", *flags).json
        assert (found["rows"], found["coders"], found["disagreements"]) == (40, 2, (codes[0] != codes[1]).sum())
        assert found["alpha"] == pytest.approx(krippendorff.alpha(codes, level_of_measurement="nominal"))
        assert found["kappa"] == pytest.approx(cohen_kappa_score(*codes))
    assert condattn.Corpus(frame).agreement(long, coder_column="who").alpha[0] == pytest.approx(found["alpha"])
    assert cli("corpus", "agreement", "--data", files[0]).refused("two coders", "--coder-column")


def test_for_shares_a_column_of_final_labels_comes_before_the_coders_own(save):
    frame = wide(coded(2), ("coder_1", "coder_2"))
    for table, shared in ((frame, 40), (frame.assign(label=frame.coder_1), 0)):
        files = data_files(LabelFiles([save(table.to_csv(index=False))]), LabelledFormat())
        assert read_labels(Notices(Watcher()), files).judgements.coded_by_several == shared


def test_a_few_rows_without_a_dispute_do_not_show_perfect_agreement(save):
    found = agreement(save, wide(np.array([[0, 1, 2, 0, 1, 2]] * 2)))
    assert (found.alpha, found.high) == (1, 1) and found.low < 0.6


def test_several_labels_are_pooled(save):
    rows = [(text, coder, label) for text, *labels in (("x y", "a;b", "a"), ("y z", "b", "b"), ("z x", "a", "a"))
            for coder, label in zip("pq", labels, strict=True)]  # fmt: skip
    found = agreement(save, pd.DataFrame(rows, columns=["text", "coder", "label"]), task="labels")
    assert found.alpha == pytest.approx(1 - (2 / 6) / (16 / 30 + 18 / 30))


def test_a_decision_replaces_the_coders_labels_of_its_own_copy_and_keeps_them(cli, save, tmp_path):
    both = save([("text", "ann", "bob"), ("RT same", "a", "a"), ("RT same", "a", "b"), ("other", "b", "b")])
    sheet = tmp_path / "disputes.xlsx"
    assert cli("corpus", "agreement", "--data", both, "--coder-column=ann,bob", "--out", sheet).status == 0
    book = openpyxl.load_workbook(sheet)
    assert list(book.active.values)[1] == (3, "RT same", None, "disputed", "a", "b")
    (rule,) = book.active.data_validations.dataValidation
    assert "C2" in rule and list(book[rule.formula1.partition("!")[0]].values) == [("a",), ("b",)]
    book.active["C2"] = "b"
    for number in (3, None):
        book.active["A2"] = number
        book.save(sheet)
        files = data_files(LabelFiles([both, sheet], coder_column=["ann,bob"]), LabelledFormat())
        found = read_labels(Notices(Watcher()), files)
        assert found.truth.tolist() == [[1, 0], [0, 1], [0, 1]] and found.is_random.all()
        assert found.judgements.labels[1] == ["a", "b"]
