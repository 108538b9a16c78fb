import pytest
import torch

from condattn.classify.explain.gradients import gradients_of

TEXT = "the plot was not good , so very awful"


def assert_complete(predictor, text=TEXT):
    """The change in the logit is worked out here through the model's public call."""
    found, model = gradients_of(predictor, predictor.reading.tokenizer(text)), predictor.model
    vectors, lexicon, mask = predictor.inputs([text])
    logits = model(vectors, lexicon, mask)[0]
    reference = model(torch.zeros_like(vectors) + getattr(model, "centre", 0), torch.zeros_like(lexicon), mask)[0]
    target = predictor.target
    change = (logits - reference).numpy() @ target.directions[:, target.focus(*model.answers(target, logits[None]))[0]]
    assert sum(found.integrated.total) == pytest.approx(change, rel=0.02, abs=0.01)
    return found
