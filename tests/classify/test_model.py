import pytest
import torch
from helpers.tensors import LENGTHS, inputs
from torch import nn

import condattn
from condattn.classify.model import Classifier, Shape
from condattn.classify.variants import VARIANTS, variant_named
from condattn.core.errors import UserError
from condattn.nn.encoders import ENCODERS
from condattn.nn.padding import Padding

pytestmark = pytest.mark.usefixtures("seeded_torch")


def classifier(variant, encoder="lstm", **regularisers):
    return Classifier(Shape(variant, encoder, 5, 3, 4, 2, normalise_vectors=False), **regularisers).eval()


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_padding_and_neighbours_change_nothing(variant, encoder):
    model, (vectors, lexicon, lengths) = classifier(variant, encoder), inputs()
    logits, weights, *_ = model.packed(vectors, lexicon, lengths)
    texts = zip(vectors.split(LENGTHS), lexicon.split(LENGTHS), lengths.split(1), strict=True)
    alone = [model.packed(*text)[:2] for text in texts]
    torch.testing.assert_close(logits, torch.cat([each for each, _ in alone]))
    torch.testing.assert_close(weights, torch.cat([each for _, each in alone]))


@pytest.mark.parametrize("variant", VARIANTS)
def test_with_uniform_attention_only_the_embedding_can_carry_the_lexicon(variant):
    model, (vectors, lexicon, lengths) = classifier(variant), inputs()

    def lexicon_matters():
        return not torch.allclose(
            model.packed(vectors, lexicon, lengths)[0], model.packed(vectors, -lexicon, lengths)[0], atol=1e-7
        )

    assert lexicon_matters() == (variant != "baseline")
    nn.init.zeros_(model.attention.score.weight)
    assert lexicon_matters() == ("emb.conc." in variant or variant == "guided")


@pytest.mark.parametrize("regulariser", ["noise", "input_dropout", "dropout", "word_dropout"])
def test_regularisers_act_in_training_alone_and_leave_the_input_be(regulariser):
    model, batch = classifier("gate", **{regulariser: 0.3}), inputs()
    before = batch[0].clone()
    assert torch.equal(model.packed(*batch)[0], model.packed(*batch)[0])
    assert not torch.equal(model.train().packed(*batch)[0], model.packed(*batch)[0])
    assert torch.equal(batch[0], before)


def test_variant_names():
    assert [variant_named(name).name for name in ("gate+embconc", "conc", "Emb.Conc")] == [
        "gate+emb.conc.",
        "conc.",
        "emb.conc.",
    ]
    with pytest.raises(UserError, match=r"'gates'.*baseline"):
        variant_named("gates")


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_padded_forward_equals_the_packed_one_and_calls_the_attention_layer(variant, encoder):
    model, (vectors, lexicon, lengths) = classifier(variant, encoder), inputs()
    padding, seen = Padding(lengths, steps=9), []
    junk = 99 * ~padding.real.unsqueeze(2)
    model.attention.register_forward_hook(lambda layer, arguments, attended: seen.append(attended.weights))
    logits, weights, *_ = model.packed(vectors, lexicon, lengths)
    torch.testing.assert_close(model(padding.pad(vectors) + junk, padding.pad(lexicon) + junk, padding.real), logits)
    torch.testing.assert_close(seen, [padding.pad(weights)])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("lengths", [LENGTHS * 4, LENGTHS, [0] * 20])
def test_multiplying_each_word_once_changes_nothing(variant, lengths):
    model, (_, lexicon, lengths) = Classifier(Shape(variant, "lstm", 5, 3, 4, 2, True)).eval(), inputs(lengths)
    vectors, words = torch.randn(6, 5), torch.randint(6, [len(lexicon)])
    expected = model.packed(vectors[words], lexicon, lengths)
    torch.testing.assert_close(model.from_words(vectors, words, lexicon, lengths), expected)


def test_padding_on_the_left_is_refused():
    with pytest.raises(ValueError, match="mask"):
        classifier("gate")(torch.zeros(1, 2, 5), torch.zeros(1, 2, 3), torch.tensor([[0, 1]]))


def test_captums_integrated_gradients_add_up_to_the_change_in_the_logit():
    attribution = pytest.importorskip("captum.attr", reason="Captum is not installed")
    predictor = condattn.load("sst5-guided")
    vectors, lexicon, mask = predictor.inputs(["A wonderful film", "dull"])
    parts = attribution.IntegratedGradients(predictor.model).attribute(
        (vectors, lexicon), target=4, additional_forward_args=mask, n_steps=200
    )
    change = predictor.model(vectors, lexicon, mask) - predictor.model(0 * vectors, 0 * lexicon, mask)
    assert sum(part.sum(dim=(1, 2)) for part in parts).tolist() == pytest.approx(change[:, 4].tolist(), abs=0.02)
    assert parts[1][0, 1].sum() > 0  # what the lexicons say of "wonderful"
