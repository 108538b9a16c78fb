"""Fitting a classifier in memory. Nothing here scores a test set or writes a file."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from condattn.classify.conditioning import OwnConditioning, module_for, with_conditioning
from condattn.classify.config import Recipe, by_rows
from condattn.classify.data import features_of, learner_for, load_lexicons
from condattn.classify.ensemble import Ensemble, Model, joined
from condattn.classify.guidance import counts_of, expected_direct_share, guide
from condattn.classify.model import Classifier, Shape
from condattn.classify.objectives import objective_of
from condattn.classify.objectives.base import LEAST_THRESHOLD, Calibration, Objective
from condattn.classify.outputs import outputs_of, read_rows
from condattn.classify.predictor import Predictor
from condattn.classify.scores import Scores, scores_of
from condattn.classify.suitability import unsuited_embedder, unsuited_lexicons, with_language
from condattn.classify.variants import BASELINE, GUIDED
from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.hardware import Hardware, choose_hardware, reproducible, reseed
from condattn.core.mentions import mention
from condattn.core.progress import EpochReport, Watcher
from condattn.core.storage import fingerprint
from condattn.core.wording import listed
from condattn.data.records import Split
from condattn.data.splitting import hold_out
from condattn.data.targets import Cell, Classes, Target
from condattn.nn.adamw import AdamW, Group
from condattn.nn.encoders import PROJECTION
from condattn.nn.epochs import Loss, Schedule, Validation, train_epochs, training_batches, warming_then_falling
from condattn.nn.weights import round_as_saved
from condattn.text.embedders import open_embedder
from condattn.text.encoding import Encoded, Labelled, encode
from condattn.text.tuning import Tunable

_LEAST_PATIENCE_EPOCHS = 2
_HEAD_RATE = 0.2  # of the usual one, over an encoder that is learning too
_VALIDATION_SHARE = 0.1
_EXPECTED_MULTIPLE = 0.75  # of a network's logits: one that has learned its rows is too sure of itself
# For few rows, and for many. With many, a network that gets its lexicon values at full size learns its rows by them,
# and stops before it has learned the vectors. With few, attention has few steps in which to learn.
_INPUT_GAIN, _ATTENTION_RATE = (0.4, 0.05), (3, 1)
_STARTING_AT_ZERO = ("attention.score.weight", "attention.gate.weight")  # so attention starts even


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
    recipe, watcher = with_conditioning(recipe or Recipe(), conditioning), watcher or Watcher()
    if target is None:
        target = Classes.of(labels := list(map(str, labels)))
    if len(texts) != len(labels) or not target.varies:
        raise UserError(
            f"Give a label for each text, of two classes or more: not {len(texts):,} texts and "
            f"{listed(map(str, labels))}."
        )
    parts = hold_out(Split(tuple(texts), tuple(map(target.label, labels))), _VALIDATION_SHARE, target)
    if not parts[1]:
        raise UserError("No class has two different texts, so none can be held out. Give more rows.")
    hardware = choose_hardware(recipe.device, recipe.precision)
    embedder = open_embedder(recipe.encoder, recipe.vectors, hardware.device, partial(watcher.stage, "Loading"))
    recipe = with_language(recipe, texts, [])
    features = features_of(lexicons := load_lexicons(recipe, []) if recipe.uses_lexicons else [], recipe)
    for warning in unsuited_lexicons(lexicons, features.tokenizer.language) + unsuited_embedder(
        embedder, texts, recipe
    ):
        watcher.warn(warning)
    learner, reading = learner_for(recipe, embedder), recipe.reading

    def encoded(texts: Sequence[str]) -> Encoded:
        if learner:
            return Tunable.of(texts, reading, learner).with_features(features)
        return encode(list(map(reading.tokens, texts)), embedder, features)

    train, validation = (Labelled(encoded(part.texts), np.array(part.labels)) for part in parts)
    recipe = recipe.settled(len(train.labels))
    model, curves = fit_encoded(train, validation, target, target.METRIC, recipe, hardware, watcher, conditioning)
    if learner:
        learner.eval().encoder.round_as_saved()
    model = round_as_saved(model).requires_grad_(False)
    predicted = model.answers(target, outputs_of(model, validation.texts).logits).labels
    held_out = scores_of(target, validation.labels, predicted), len(predicted)
    words = sorted({*train.texts.corpus.words, *validation.texts.corpus.words})
    reader, origin = learner.encoder if learner else embedder, (recipe, hardware, curves, len(train.labels))
    return Fitted(model, reader, features, reading, target, *origin, *held_out, words)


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
    recipe, fitted = recipe.settled(len(train.labels)), []
    objective = objective_of(target, train.labels, metric, recipe.class_weights)
    objective = replace(objective, least_threshold=min(LEAST_THRESHOLD, 1 / len(target.names)))
    for member in range(recipe.members):
        watcher.stage(
            f"Training seed {member + 1} of {recipe.members}" if member else "Training", member / recipe.members
        )
        own = replace(recipe, seed=(recipe.seed + member) % 2**32)
        fitted.append(
            _fit_one(train, validation, objective, own, hardware, Watcher() if member else watcher, conditioning)
        )
    model = joined([member for member, _ in fitted]).to(hardware.device)
    if isinstance(model, Ensemble):
        logits = outputs_of(model, validation.texts, hardware.device).logits
        model.decide_by(objective.decision(target.values(logits.numpy())))
    return model, fitted[0][1]


def _fit_one(
    train: Labelled,
    validation: Labelled,
    objective: Objective,
    recipe: Recipe,
    hardware: Hardware,
    watcher: Watcher,
    conditioning: OwnConditioning,
) -> tuple[Classifier, list[EpochReport]]:
    curves = []
    with reproducible(recipe.seed, hardware.device, one_thread=not recipe.fine_tune):
        model = _new_model(recipe, train.texts, objective, conditioning).to(hardware.device)
        direct, expected = [], [_EXPECTED_MULTIPLE]
        if recipe.variant == GUIDED and (regression := guide(model, train, objective)).weights.any():
            share = expected_direct_share(len(train.labels))
            direct, expected = [regression(counts_of(validation.texts))], [_EXPECTED_MULTIPLE * (1 - share / 2), share]

        def calibrated(scored: Classifier) -> Calibration:
            logits = outputs_of(scored, validation.texts, hardware.device).logits.numpy()
            return objective.calibrate([logits, *direct], validation.labels, expected)

        for report in _epochs(model, train, validation, objective, calibrated, recipe, hardware, watcher):
            curves.append(report)
            watcher.epoch(report)
        model.adopt(calibrated(model))
    return model, curves


@torch.no_grad()
def _new_model(recipe: Recipe, train: Encoded, objective: Objective, conditioning: OwnConditioning) -> Classifier:
    """Every variant starts from its seed's baseline, deaf to the lexicons, and meets the same batches and dropout."""
    shape = Shape(
        variant=recipe.variant,
        encoder=PROJECTION if train.contextual else recipe.encoder,
        input_size=train.vectors.shape[1],
        feature_size=train.lexicon.shape[1],
        hidden_size=recipe.hidden_size or 0,
        classes=len(objective.target.names),
        normalise_vectors=recipe.normalise_vectors,
        input_gain=by_rows(len(train.corpus.lengths), *_INPUT_GAIN),
        task=objective.target.TASK,
    )
    plain = dict(Classifier(replace(shape, variant=BASELINE, feature_size=0)).named_parameters())
    with torch.random.fork_rng([]):
        own = module_for(recipe, conditioning, shape.hidden_size, shape.feature_size)
        of_vectors, of_words = recipe.embedding_dropout or 0, recipe.word_dropout or 0
        model = Classifier(shape, recipe.noise, of_vectors, recipe.dropout, of_words, own)
    for name, parameter in model.named_parameters():
        if name in _STARTING_AT_ZERO:
            parameter.zero_()
        elif name in plain:
            parameter.zero_()[..., : plain[name].shape[-1]] = plain[name]
    if objective.first_bias is not None:
        model.output.bias.copy_(torch.from_numpy(objective.first_bias))
    if train.contextual:
        sample = train.sample()
        model.centre, model.spread = sample.mean(dim=0), sample.std(dim=0, correction=0).clamp(min=1e-3)
    return model


def _epochs(
    model: Classifier,
    train: Labelled,
    validation: Labelled,
    objective: Objective,
    calibrated: Callable[[Classifier], Calibration],
    recipe: Recipe,
    hardware: Hardware,
    watcher: Watcher,
) -> Iterator[EpochReport]:
    device, lengths, loss_of = hardware.device, train.texts.corpus.lengths, objective.loss(hardware.device)
    learner = train.texts.learner if isinstance(train.texts, Tunable) else None
    steps = math.ceil(len(lengths) / recipe.batch_size)

    def losses(epoch: int) -> Iterator[Loss]:
        draws = np.random.default_rng([recipe.seed, epoch])  # so that a run can be resumed
        if learner:
            reseed(int(draws.integers(2**62)), device)
        kept = draws.random(len(train.texts.lexicon_ids)) >= recipe.lexicon_dropout
        texts = replace(train.texts, lexicon_ids=train.texts.lexicon_ids * kept)  # row 0 is all zeros
        for step, rows in enumerate(training_batches(lengths, recipe.batch_size, draws)):
            if learner:  # whose epochs take minutes
                watcher.stage(f"Fine-tuning, epoch {epoch}", step / steps)
            with torch.autocast(device, torch.bfloat16, enabled=hardware.precision == "bf16"):
                logits = read_rows(model, texts, rows, device).logits
            yield Loss(loss_of(logits.float(), train.labels[rows]), len(rows))

    def validate(scored: Classifier) -> Validation:
        found = calibrated(scored)
        return Validation(found.loss, scores_of(objective.target, validation.labels, found.predicted)[objective.metric])

    if learner is None:
        least = math.ceil(recipe.patience_steps / steps)  # on few validation rows, an early epoch is often just lucky
        patience = max(least, _LEAST_PATIENCE_EPOCHS)
        schedule = Schedule(
            recipe.epochs or 1, patience, recipe.clip_norm, recipe.average_weights, recipe.stop_on, least_epochs=least
        )
        return train_epochs(model, AdamW(_groups(model, recipe, len(lengths))), losses, validate, schedule)

    def validate_both(both: nn.Module) -> Validation:
        both.eval()
        return validate(model)

    groups = [Group(own, _HEAD_RATE * rate, decay) for own, rate, decay in _groups(model, recipe, len(lengths))]
    groups.append(Group(list(learner.encoder.weights.values()), recipe.encoder_rate or 0, 0.01))
    epochs = min(recipe.tuning_epochs or 1, recipe.epochs or 1)
    # Rates that fall to nothing settle the weights, as their running mean does otherwise.
    rate, kept = warming_then_falling(epochs * steps, recipe.warm_up or 0), _place(model, train, validation, recipe)
    schedule = Schedule(epochs, epochs, recipe.clip_norm, False, recipe.stop_on, rate, kept)
    return train_epochs(nn.ModuleList([model, learner]), AdamW(groups), losses, validate_both, schedule)


def _place(model: Classifier, train: Labelled, validation: Labelled, recipe: Recipe) -> Path:
    """Where an interrupted run waits. The same rows and settings find it again."""
    digest = hashlib.sha256(repr((model, recipe)).encode())
    for texts, labels in (train, validation):
        assert isinstance(texts, Tunable)
        digest.update(fingerprint([texts.learner.encoder.fingerprint, texts.texts, labels.tolist()]).encode())
        digest.update(texts.lexicon.tobytes() + texts.lexicon_ids.tobytes())
    return paths.cache("tuning") / f"{digest.hexdigest()[:16]}.safetensors"


def _groups(model: Classifier, recipe: Recipe, rows: int) -> list[Group]:
    # The gate's weights see a gradient only on lexicon words, and through a sigmoid.
    rates = {
        "attention.gate": recipe.gate_rate,
        "attention.prior": 1,
        "attention": by_rows(rows, *_ATTENTION_RATE),
        "": 1,
    }
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        multiple = next(rate for start, rate in rates.items() if name.startswith(start))
        groups[multiple, parameter.dim() > 1].append(parameter)
    settings = []
    for (multiple, is_matrix), parameters in groups.items():
        decay = recipe.weight_decay / multiple if is_matrix else 0  # AdamW multiplies it by the rate
        settings.append(Group(parameters, multiple * (recipe.learning_rate or 0), decay))
    return settings
