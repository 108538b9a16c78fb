"""Each token's effect on the predicted class's logit, from gradients, through Captum.

The reference input has the text's length, and for every token a lexicon row of zeros and a vector of zeros. For a
Transformer the vector is the token's state, whose zero is the training set's mean state.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.classify.ensemble import members_of
from condattn.classify.predictor import Predictor
from condattn.nn.padding import Padding
from condattn.text.encoding import encode
from condattn.text.tokens import Tokenized

REFERENCE = "a blank text of this length, with no lexicon entries and vectors of zeros (for a Transformer, its mean)"
_STEPS = (24, 96, 384, 1536)
_TOKENS_AT_ONCE = 4_096


class Attribution(NamedTuple):
    """In logits, parallel to the tokens. Positive supports the prediction."""

    vector: tuple[float, ...] = ()
    lexicon: tuple[float, ...] = ()

    @property
    def total(self) -> tuple[float, ...]:
        return tuple(one + other for one, other in zip(self.vector, self.lexicon, strict=True))


class Gradients(NamedTuple):
    integrated: Attribution = Attribution()
    times_input: Attribution = Attribution()
    logit_change: float = 0.0  # from the reference to the text: what the integrated gradients add up to

    def to_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {"logit_change": self.logit_change, "reference": REFERENCE}
        for name, each in (("integrated_gradients", self.integrated), ("gradient_x_input", self.times_input)):
            shown |= {name: each.total, f"{name}_vector": each.vector, f"{name}_lexicon": each.lexicon}
        return shown


def gradients_of(predictor: Predictor, text: Tokenized, label: str | None = None) -> Gradients:
    """For `label`, which by default is the prediction."""
    from captum.attr import InputXGradient, IntegratedGradients  # slow to import

    text = text.first(predictor.reading.max_tokens)
    model = predictor.model
    if not (size := len(text.tokens)):
        return Gradients()
    vectors, lexicon, _ = encode([text], predictor.embedder, predictor.features).batch(np.array([0]))
    # As one tensor, since a baseline's lexicon rows have no width.
    inputs = torch.cat([model.standardised(vectors), lexicon], dim=1).unsqueeze(0)
    width = vectors.shape[1]
    # A codebook's belief reads a vector of unit length, which would leap as soon as the reference is left. So the
    # multiples that make it stay those of the text.
    shares = members_of(model)[0].vector_shares(inputs[0, :, :width], lexicon, Padding(torch.tensor([size])))

    def logits(each: Tensor) -> Tensor:
        tokens = each.flatten(0, 1)
        repeated = None if shares is None else shares.repeat(len(each), 1)
        return model.from_standardised(tokens[:, :width], tokens[:, width:], torch.full([len(each)], size), repeated)[0]

    def logit(each: Tensor) -> Tensor:
        return logits(each) @ direction

    def by_token(found: Tensor) -> Attribution:
        of_vectors, of_rows = found[0].tensor_split([width], dim=1)
        return Attribution(vector=tuple(of_vectors.sum(dim=1).tolist()), lexicon=tuple(of_rows.sum(dim=1).tolist()))

    ends = logits(torch.cat([inputs, torch.zeros_like(inputs)])).detach()
    target = predictor.target
    focus = target.categories.index(label) if label else target.focus(*model.answers(target, ends))[0]
    direction = torch.from_numpy(target.directions[:, focus])
    change = ((ends[0] - ends[1]) @ direction).item()
    for steps in _STEPS:  # attention can switch sharply on the way, which few steps would miss
        integrated = IntegratedGradients(logit).attribute(
            inputs, 0, n_steps=steps, internal_batch_size=max(_TOKENS_AT_ONCE // size, 1)
        )
        if abs(integrated.sum().item() - change) <= max(0.01 * abs(change), 0.005):
            break
    times_input = InputXGradient(logit).attribute(inputs.requires_grad_())
    return Gradients(by_token(integrated), by_token(times_input), change)
