"""Several models' readings of one text, ready to draw."""

from collections.abc import Sequence
from dataclasses import replace

from condattn.classify.checkpoint import Checkpoint
from condattn.classify.explain.tokens import leave_one_out
from condattn.classify.prediction import panel_of
from condattn.classify.predictor import predict_tokenized
from condattn.drawing.panel import Panel
from condattn.resources.encoders import OWN_ENCODERS

ATTENTION, LEAVE_ONE_OUT = "Attention", "Leave-one-out"


def short_names(predictors: Sequence[Checkpoint]) -> list[str]:
    """The variant, and whatever else it takes to tell these models apart."""
    records = [predictor.record for predictor in predictors]
    details = [
        [record.config.model_name for record in records],
        [OWN_ENCODERS.get(record.config.encoder, record.config.encoder.rpartition("/")[2]) for record in records],
        [record.dataset for record in records],
        [f"seed {record.config.seed}" for record in records],
    ]
    telling = [details[0], *(detail for detail in details[1:] if len(set(detail)) > 1)]
    names = [", ".join(parts) for parts in zip(*telling, strict=True)]
    return [f"{name} #{index}" if names.count(name) > 1 else name for index, name in enumerate(names, 1)]


def panels_of(predictors: Sequence[Checkpoint], text: str, measure: str = ATTENTION) -> list[Panel]:
    panels = []
    for predictor, name in zip(predictors, short_names(predictors), strict=True):
        title = f"{predictor.record.config.title}: {name}"
        tokenized = predictor.reading.tokenizer(text)
        panel = panel_of(predict_tokenized(predictor, [tokenized])[0], title)
        panels.append(panel if measure == ATTENTION else replace(panel, weights=leave_one_out(predictor, tokenized)))
    return panels
