"""Fitting a classifier in memory. Nothing here scores a test set or writes a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from condattn.classify.conditioning import OwnConditioning, with_conditioning
from condattn.classify.config import Recipe
from condattn.classify.data import features_of, learner_for, load_lexicons
from condattn.classify.ensemble import Ensemble, Model, joined
from condattn.classify.guidance import counts_of, expected_direct_share, guide
from condattn.classify.model import Classifier
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import LEAST_THRESHOLD, Calibration, Objective
from condattn.classify.outputs import outputs_of
from condattn.classify.parameters import new_model
from condattn.classify.predictor import Predictor
from condattn.classify.scores import Scores, scores_of
from condattn.classify.suitability import unsuited_embedder, unsuited_lexicons, with_language
from condattn.classify.training import ClassifierTraining
from condattn.classify.variants import GUIDED
from condattn.core.errors import UserError
from condattn.core.hardware import Hardware, choose_hardware, reproducible
from condattn.core.mentions import mention
from condattn.core.progress import EpochReport, Watcher
from condattn.core.wording import listed
from condattn.data.records import Split
from condattn.data.splitting import hold_out
from condattn.data.targets import Cell, Classes, Target
from condattn.nn.weights import round_as_saved
from condattn.text.embedders import open_embedder
from condattn.text.encoding import Encoded, Labelled, encode
from condattn.text.tuning import Tunable

_VALIDATION_SHARE = 0.1
_EXPECTED_MULTIPLE = 0.75  # of a network's logits: one that has learned its rows is too sure of itself


@dataclass(frozen=True, repr=False)
class Fitted(Predictor):
    """A predictor with how it came about."""

    recipe: Recipe  # settled
    hardware: Hardware
    curves: list[EpochReport]
    training_rows: int
    held_out: Scores
    held_out_rows: int
    words: list[str]  # those of its rows


def fit(
    texts: Sequence[str],
    labels: Sequence[Cell],
    recipe: Recipe | None = None,
    watcher: Watcher | None = None,
    conditioning: OwnConditioning = None,
    target: Target | None = None,
) -> Fitted:
    """Without a target, the labels are classes. A tenth of the rows chooses the epoch, and calibrates."""
    recipe = with_conditioning(recipe or Recipe(), conditioning)
    watcher = watcher or Watcher()
    if target is None:
        labels = list(map(str, labels))
        target = Classes.of(labels)

    # Hold some rows out.
    train_rows, validation_rows = _split(texts, labels, target)
    recipe = with_language(recipe, texts, []).settled(len(train_rows))

    # Open the vectors and the lexicons.
    hardware = choose_hardware(recipe.device, recipe.precision)
    embedder = open_embedder(recipe.encoder, recipe.vectors, hardware.device, partial(watcher.stage, "Loading"))
    learner = learner_for(recipe, embedder)
    lexicons = load_lexicons(recipe, []) if recipe.uses_lexicons else []
    features = features_of(lexicons, recipe)
    warnings = unsuited_lexicons(lexicons, features.tokenizer.language) + unsuited_embedder(embedder, texts, recipe)
    for warning in warnings:
        watcher.warn(warning)

    # Give each token its vector and its lexicon row.
    def encoded(rows: Split) -> Labelled:
        if learner:
            tokens: Encoded = Tunable.of(rows.texts, recipe.reading, learner).with_features(features)
        else:
            tokens = encode(list(map(recipe.reading.tokens, rows.texts)), embedder, features)
        return Labelled(tokens, np.array(rows.labels))

    train = encoded(train_rows)
    validation = encoded(validation_rows)

    # Train.
    model, curves = fit_encoded(train, validation, target, target.METRIC, recipe, hardware, watcher, conditioning)

    # Score the weights as a checkpoint would hold them.
    if learner:
        learner.eval().encoder.round_as_saved()
    model = round_as_saved(model).requires_grad_(False)
    predicted = model.answers(target, outputs_of(model, validation.texts).logits).labels

    return Fitted(
        model=model,
        embedder=learner.encoder if learner else embedder,
        features=features,
        reading=recipe.reading,
        target=target,
        recipe=recipe,
        hardware=hardware,
        curves=curves,
        training_rows=len(train_rows),
        held_out=scores_of(target, validation.labels, predicted),
        held_out_rows=len(validation_rows),
        words=sorted({*train.texts.corpus.words, *validation.texts.corpus.words}),
    )


def _split(texts: Sequence[str], labels: Sequence[Cell], target: Target) -> tuple[Split, Split]:
    if len(texts) != len(labels) or not target.varies:
        raise UserError(
            f"Give a label for each text, of two classes or more: not {len(texts):,} texts and "
            f"{listed(map(str, labels))}."
        )
    train, validation = hold_out(Split(tuple(texts), tuple(map(target.label, labels))), _VALIDATION_SHARE, target)
    if not validation:
        raise UserError("No class has two different texts, so none can be held out. Give more rows.")
    return train, validation


def fit_encoded(
    train: Labelled,
    validation: Labelled,
    target: Target,
    metric: str,
    recipe: Recipe,
    hardware: Hardware,
    watcher: Watcher,
    conditioning: OwnConditioning = None,
) -> tuple[Model, list[EpochReport]]:
    """The calibrated model, and its first member's reports. The encoder of `Tunable` texts is trained too."""
    if not len(train.texts.corpus.ids):
        raise UserError(f"The training texts hold no words. Check {mention('text-column')}.")
    recipe = recipe.settled(len(train.labels))
    objective = replace(
        objective_of(target, train.labels, metric, recipe.class_weights),
        least_threshold=min(LEAST_THRESHOLD, 1 / len(target.names)),
        fits_temperature=recipe.calibrate,
    )

    watcher.stage("Training", 0)
    first, curves = _fit_member(train, validation, objective, recipe, hardware, watcher, conditioning)
    members = [first]
    for number in range(1, recipe.members):
        watcher.stage(f"Training seed {number + 1} of {recipe.members}", number / recipe.members)
        reseeded = replace(recipe, seed=(recipe.seed + number) % 2**32)
        member, _ = _fit_member(train, validation, objective, reseeded, hardware, Watcher(), conditioning)
        members.append(member)

    model = joined(members).to(hardware.device)
    if isinstance(model, Ensemble):
        logits = outputs_of(model, validation.texts, hardware.device).logits
        model.decide_by(objective.decision(target.values(logits.numpy())))
    return model, curves


def _fit_member(
    train: Labelled,
    validation: Labelled,
    objective: Objective,
    recipe: Recipe,
    hardware: Hardware,
    watcher: Watcher,
    conditioning: OwnConditioning,
) -> tuple[Classifier, list[EpochReport]]:
    with reproducible(recipe.seed, hardware.device, one_thread=not recipe.fine_tune):
        model = new_model(recipe, train.texts, objective, conditioning).to(hardware.device)

        # Calibration blends the network's logits with those of `guided`'s direct path, if there is one.
        direct_logits = []
        multiples = [_EXPECTED_MULTIPLE if recipe.calibrate else 1.0]
        if recipe.variant == GUIDED:
            regression = guide(model, train, objective)
            if regression.weights.any():
                direct_logits = [regression(counts_of(validation.texts))]
                share = expected_direct_share(len(train.labels))
                multiples = [multiples[0] * (1 - share / 2), share]

        def calibration_of(scored: Classifier) -> Calibration:
            logits = outputs_of(scored, validation.texts, hardware.device).logits.numpy()
            return objective.calibrate([logits, *direct_logits], validation.labels, multiples)

        training = ClassifierTraining(
            model=model,
            train=train,
            validation=validation,
            objective=objective,
            calibration_of=calibration_of,
            recipe=recipe,
            hardware=hardware,
            watcher=watcher,
        )
        curves = []
        for report in training.epochs():
            curves.append(report)
            watcher.epoch(report)
        model.adopt(calibration_of(model))
    return model, curves
