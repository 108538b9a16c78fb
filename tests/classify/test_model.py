import numpy as np
import pytest
import torch
from torch import nn

import condattn
from condattn.classify.model import Classifier, Shape
from condattn.classify.variants import VARIANTS, variant_named
from condattn.core.errors import UserError
from condattn.nn.encoders import ENCODERS
from condattn.nn.padding import Padding
from condattn.nn.recurrence import run_lstm

LENGTHS = [3, 7, 0, 1, 7, 4]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def inputs(lengths=LENGTHS):
    tokens = sum(lengths)
    return torch.randn(tokens, 5), torch.randn(tokens, 3) * (torch.rand(tokens, 1) < 0.5), torch.tensor(lengths)


def classifier(variant, encoder="lstm", **regularisers):
    return Classifier(Shape(variant, encoder, 5, 3, 4, 2, normalise_vectors=False), **regularisers).eval()


@pytest.mark.parametrize("conditioning", ["none", "concat", "gate", "affine", "guided"])
def test_equations_against_numpy(conditioning):
    attention = condattn.ConditionedAttention(4, 3, conditioning)
    salience = np.array([2, 0, 0.5]) * (conditioning == "guided")
    if conditioning == "guided":
        attention.salience.copy_(torch.from_numpy(salience))
        nn.init.constant_(attention.prior_strength, 0.7)
    p = {name: value.detach().numpy().astype(float) for name, value in attention.named_parameters()}
    states, features = torch.randn(1, 6, 4), torch.randn(1, 6, 3)

    def f(h, c):
        if conditioning in ("none", "guided"):
            return np.tanh(p["project.weight"] @ h + p["project.bias"])
        if conditioning == "concat":
            return np.tanh(p["project.weight"] @ np.concatenate([h, c]) + p["project.bias"])
        if conditioning == "gate":
            return h / (1 + np.exp(-(p["gate.weight"] @ c + p["gate.bias"])))
        return (p["scale.weight"] @ c + p["scale.bias"]) * h + p["shift.weight"] @ c + p["shift.bias"]

    pairs = list(zip(states[0].numpy(), features[0].numpy(), strict=True))
    exponentials = np.array([np.exp(p["score.weight"][0] @ f(h, c) + 0.7 * salience @ abs(c)) for h, c in pairs])
    weights = exponentials / exponentials.sum()
    attended = attention(states, features)
    assert attended.weights[0].tolist() == pytest.approx(weights, abs=1e-6)
    assert attended.pooled[0].tolist() == pytest.approx(
        sum(a * h for a, (h, _) in zip(weights, pairs, strict=True)), abs=1e-6
    )

    padded = [torch.cat([each, 99 * torch.randn(1, 2, each.shape[2])], dim=1) for each in (states, features)]
    masked = attention(*padded, torch.tensor([[1] * 6 + [0] * 2]))
    assert masked.weights[0].tolist() == pytest.approx([*weights, 0, 0], abs=1e-6)
    torch.testing.assert_close(masked.pooled, attended.pooled)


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


@pytest.mark.parametrize(
    ("encoder", "reached"), [("lstm", [3, 4, 5, 6]), ("bilstm", [*range(7)]), ("conv", [2, 3, 4]), ("projection", [3])]
)
def test_which_states_a_token_reaches(encoder, reached):
    (vectors, _, lengths), states_of = inputs([7, 2]), ENCODERS[encoder](5, 4).eval()
    changed = vectors.index_fill(0, torch.tensor(3), 2)
    before, after = (states_of(each, None, Padding(lengths)) for each in (vectors, changed))
    assert (before != after).any(dim=1).nonzero().flatten().tolist() == reached


def test_the_two_way_lstm_equals_pytorchs():
    (vectors, _, lengths), ours = inputs([6]), ENCODERS["bilstm"](5, 4).eval()
    theirs = nn.LSTM(5, 2, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in ours.backwards.lstm.state_dict().items()}
    theirs.load_state_dict(ours.forwards.lstm.state_dict() | backwards)
    torch.testing.assert_close(ours(vectors, None, Padding(lengths)), theirs(vectors)[0])


@pytest.mark.parametrize("lengths", [LENGTHS, [1], [1, 1], [0, 0], [5]])
@pytest.mark.parametrize("joined", [True, False])
def test_the_training_lstm_equals_pytorchs_with_its_gradients(lengths, joined):
    vectors, lexicon, sizes = inputs(lengths)
    vectors, lexicon, padding = vectors.double(), lexicon.double(), Padding(sizes)
    lstm, target = nn.LSTM(8 if joined else 5, 4, batch_first=True).double(), torch.randn(sum(lengths), 4)
    ours = run_lstm(lstm, vectors, lexicon if joined else None, padding)
    theirs = padding.unpad(lstm(padding.pad(torch.cat([vectors, lexicon], dim=1) if joined else vectors))[0])
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad((states * target).sum(), list(lstm.parameters())) for states in (ours, theirs)]
    torch.testing.assert_close(*gradients)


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
