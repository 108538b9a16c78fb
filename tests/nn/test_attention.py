import numpy as np
import pytest
import torch
from torch import nn

import condattn

pytestmark = pytest.mark.usefixtures("seeded_torch")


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
