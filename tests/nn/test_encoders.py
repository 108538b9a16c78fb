import pytest
import torch
from helpers.tensors import LENGTHS, inputs
from torch import nn

from condattn.nn.encoders import ENCODERS
from condattn.nn.padding import Padding
from condattn.nn.recurrence import run_lstm

pytestmark = pytest.mark.usefixtures("seeded_torch")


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
