"""Training with early stopping."""

import copy
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from condattn.errors import UserError
from condattn.model.classifier import Classifier, Shape
from condattn.model.encoders import PROJECTION
from condattn.model.variants import GUIDED
from condattn.resources.encoders import OWN_ENCODERS
from condattn.text.encoding import Encoded, Labelled
from condattn.training.class_weights import weights_of_classes
from condattn.training.config import Config
from condattn.training.guidance import Guide
from condattn.training.hardware import AdamW, Hardware, keep_freed_memory
from condattn.training.outputs import outputs_of
from condattn.training.scores import Scores

_LEAST_PATIENCE_EPOCHS = 2
_LENGTH_JITTER = 0.1
_TOKENS_FOR_STANDARDISING = 20_000


@dataclass(frozen=True)
class EpochReport:
    epoch: int  # from 1
    train_loss: float
    validation_loss: float
    validation_score: float  # the dataset's metric
    seconds: float
    best_epoch: int
    last_epoch: int  # where training ends unless a better epoch comes


def new_model(config: Config, train: Encoded, classes: int) -> Classifier:
    sizes = (train.vectors.shape[1], train.lexicon.shape[1], config.hidden_size, classes)
    encoder = config.encoder if config.encoder in OWN_ENCODERS else PROJECTION
    shape = Shape(config.variant, encoder, *sizes, config.normalise_vectors)
    model = Classifier(shape, config.noise, config.embedding_dropout, config.dropout, config.word_dropout)
    if encoder == PROJECTION:
        sample = torch.tensor(train.vectors[:: len(train.vectors) // _TOKENS_FOR_STANDARDISING + 1]).float()
        model.centre, model.spread = sample.mean(dim=0), sample.std(dim=0, correction=0).clamp(min=1e-3)
    return model


def fit(
    model: Classifier, train: Labelled, validation: Labelled, metric: str, config: Config, hardware: Hardware
) -> Iterator[EpochReport]:
    """Once exhausted, `model` holds the best epoch's weights."""
    device, classes = hardware.device, model.shape.classes
    keep_freed_memory()
    model.to(device)
    weights = torch.from_numpy(weights_of_classes(train.labels, classes, metric, config.class_weights)).float()
    guide = Guide(model, train, validation, weights.numpy()) if config.variant == GUIDED else None
    optimizer, scored = _optimizer(model, config), copy.deepcopy(model) if config.average_weights else model
    loss_of = nn.CrossEntropyLoss(weights.to(device), reduction="sum")
    random, lengths = np.random.default_rng(config.seed), train.texts.corpus.lengths
    steps = math.ceil(len(lengths) / config.batch_size)
    patience = max(math.ceil(config.patience_steps / steps), _LEAST_PATIENCE_EPOCHS)
    best, best_epoch, best_weights = (-math.inf, -math.inf), 0, model.state_dict()

    for epoch in range(1, config.epochs + 1):
        started, total = time.perf_counter(), torch.zeros((), device=device)
        model.train()
        for step, rows in enumerate(training_batches(lengths, config.batch_size, random), (epoch - 1) * steps):
            with torch.autocast(device, torch.bfloat16, enabled=hardware.precision == "bf16"):
                logits, _ = model(*train.texts.batch(rows, device))
            loss = loss_of(logits.float(), torch.from_numpy(train.labels[rows]).to(device))
            optimizer.zero_grad()
            (loss / len(rows)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), config.clip_norm)
            optimizer.step()
            if config.average_weights:
                _average(scored, model, step)
            total += loss.detach()

        logits = guide.blended(scored) if guide else outputs_of(scored, validation.texts, device).logits
        validation_loss = nn.functional.cross_entropy(logits, torch.from_numpy(validation.labels), weights).item()
        if not math.isfinite(validation_loss):
            raise UserError(f"Training diverged in epoch {epoch}. Lower --learning-rate from {config.learning_rate}.")
        score = Scores.of(validation.labels, logits.argmax(dim=1).numpy(), classes)[metric]
        standing = (score if config.stop_on == "metric" else 0, -validation_loss)  # the loss breaks ties
        if standing > best:
            best, best_epoch, best_weights = standing, epoch, copy.deepcopy(scored.state_dict())
        last_epoch = min(best_epoch + patience, config.epochs)
        figures = (total.item() / len(lengths), validation_loss, score, time.perf_counter() - started)
        train_loss, validation_loss, score, seconds = (round(figure, 4) for figure in figures)
        yield EpochReport(epoch, train_loss, validation_loss, score, seconds, best_epoch, last_epoch)
        if epoch == last_epoch:
            break
    model.load_state_dict(best_weights)


def _optimizer(model: Classifier, config: Config) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        # The gate's weights see a gradient only on lexicon words, and through a sigmoid.
        groups[config.gate_rate if name.startswith("attention.gate") else 1, parameter.dim() > 1].append(parameter)
    settings = []
    for (multiple, is_matrix), parameters in groups.items():
        decay = config.weight_decay / multiple if is_matrix else 0  # AdamW multiplies it by the rate
        settings.append({"params": parameters, "lr": multiple * config.learning_rate, "weight_decay": decay})
    return AdamW(settings, fused=True)


@torch.no_grad()
def _average(mean: Classifier, model: Classifier, step: int) -> None:
    """Mostly over the last third of the steps so far. A score that moves smoothly has fewer lucky epochs."""
    for kept, latest in zip(mean.parameters(), model.parameters(), strict=True):
        kept.lerp_(latest, 4 / (step + 4))


def training_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Texts of like length go together. The jitter gives each epoch other neighbours."""
    order = np.argsort((lengths + 1) * random.uniform(1 - _LENGTH_JITTER, 1 + _LENGTH_JITTER, len(lengths)))
    batches = np.array_split(order, math.ceil(len(order) / size))
    return [batches[index] for index in random.permutation(len(batches))]
