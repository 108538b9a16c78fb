"""Several models' readings of one text, ready to draw."""

from collections.abc import Sequence
from dataclasses import replace

from condattn.drawing.panel import Panel
from condattn.explanations.tokens import leave_one_out
from condattn.inference.prediction import panel_of
from condattn.inference.predictor import Predictor, predict_tokenized, tokens_for
from condattn.inference.shelf import title_of
from condattn.resources.encoders import OWN_ENCODERS
from condattn.training.config import model_name

ATTENTION, LEAVE_ONE_OUT = "Attention", "Leave-one-out"


def short_names(predictors: Sequence[Predictor]) -> list[str]:
    """The variant, and whatever else it takes to tell these models apart."""
    records = [predictor.checkpoint.record for predictor in predictors]
    details = [
        [model_name(record.config.variant, record.config.arm) for record in records],
        [OWN_ENCODERS.get(record.config.encoder, record.config.encoder.rpartition("/")[2]) for record in records],
        [record.dataset for record in records],
        [f"seed {record.config.seed}" for record in records],
    ]
    telling = [details[0], *(detail for detail in details[1:] if len(set(detail)) > 1)]
    names = [", ".join(parts) for parts in zip(*telling, strict=True)]
    return [f"{name} #{index}" if names.count(name) > 1 else name for index, name in enumerate(names, 1)]


def panels_of(predictors: Sequence[Predictor], text: str, measure: str = ATTENTION) -> list[Panel]:
    panels = []
    for predictor, name in zip(predictors, short_names(predictors), strict=True):
        title = f"{title_of(predictor.checkpoint.record.config)}: {name}"
        tokenized = tokens_for(predictor, text)
        panel = panel_of(predict_tokenized(predictor, [tokenized])[0], title)
        panels.append(panel if measure == ATTENTION else replace(panel, weights=leave_one_out(predictor, tokenized)))
    return panels
