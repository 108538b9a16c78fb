"""Fitting a classifier in memory. Nothing here scores a test set, reads a table or writes a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from condattn.classify.belief import with_every_class
from condattn.classify.codebooks import (
    NO_ROWS,
    classes_alone,
    needs_validation,
    unlabelled_sample,
    widened,
    with_codebook,
)
from condattn.classify.conditioning import OwnConditioning, with_conditioning
from condattn.classify.config import Recipe
from condattn.classify.data import features_of, learner_for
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
from condattn.classify.teaching import (
    Belief,
    believe,
    decision_without_rows,
    expected_belief_share,
    fit_belief,
    taught_rows,
    with_taught_rows,
)
from condattn.classify.training import ClassifierTraining
from condattn.classify.variants import GUIDED
from condattn.core.errors import UserError
from condattn.core.hardware import Hardware, choose_hardware, reproducible
from condattn.core.mentions import mention
from condattn.core.progress import EpochReport, Watcher
from condattn.core.wording import listed
from condattn.data.knowledge import Knowledge
from condattn.data.records import Split
from condattn.data.splitting import hold_out
from condattn.data.targets import Cell, Classes, Target
from condattn.nn.weights import round_as_saved
from condattn.text.embedders import open_embedder
from condattn.text.encoding import Encoded, Labelled, encode
from condattn.text.features import Features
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
    held_out: Scores | None  # None if a codebook let it learn from all of its few rows
    held_out_rows: int
    words: list[str]  # those of its rows


def fit(
    texts: Sequence[str],
    labels: Sequence[Cell],
    knowledge: Knowledge,
    recipe: Recipe | None = None,
    watcher: Watcher | None = None,
    conditioning: OwnConditioning = None,
    target: Target | None = None,
    unlabelled: Sequence[str] = (),
) -> Fitted:
    """Without a target, the labels are classes. A tenth of the rows chooses the epoch, and calibrates.

    With a codebook there may be few labelled texts or none, and then none is held out.
    """
    recipe = with_conditioning(recipe or Recipe(), conditioning)
    watcher = watcher or Watcher()
    if target is None:
        labels = list(map(str, labels))
        target = Classes.of(labels)
    codebook = knowledge.codebook
    target = (
        replace(target, names=classes_alone(codebook)) if codebook and not target.names else widened(target, codebook)
    )
    if len(texts) != len(labels) or not target.varies:
        raise UserError(
            f"Give a label for each text, of two classes or more: not {len(texts):,} texts and "
            f"{listed(map(str, labels))}."
        )
    every_text = [*texts, *unlabelled]
    recipe = with_language(recipe, every_text, [])

    # Open the vectors, and match the lexicons and the codebook to tokens.
    hardware = choose_hardware(recipe.device, recipe.precision)
    embedder = open_embedder(recipe.encoder, recipe.vectors, hardware.device, partial(watcher.stage, "Loading"))
    learner = learner_for(recipe, embedder)
    lexicons = knowledge.lexicons if recipe.uses_lexicons else ()
    features = with_codebook(features_of(lexicons, recipe), recipe, codebook, target, [])
    if unlabelled and (recipe.fine_tune or not features.has_codebook):
        raise UserError("Unlabelled texts teach only a model that has a codebook, and that is not fine-tuned.")
    warnings = unsuited_lexicons(lexicons, features.tokenizer.language) + unsuited_embedder(
        embedder, every_text, recipe
    )
    for warning in warnings:
        watcher.warn(warning)

    # Hold some rows out.
    rows = Split(tuple(texts), tuple(map(target.label, labels)))
    train_rows, validation_rows = _split(rows, target) if needs_validation(features, len(rows)) else (rows, NO_ROWS)
    unlabelled = unlabelled_sample(unlabelled, texts) if unlabelled else ()
    taught = taught_rows(len(train_rows), len(unlabelled))
    recipe = recipe.settled(len(train_rows) + taught, validated=bool(validation_rows))

    # Give each token its vector and its lexicon row.
    def encoded(rows: Split) -> Labelled:
        if learner:
            tokens: Encoded = Tunable.of(rows.texts, recipe.reading, learner).with_features(features)
        else:
            tokens = encode(list(map(recipe.reading.tokens, rows.texts)), embedder, features)
        return Labelled(tokens, np.array(rows.labels))

    train = encoded(train_rows)
    validation = encoded(validation_rows)
    others = encoded(Split(unlabelled, ())).texts if unlabelled else None

    # Train.
    model, curves = fit_encoded(
        train, validation, target, target.METRIC, recipe, hardware, watcher, conditioning, features, others
    )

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
        held_out=scores_of(target, validation.labels, predicted) if validation_rows else None,
        held_out_rows=len(validation_rows),
        words=sorted(
            {*train.texts.corpus.words, *validation.texts.corpus.words, *(others.corpus.words if others else ())}
        ),
    )


def _split(rows: Split, target: Target) -> tuple[Split, Split]:
    train, validation = hold_out(rows, _VALIDATION_SHARE, target)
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
    features: Features | None = None,
    unlabelled: Encoded | None = None,
) -> tuple[Model, list[EpochReport]]:
    """The calibrated model, and its first member's reports. The encoder of `Tunable` texts is trained too.

    `features` are those of the texts, and say where a codebook is. `validation` may have no rows.
    """
    if not len(train.texts.corpus.ids) and not (unlabelled and len(unlabelled.corpus.ids)):
        raise UserError(f"The training texts hold no words. Check {mention('text-column')}.")
    has_codebook = features is not None and features.has_codebook
    labelled = len(train.labels)

    def objective_for(labels: np.ndarray) -> Objective:
        objective = replace(
            objective_of(target, labels, metric, recipe.class_weights),
            least_threshold=min(LEAST_THRESHOLD, 1 / len(target.names)),
            fits_temperature=recipe.calibrate and len(validation.labels) > 0,
        )
        return with_every_class(objective) if has_codebook else objective

    belief = None
    if features and has_codebook and (unlabelled or recipe.variant == GUIDED):
        watcher.stage("Reading the texts by the codebook")
        of_labelled = objective_for(train.labels)
        belief = fit_belief(train, unlabelled, features, of_labelled)
        if unlabelled:
            train = with_taught_rows(train, unlabelled, belief, of_labelled)

    recipe = recipe.settled(len(train.labels), validated=len(validation.labels) > 0)
    fitting = _Fitting(
        train=train,
        validation=validation,
        objective=objective_for(train.labels),
        hardware=hardware,
        conditioning=conditioning,
        belief=belief if recipe.variant == GUIDED else None,
        labelled=labelled,
    )
    watcher.stage("Training", 0)
    first, curves = fitting.member(recipe, watcher)
    members = [first]
    for number in range(1, recipe.members):
        watcher.stage(f"Training seed {number + 1} of {recipe.members}", number / recipe.members)
        member, _ = fitting.member(replace(recipe, seed=(recipe.seed + number) % 2**32), Watcher())
        members.append(member)

    model = joined(members).to(hardware.device)
    if not len(validation.labels):
        values = target.values(outputs_of(model, train.texts, hardware.device).logits.numpy())
        model.decide_by(decision_without_rows(fitting.objective, values))
    elif isinstance(model, Ensemble):
        values = target.values(outputs_of(model, validation.texts, hardware.device).logits.numpy())
        model.decide_by(fitting.objective.decision(values))
    return model, curves


@dataclass(frozen=True, kw_only=True)
class _Fitting:
    """What the members of one model share."""

    train: Labelled
    validation: Labelled
    objective: Objective
    hardware: Hardware
    conditioning: OwnConditioning
    belief: Belief | None  # if that is the direct path
    labelled: int  # how many of the training rows have labels of their own

    @property
    def calibrating(self) -> Labelled:
        """With no validation rows, the multiples stay as expected, and the training texts give only the decision."""
        return self.validation if len(self.validation.labels) else self.train

    def member(self, recipe: Recipe, watcher: Watcher) -> tuple[Classifier, list[EpochReport]]:
        device = self.hardware.device
        texts, labels = self.calibrating
        with reproducible(recipe.seed, device, one_thread=not recipe.fine_tune):
            believes = self.belief is not None
            model = new_model(recipe, self.train.texts, self.objective, self.conditioning, believes).to(device)
            direct_logits, multiples = self._direct_path(model, recipe)

            def calibration_of(scored: Classifier) -> Calibration:
                logits = outputs_of(scored, texts, device).logits.numpy()
                return self.objective.calibrate([logits, *direct_logits], labels, multiples)

            training = ClassifierTraining(
                model=model,
                train=self.train,
                validation=self.validation,
                objective=self.objective,
                calibration_of=calibration_of,
                recipe=recipe,
                hardware=self.hardware,
                watcher=watcher,
            )
            curves = []
            for report in training.epochs():
                curves.append(report)
                watcher.epoch(report)
            if isinstance(texts, Tunable):
                texts.learner.eval()  # which validation does, if there is any
            model.adopt(calibration_of(model))
        return model, curves

    def _direct_path(self, model: Classifier, recipe: Recipe) -> tuple[list[np.ndarray], list[float]]:
        """Gives `guided` its own. Its logits if there is one, and the multiples expected of the network and of it."""
        own = _EXPECTED_MULTIPLE if recipe.calibrate else 1.0
        if self.belief:
            offset = believe(model, self.belief, self.objective, self.labelled)
            share = expected_belief_share(self.labelled)
            return [self.belief.logits(self.calibrating.texts) + offset], [own * (1 - share), share]
        if recipe.variant == GUIDED:
            regression = guide(model, self.train, self.objective)
            if regression.weights.any():
                share = expected_direct_share(self.labelled)
                return [regression(counts_of(self.calibrating.texts))], [own * (1 - share / 2), share]
        return [], [own]
