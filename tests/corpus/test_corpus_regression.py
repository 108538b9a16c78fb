"""Regression that allows for the model's errors, and the report's methods."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import condattn
from condattn.core.errors import UserError
from condattn.corpus import ppi_regression
from condattn.corpus.ppi_regression import Observed
from condattn.corpus.references import WORKS
from condattn.resources.catalogue import CATALOGUE


@pytest.mark.parametrize("is_logistic", [True, False])
def test_the_coefficients_are_ppi_pythons_and_the_intervals_hardly_wider(is_logistic):
    ppi_py = pytest.importorskip("ppi_py", reason="ppi-python, of the dev extra, is not installed")

    draw = np.random.default_rng(0)
    inputs = np.column_stack([np.ones(1500), draw.normal(size=1500), draw.random(1500) < 0.4])
    scores = inputs @ [-0.3, 0.5, 0.8] + draw.logistic(size=1500)
    noisy = 0.8 * scores + draw.normal(size=1500) - 0.5 * inputs[:, 2]
    truth, predicted = ((scores > 0) * 1.0, expit(noisy)) if is_logistic else (scores, noisy)
    found = ppi_regression.estimate(
        Observed(inputs[:400], truth[:400]), predicted[:400], Observed(inputs[400:], predicted[400:]), is_logistic
    )
    oracle = ppi_py.ppi_logistic_ci if is_logistic else ppi_py.ppi_ols_ci
    low, high = oracle(inputs[:400], truth[:400], predicted[:400], inputs[400:], predicted[400:], alpha=0.05)
    assert found.estimates == pytest.approx((low + high) / 2, abs=0.002) and found.weight > 0.5
    assert found.reach * np.sqrt(np.diag(found.covariance)) / ((high - low) / 2) == pytest.approx(1.015, abs=0.015)


@pytest.fixture(scope="module")
def reviews():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shop": draw.choice(["North", "North", "<South>"], 150), "price": draw.integers(20, 900, 150)}
    )
    is_bad = draw.random(150) < expit(1.5 * (frame.shop == "North") - frame.price / 400)
    texts = [f"the visit {row} was {'awful' if bad else 'lovely'}" for row, bad in enumerate(is_bad)]
    return frame.assign(text=texts, label=np.where(is_bad, "bad", "good"))


def test_with_every_row_labelled_it_is_the_plain_regression_and_the_report_cites_what_it_used(
    reviews, cli, save, tmp_path
):
    corpus = save(reviews.drop(columns="label").to_csv(index=False))
    labels = save(reviews[["text", "label"]].to_csv(index=False), "ann.csv")
    second = save(reviews[["text", "label"]][:30].to_csv(index=False), "bob.csv")
    codebook = save("class,keywords,description\nbad,awful,A <complaint>.\ngood,lovely,", "codebook.csv")
    given = "--input", corpus, "--data", labels, "--data", second, "--codebook", codebook, "--out", tmp_path / "out"
    found = cli("corpus", "regress", *given, "--outcome=Bad", "--on", "shop", "price", "--json").json["coefficients"]
    inputs = np.column_stack([reviews.shop == "<South>", reviews.price])
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(inputs, reviews.label == "bad")
    assert [each["term"] for each in found] == ["intercept", "shop: <South>", "price"]
    assert [each["estimate"] for each in found] == pytest.approx([*plain.intercept_, *plain.coef_[0]], rel=1e-4)

    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    for part in ("A &lt;complaint&gt;.", "2 coders shared 30", "macro-F1 of", "Odds ratio", "vader (Hutto and Gilbert"):
        assert part in report
    assert "<South>" not in report and "Holm" not in report
    cited = re.findall(r"^@\w+\{([a-z_]+)", (tmp_path / "out/references.bib").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(cited) == {"afinn", "vader", "ppi", "power_tuning", "wilson", "krippendorff", "cohen", "mackinnon"}


def test_a_rating_is_regressed_linearly_and_a_gap_leaves_its_row_out(reviews):
    rated = reviews.assign(label=1.5 + 3 * (reviews.label == "good"))
    corpus = reviews.drop(columns="label").assign(shop=reviews.shop.mask(reviews.index == 149))
    found = condattn.Corpus(corpus, language="en").regress(rated[:80], on="shop", reference="shop=<south>")
    means = rated.groupby("shop").label.mean()
    assert found.term[1] == "shop: North" and found.low[1] < means["North"] - means["<South>"] < found.high[1] < 0


@pytest.mark.parametrize(
    ("column", "outcome", "words"),
    [
        (["a", "b"] * 75, "awful", "`outcome` one of: 'bad', 'good'"),
        (["a"] * 150, "bad", "the same in every row"),
        (["a"] * 149 + ["b"], "bad", "'x: b' lacks"),
        ([*range(149), "12 or so"], "bad", "has numbers, and also '12 or so'"),
        ([*range(149), sum(range(149))], "bad", "11026 is the total of the rest"),
        (["1,200", "3,400", "900"] * 50, "bad", "decimals or thousands"),
        ([f"name{row}" for row in range(150)], "bad", "more than 50 different"),
    ],
)
def test_what_cannot_be_regressed_is_refused(reviews, column, outcome, words):
    with pytest.raises(UserError, match=words):
        condattn.Corpus(reviews.assign(x=column), language="en").regress(reviews[:80], outcome, "x")


def test_every_lexicon_is_cited_as_the_catalogue_credits_it():
    lexicons = [each for each in CATALOGUE.values() if each.kind == "lexicon"]
    assert [WORKS[each.name].cited for each in lexicons] == [each.makers for each in lexicons]
