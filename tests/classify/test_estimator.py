import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import TINY, show
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

import condattn
from condattn import LexiconClassifier

TEXTS = ["a lovely story", "the cast was dull", ""]


@pytest.fixture
def rows(files):
    frame = pd.read_csv(files["data"])
    return frame.text, frame.label


@pytest.fixture
def classifier():
    return LexiconClassifier({"lovely": 2, "dull": -2}, **TINY)


class OnNumbers(LexiconClassifier):
    """scikit-learn's checks bring numbers, and skip an estimator of texts. So this one spells each number as a word."""

    def _spelled(self, X, reset):
        steps = (validate_data(self, X, reset=reset) * 2.0 % 13).astype(int)
        words = "ant bee cat dog eel fox goat hen jay kiwi lion mole newt".split()  # noqa: SIM905
        # Rows to learn from are numbered, since copies of a text are never held out.
        return [" ".join(words[step] for step in row) + f" {at}" * reset for at, row in enumerate(steps)]

    def fit(self, X, y):
        return super().fit(self._spelled(X, reset=True), y)

    def predict_proba(self, X):
        check_is_fitted(self)
        return super().predict_proba(self._spelled(X, reset=False))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.classifier_tags.poor_score = False, True, True
        return tags


@pytest.mark.slow
@parametrize_with_checks(
    # Without class weights, the label is the likeliest class, as the checks expect.
    [OnNumbers(variant="baseline", hidden_size=4, epochs=1, settings={"class_weights": False, "language": "en"})]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_grid_of_numpy_numbers(classifier, rows):
    grid = {"hidden_size": np.linspace(4, 8, 2), "epochs": np.arange(2, 3), "random_state": np.arange(1)}
    grid["settings"] = [{"batch_size": np.int32(16), "dropout": np.float32(0.25), "average_weights": np.True_}]
    best = GridSearchCV(classifier, grid, cv=2, error_score="raise").fit(*rows).best_estimator_
    config = condattn.load(best.save()).record.config
    assert (config.hidden_size, config.batch_size, config.dropout) == (best.hidden_size, 16, 0.25)


def test_numpy_numbers_in_train_and_experiment(files):
    sizes = {"hidden_size": np.int64(4), "epochs": np.int64(1)}
    assert condattn.load(condattn.train(**files, **sizes, seed=np.uint8(3)).checkpoint).record.config.seed == 3
    results = condattn.experiment(**files, **sizes, variants="baseline", seeds=np.int64(1), jobs=1)
    assert results.to_frame().n.tolist() == [1]


@pytest.mark.parametrize(("name", "value"), [("epochs", 2.5), ("learning_rate", "0.1"), ("fine_tune", "no")])
def test_a_value_of_the_wrong_type_is_named(classifier, rows, name, value):
    with pytest.raises(ValueError, match=f"{name} is {value!r}, and must be"):
        classifier.set_params(**{name: value}).fit(*rows)
    with pytest.raises(NotFittedError):
        classifier.predict(TEXTS)


def test_random_state_is_as_in_scikit_learn(classifier, rows):
    def probabilities(state):
        return classifier.set_params(random_state=state, epochs=1).fit(*rows).predict_proba(TEXTS).tolist()

    state = np.random.RandomState(5)
    assert probabilities(state) == probabilities(np.random.RandomState(5)) != probabilities(state)
    assert probabilities(None) != probabilities(None)
    assert probabilities(7) == probabilities(7) and classifier.predictor_.recipe.seed == 7


def test_a_missing_label_is_no_class(classifier, rows):
    with pytest.raises(ValueError, match="NaN or None"):
        classifier.fit(rows[0], [*rows[1][1:], float("nan")])


def test_no_texts_give_no_predictions(classifier, rows):
    assert classifier.fit(*rows).predict_proba([]).shape == (0, 2) and classifier.predict([]).shape == (0,)


def test_a_pickle_holds_no_place_on_this_machine(classifier, rows, tmp_path):
    pickled = pickle.dumps(classifier.fit(*rows))
    assert not any(place in pickled for place in (tmp_path.name.encode(), b"lexicon.csv", b"site-packages"))
    assert np.array_equal(pickle.loads(pickled).predict_proba(TEXTS), classifier.predict_proba(TEXTS))


def test_a_saved_model_predicts_the_same(classifier, rows, files, tmp_path):
    labels = np.where(rows[1] == "positive", 10, 2)
    classifier.set_params(vectors=files["vectors"], settings={"seeds": 2}).fit(rows[0], labels)
    loaded = condattn.load(classifier.save(tmp_path / "model")).predict(rows[0])
    assert [each.label for each in loaded] == list(map(str, classifier.predict(rows[0])))
    assert [each.probabilities["10"] for each in loaded] == pytest.approx(classifier.predict_proba(rows[0])[:, 1])
    with pytest.raises(ValueError, match="nothing is overwritten"):
        classifier.save(tmp_path / "model")


def test_saved_models_open_in_the_app_and_the_command_line(classifier, rows, files, cli):
    names = [clone(classifier).set_params(variant=each).fit(*rows).save().name for each in ("baseline", "gate")]
    assert names == ["in-memory-baseline", "in-memory-gate"]
    assert condattn.load(names[0]).record.score_text.startswith("validation macro-F1")
    assert cli("examples", *names).refused("no test rows", "--data")
    assert "fitted in Python" in cli("examples", *names, "--data", files["data"]).err
    page = show("compare", task="in memory")
    assert any("texts that chose its epoch" in each.proto.body for each in page.get("html"))
    assert "no test rows" in show("examples", task="in memory").info[0].value


@pytest.mark.parametrize("no", [0, -1])
def test_a_label_matrix_may_have_minus_one_for_no(no, monkeypatch):
    def fit(self, texts, cells, target, unlabelled):
        return SimpleNamespace(cells=cells, labels=target.names)

    monkeypatch.setattr(LexiconClassifier, "_fit", fit)
    fitted = LexiconClassifier().fit(["one", "two", "three"], np.array([[1, no], [no, 1], [no, no]]))
    assert fitted.predictor_.cells == [("0",), ("1",), ()]
