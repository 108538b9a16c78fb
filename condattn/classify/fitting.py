"""Fitting a classifier in memory. Nothing here scores a test set or writes a file."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import nn

from condattn.classify.class_weights import weights_of_classes
from condattn.classify.config import Recipe
from condattn.classify.data import features_of, load_lexicons
from condattn.classify.guidance import Guide
from condattn.classify.model import Classifier, Shape
from condattn.classify.outputs import outputs_of
from condattn.classify.predictor import Predictor
from condattn.classify.scores import Scores
from condattn.classify.variants import DEFAULT_VARIANT, GUIDED
from condattn.core.errors import UserError
from condattn.core.hardware import Hardware, choose_hardware, reproducible
from condattn.core.progress import EpochReport, Watcher
from condattn.core.wording import listed
from condattn.nn.encoders import PROJECTION
from condattn.nn.epochs import AdamW, Loss, Schedule, Validation, train_epochs, training_batches
from condattn.resources.class_names import in_order
from condattn.resources.records import Split
from condattn.resources.splitting import hold_out
from condattn.text.embedders import open_embedder
from condattn.text.encoding import Encoded, Labelled, encode

_LEAST_PATIENCE_EPOCHS = 2
_TOKENS_FOR_STANDARDISING = 20_000
_VALIDATION_SHARE = 0.1
OwnConditioning = Callable[[int, int], nn.Module] | None  # from the sizes of a state and of a lexicon row


def fit(
    texts: Sequence[str],
    labels: Sequence[object],
    recipe: Recipe | None = None,
    watcher: Watcher | None = None,
    conditioning: OwnConditioning = None,
) -> Predictor:
    """A tenth of the rows is held out to choose the epoch, by macro-F1."""
    recipe, watcher, names = recipe or Recipe(), watcher or Watcher(), list(map(str, labels))
    if conditioning and not recipe.uses_lexicons:
        raise UserError("The baseline reads no lexicon, so it has nothing to condition on. Choose another variant.")
    if conditioning and recipe.variant == GUIDED:  # whose prior and direct path would drown the module
        recipe = replace(recipe, variant=DEFAULT_VARIANT)
    classes = list(in_order(set(names)))
    if len(texts) != len(names) or len(classes) < 2:
        raise UserError(
            f"Give a label for each text, of two classes or more: not {len(texts):,} texts and {listed(names)}."
        )
    parts = hold_out(Split(tuple(texts), tuple(map(classes.index, names))), _VALIDATION_SHARE)
    if not parts[1]:
        raise UserError("No class has two different texts, so none can be held out. Give more rows.")
    hardware = choose_hardware(recipe.device, recipe.precision)
    embedder = open_embedder(recipe.encoder, recipe.vectors, hardware.device, partial(watcher.stage, "Loading"))
    features = features_of(load_lexicons(recipe, []) if recipe.uses_lexicons else [], recipe)
    train, validation = (
        Labelled(encode(list(map(recipe.reading.tokens, part.texts)), embedder, features), np.array(part.labels))
        for part in parts
    )
    model, _ = fit_encoded(train, validation, len(classes), "macro_f1", recipe, hardware, watcher, conditioning)
    return Predictor(model.cpu().eval().requires_grad_(False), embedder, features, recipe.reading, classes)


def fit_encoded(
    train: Labelled,
    validation: Labelled,
    classes: int,
    metric: str,
    recipe: Recipe,
    hardware: Hardware,
    watcher: Watcher,
    conditioning: OwnConditioning = None,
) -> tuple[Classifier, list[EpochReport]]:
    """The model of the best epoch, and every epoch's report."""
    if not len(train.texts.corpus.ids):
        raise UserError("The training texts hold no words. Check --text-column.")
    curves = []
    with reproducible(recipe.seed, hardware.device):
        watcher.stage("Training")
        model = _new_model(recipe, train.texts, classes, conditioning).to(hardware.device)
        for report in _epochs(model, train, validation, metric, recipe, hardware):
            curves.append(report)
            watcher.epoch(report)
    return model, curves


def _new_model(recipe: Recipe, train: Encoded, classes: int, conditioning: OwnConditioning) -> Classifier:
    shape = Shape(
        variant=recipe.variant,
        encoder=PROJECTION if train.contextual else recipe.encoder,
        input_size=train.vectors.shape[1],
        feature_size=train.lexicon.shape[1],
        hidden_size=recipe.hidden_size,
        classes=classes,
        normalise_vectors=recipe.normalise_vectors,
    )
    own = conditioning(shape.hidden_size, shape.feature_size) if conditioning else None
    model = Classifier(shape, recipe.noise, recipe.embedding_dropout, recipe.dropout, recipe.word_dropout, own)
    if train.contextual:
        sample = torch.tensor(train.vectors[:: len(train.vectors) // _TOKENS_FOR_STANDARDISING + 1]).float()
        model.centre, model.spread = sample.mean(dim=0), sample.std(dim=0, correction=0).clamp(min=1e-3)
    return model


def _epochs(
    model: Classifier, train: Labelled, validation: Labelled, metric: str, recipe: Recipe, hardware: Hardware
) -> Iterator[EpochReport]:
    device, classes, lengths = hardware.device, model.shape.classes, train.texts.corpus.lengths
    weights = torch.from_numpy(weights_of_classes(train.labels, classes, metric, recipe.class_weights)).float()
    guide = Guide(model, train, validation, weights.numpy()) if recipe.variant == GUIDED else None
    loss_of, random = nn.CrossEntropyLoss(weights.to(device), reduction="sum"), np.random.default_rng(recipe.seed)

    def losses() -> Iterator[Loss]:
        for rows in training_batches(lengths, recipe.batch_size, random):
            with torch.autocast(device, torch.bfloat16, enabled=hardware.precision == "bf16"):
                logits, _ = model.packed(*train.texts.batch(rows, device))
            yield Loss(loss_of(logits.float(), torch.from_numpy(train.labels[rows]).to(device)), len(rows))

    def validate(scored: Classifier) -> Validation:
        logits = guide.blended(scored) if guide else outputs_of(scored, validation.texts, device).logits
        loss = nn.functional.cross_entropy(logits, torch.from_numpy(validation.labels), weights).item()
        return Validation(loss, Scores.of(validation.labels, logits.argmax(dim=1).numpy(), classes)[metric])

    steps = math.ceil(len(lengths) / recipe.batch_size)
    patience = max(math.ceil(recipe.patience_steps / steps), _LEAST_PATIENCE_EPOCHS)
    schedule = Schedule(recipe.epochs, patience, recipe.clip_norm, recipe.average_weights, recipe.stop_on)
    return train_epochs(model, _optimizer(model, recipe), losses, validate, schedule)


def _optimizer(model: Classifier, recipe: Recipe) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        # The gate's weights see a gradient only on lexicon words, and through a sigmoid.
        groups[recipe.gate_rate if name.startswith("attention.gate") else 1, parameter.dim() > 1].append(parameter)
    settings = []
    for (multiple, is_matrix), parameters in groups.items():
        decay = recipe.weight_decay / multiple if is_matrix else 0  # AdamW multiplies it by the rate
        settings.append({"params": parameters, "lr": multiple * recipe.learning_rate, "weight_decay": decay})
    return AdamW(settings, fused=True)
