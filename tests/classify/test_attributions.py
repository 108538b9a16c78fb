import json

import numpy as np
import pytest
import torch
from conftest import TINY, show
from helpers.gradients import TEXT, assert_complete
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import condattn
from condattn.classify.explain.gradients import gradients_of
from condattn.classify.explain.plausibility import agreement
from condattn.classify.model import Classifier, Shape
from condattn.classify.predictor import Predictor
from condattn.classify.variants import VARIANTS
from condattn.data.targets import Classes
from condattn.files.dataset_file import DataFile
from condattn.files.rationales import spans_of
from condattn.nn.encoders import ENCODERS
from condattn.resources import library


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_integrated_gradients_sum_to_the_change_in_the_logit(tiny, variant, encoder):
    trained = condattn.load(tiny("baseline" if variant == "baseline" else "gate+emb.conc."))
    torch.manual_seed(1)
    model = Classifier(Shape(variant, encoder, 6, trained.features.width, 8, 3, normalise_vectors=encoder == "conv"))
    for name, tensor in model.state_dict().items():  # large weights, so that it is far from linear
        tensor.copy_(torch.rand_like(tensor) + 0.5 if name in ("spread", "blend") else torch.randn_like(tensor) * 0.6)
    model.output.weight.data *= 20
    predictor = Predictor(
        model.eval().requires_grad_(False), trained.embedder, trained.features, trained.reading, Classes.numbered(3)
    )
    found = assert_complete(predictor)
    assert sum(map(abs, found.integrated.total)) > 0.1
    in_lexicon = [variant != "baseline" and word in ("good", "awful") for word in TEXT.split()]
    assert [value != 0 for value in found.integrated.lexicon] == in_lexicon


@pytest.mark.parametrize("name", ["sst5-guided", "goemotions-gate-emb-conc"])
def test_they_sum_for_shipped_models_too(name):
    assert_complete(condattn.load(name), "I love it, but the ending is a terrible mess")


def test_gradient_times_input_is_the_slope_as_a_token_grows(tiny):
    predictor = condattn.load(tiny())
    found = gradients_of(predictor, predictor.reading.tokenizer("so good")).times_input
    model, (*inputs, mask) = predictor.model.double(), predictor.inputs(["so good"])
    inputs = [each.double() for each in inputs]
    logits = model(*inputs, mask)[0]
    for path, effects in enumerate(found):
        grown = [each.clone() for each in inputs]
        grown[path][0, 1] *= 1 + 1e-6
        assert effects[1] == pytest.approx(1e6 * (model(*grown, mask)[0] - logits)[logits.argmax()].item(), abs=1e-4)


def test_gradients_reach_explain_the_exports_and_compare(cli, tmp_path):
    shown = cli("explain", "sst5-guided", "A wonderful film", "--gradients", "--json").json
    assert np.argmax(shown["integrated_gradients"]) == 1 and len(shown["gradient_x_input"]) == 3
    parts = np.add(shown["integrated_gradients_vector"], shown["integrated_gradients_lexicon"])
    assert parts == pytest.approx(shown["integrated_gradients"])
    assert cli("explain", "sst5-guided", " ", "--gradients", "--json").json["integrated_gradients"] == []
    assert "integrated_gradients" not in cli("explain", "sst5-guided", "good", "--json").json
    assert "by lexicon" in cli("explain", "sst5-guided", "good", "--gradients").out
    command = ["compare", "sst5-guided", "--text=A wonderful film", "--out", tmp_path / "f.svg", "--part=lexicon"]
    assert cli(*command).refused("part of attention")
    assert cli(*command, "--measure=integrated-gradients").status == 0
    largest = f"{max(shown['integrated_gradients_lexicon']):.3g}<"
    assert all(words in (tmp_path / "f.svg").read_text() for words in ("through the lexicon", largest))
    page = show("compare", measure="Integrated gradients", part="lexicon", task="sst5", text="A wonderful film")
    models, _ = json.loads(page.get("bidi_component")[0].proto.json)["blocks"]
    rows = [[float(cell["exact"].replace("−", "-")) for cell in model["cells"]] for model in models]
    assert rows[0] == [0, 0, 0] and rows[2] == pytest.approx(shown["integrated_gradients_lexicon"], abs=1e-4)


@given(st.lists(st.booleans(), min_size=2, max_size=9), st.randoms())
def test_average_precision_is_scikit_learns(marked, random):
    order = np.array(random.sample(range(len(marked)), len(marked)))
    tokens = [(3 * at, 3 * at + 2) for at in range(len(marked))]
    found = agreement(tokens, tuple(span for span, is_so in zip(tokens, marked, strict=True) if is_so), order)
    if len(set(marked)) == 1:
        assert found is None
    else:
        assert found.average_precision == pytest.approx(average_precision_score(marked, -np.argsort(order)))


def test_token_f1_passes_over_tags_and_a_caught_letter():
    tokens = [(0, 0), (0, 4), (5, 9), (10, 14), (15, 19)]  # a tag, and four words of which 2 and 3 are marked
    assert agreement(tokens, ((3, 14),), np.array([0, 2, 1, 3, 4])) == pytest.approx(((1 + 2 / 3) / 2, 1 / 2))


@pytest.mark.parametrize(
    ("marked", "spans"),
    [("so", [(5, 7)]), ("SO  good", [(5, 12)]), ("also | good", [(0, 4), (8, 12)]), ("oo", [(9, 11)]), ("so|x", [])],
)
def test_marked_words_are_found_in_their_text(marked, spans):
    assert list(spans_of(marked, "Also so good")) == spans


def test_marked_spans_go_from_a_file_to_the_scores_and_the_page(files, tmp_path, cli, home):
    _, *lines = files["data"].read_text().splitlines()
    decisive = library.load_lexicon(str(files["lexicons"][0])).words
    rows = [f"{next(w for w in line.replace(',', ' ').split() if w in decisive)},{line}\n" for line in lines]
    (tmp_path / "marked.csv").write_text("why,review,label\n" + "".join(rows) + "absent,so good <b>,positive\n")
    assert cli("resources", "add", "marked", tmp_path / "marked.csv", "--rationale-column=why").status == 0
    assert len(library.load_dataset("marked").rationales) > 100
    with pytest.warns(UserWarning, match="1 row are not in the text, first in row 122"):
        model = condattn.train("marked", **TINY, lexicons=files["lexicons"], vectors=files["vectors"]).checkpoint
    found = cli("examples", model, model, "--faithfulness=6", "--json").json["models"][0]
    assert found["marked_texts"] == 6 and len(found["measures"]) == 6
    assert found["measures"]["Lexicon words first"]["average_precision"] == 1
    assert found["measures"]["Random order"]["token_f1"] < 1
    assert any("<mark" in each.proto.body for each in show("examples", task="marked").get("html"))
    with pytest.raises(ValueError, match="`rationale_column`"):
        library.load_dataset(DataFile(str(tmp_path / "marked.csv"), "review", "label", rationale_column="label"))
