"""Several models' readings of one text, ready to draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from condattn.classify.checkpoint import Checkpoint
from condattn.classify.explain.measures import ATTENTION, IN_LOGITS, WHOLE, Measured
from condattn.classify.explain.movement import changes, changes_within_spread
from condattn.classify.prediction import Prediction, panel_of
from condattn.core.wording import counted
from condattn.drawing.heatmap import Heatmap, HeatmapRow
from condattn.drawing.panel import Panel
from condattn.resources.encoders import OWN_ENCODERS

_CLASSES_SHOWN = 3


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


def about_one_label(predictions: Sequence[Prediction], label: str | None = None) -> list[Prediction]:
    """Where each label has its own attention, models can only be compared on the same one: by default, the first's."""
    return [each.about(label or predictions[0].focus) for each in predictions]


def panels_of(
    predictors: Sequence[Checkpoint], text: str, measure: str = ATTENTION, part: str = WHOLE, label: str | None = None
) -> list[Panel]:
    predictions = about_one_label([predictor.predict([text])[0] for predictor in predictors], label)
    weights = _weights(predictors, predictions, measure, part)
    label = predictions[0].focus
    panels = []
    for predictor, name, prediction, own in zip(predictors, short_names(predictors), predictions, weights, strict=True):
        panel = panel_of(prediction, f"{predictor.record.config.title}: {name}")
        if prediction.by_label is not None or (measure != ATTENTION and prediction.label != label):
            panel = replace(panel, subtitle=f"{panel.subtitle}; the colours are for {label}")
        panels.append(replace(panel, weights=own, in_percent=measure not in IN_LOGITS))
    return panels


def heatmap_of(
    predictors: Sequence[Checkpoint], predictions: Sequence[Prediction], measure: str = ATTENTION, part: str = WHOLE
) -> Heatmap:
    weights = _weights(predictors, predictions, measure, part)
    rows = [HeatmapRow(name, values) for name, values in zip(short_names(predictors), weights, strict=True)]
    first, *others = rows
    differences = [
        HeatmapRow(
            f"change in {row.name}",
            changes(first.values, row.values),
            changes_within_spread(predictions[0], prediction) if measure == ATTENTION else (),
        )
        for row, prediction in zip(others, predictions[1:], strict=True)
    ]
    return Heatmap(max((each.tokens for each in predictions), key=len), rows, differences, measure not in IN_LOGITS)


def closeness_rows(predictor: Checkpoint, tokens: Sequence[str]) -> list[HeatmapRow]:
    """For the few classes of a model's codebook that these tokens are closest to."""
    features = predictor.features
    if not features.has_codebook:
        return []
    lexicon, ids = features.table([tokens])
    closeness = lexicon[ids][:, features.codebook_columns] / features.size_of(features.lexicons[-1])
    strength = np.abs(closeness).max(axis=0, initial=0)
    shown = [at for at in np.argsort(-strength, kind="stable")[:_CLASSES_SHOWN] if strength[at]]
    return [HeatmapRow(f"close to {predictor.labels[at]}", closeness[:, at].tolist()) for at in shown]


def _weights(
    predictors: Sequence[Checkpoint], predictions: Sequence[Prediction], measure: str, part: str
) -> list[Sequence[float]]:
    """Every model is explained for the first one's answer, so that they can be compared."""
    if measure == ATTENTION:
        return [each.attention for each in predictions]
    text = predictions[0].text
    label = predictions[0].focus
    return [Measured(each, each.reading.tokenizer(text), label).weights(measure, part) for each in predictors]
