"""Several models' readings of one text, ready to draw."""

from collections.abc import Sequence
from dataclasses import replace

from condattn.classify.checkpoint import Checkpoint
from condattn.classify.explain.measures import ATTENTION, IN_LOGITS, WHOLE, Measured
from condattn.classify.prediction import panel_of
from condattn.core.wording import counted
from condattn.drawing.panel import Panel
from condattn.resources.encoders import OWN_ENCODERS


def short_names(predictors: Sequence[Checkpoint]) -> list[str]:
    """The variant, and whatever else it takes to tell these models apart."""
    records = [predictor.record for predictor in predictors]
    details = [
        [record.config.model_name for record in records],
        [OWN_ENCODERS.get(record.config.encoder, record.config.encoder.rpartition("/")[2]) for record in records],
        ["fine-tuned" if record.config.fine_tune else "frozen" for record in records],
        [record.dataset for record in records],
        [f"{record.rows['train']:,} rows" for record in records],
        [counted(record.config.members, "seed") for record in records],
        [f"seed {record.config.seed}" for record in records],
    ]
    telling = [details[0], *(detail for detail in details[1:] if len(set(detail)) > 1)]
    names = [", ".join(parts) for parts in zip(*telling, strict=True)]
    return [f"{name} #{index}" if names.count(name) > 1 else name for index, name in enumerate(names, 1)]


def panels_of(predictors: Sequence[Checkpoint], text: str, measure: str = ATTENTION, part: str = WHOLE) -> list[Panel]:
    """Every model is explained for the first one's answer, so that their panels can be compared."""
    panels, label = [], None
    for predictor, name in zip(predictors, short_names(predictors), strict=True):
        measured = Measured(predictor, predictor.reading.tokenizer(text), label)
        panel = panel_of(measured.prediction, f"{predictor.record.config.title}: {name}")
        label = label or measured.prediction.label
        if measure != ATTENTION and measured.prediction.label != label:
            panel = replace(panel, subtitle=f"{panel.subtitle}; the colours are for {label}")
        panels.append(replace(panel, weights=measured.weights(measure, part), in_percent=measure not in IN_LOGITS))
    return panels
