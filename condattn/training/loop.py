"""Training with early stopping."""

import copy
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from condattn.errors import UserError
from condattn.model.classifier import Classifier, Shape
from condattn.resources.encoders import LSTM
from condattn.text.encoding import Encoded, scoring_batches
from condattn.training.config import Config
from condattn.training.hardware import Hardware, keep_freed_memory
from condattn.training.scores import Scores

_LEAST_PATIENCE_EPOCHS = 2
_LENGTH_JITTER = 0.1
_TOKENS_FOR_STANDARDISING = 20_000


class Labelled(NamedTuple):
    texts: Encoded
    labels: np.ndarray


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
    shape = Shape(config.variant, config.encoder == LSTM, *sizes, config.normalise_vectors)
    model = Classifier(shape, config.noise, config.embedding_dropout, config.dropout)
    if not shape.recurrent:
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
    optimizer = torch.optim.Adam(model.parameters(), config.learning_rate, fused=True)
    weights = _class_weights(train.labels, classes, config.class_weights)
    loss_of = nn.CrossEntropyLoss(weights.to(device), reduction="sum")
    random, lengths = np.random.default_rng(config.seed), train.texts.corpus.lengths
    steps = math.ceil(len(lengths) / config.batch_size)
    patience = max(math.ceil(config.patience_steps / steps), _LEAST_PATIENCE_EPOCHS)
    best, best_epoch, best_weights = (-math.inf, -math.inf), 0, model.state_dict()

    for epoch in range(1, config.epochs + 1):
        started, total = time.perf_counter(), torch.zeros((), device=device)
        model.train()
        for rows in training_batches(lengths, config.batch_size, random):
            with torch.autocast(device, torch.bfloat16, enabled=hardware.precision == "bf16"):
                logits, _ = model(*train.texts.batch(rows, device))
            loss = loss_of(logits.float(), torch.from_numpy(train.labels[rows]).to(device))
            optimizer.zero_grad()
            (loss / len(rows)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), config.clip_norm)
            optimizer.step()
            total += loss.detach()

        logits = logits_of(model, validation.texts, device)
        validation_loss = nn.functional.cross_entropy(logits, torch.from_numpy(validation.labels), weights).item()
        if not math.isfinite(validation_loss):
            raise UserError(f"Training diverged in epoch {epoch}. Lower --learning-rate from {config.learning_rate}.")
        score = Scores.of(validation.labels, logits.argmax(dim=1).numpy(), classes)[metric]
        standing = (score if config.stop_on == "metric" else 0, -validation_loss)  # the loss breaks ties
        if standing > best:
            best, best_epoch, best_weights = standing, epoch, copy.deepcopy(model.state_dict())
        last_epoch = min(best_epoch + patience, config.epochs)
        figures = (total.item() / len(lengths), validation_loss, score, time.perf_counter() - started)
        train_loss, validation_loss, score, seconds = (round(figure, 4) for figure in figures)
        yield EpochReport(epoch, train_loss, validation_loss, score, seconds, best_epoch, last_epoch)
        if epoch == last_epoch:
            break
    model.load_state_dict(best_weights)


def training_batches(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Texts of like length go together. The jitter gives each epoch other neighbours."""
    order = np.argsort((lengths + 1) * random.uniform(1 - _LENGTH_JITTER, 1 + _LENGTH_JITTER, len(lengths)))
    batches = np.array_split(order, math.ceil(len(order) / size))
    return [batches[index] for index in random.permutation(len(batches))]


@torch.no_grad()
def logits_of(model: Classifier, texts: Encoded, device: str = "cpu") -> Tensor:
    model.eval()
    lengths = texts.corpus.lengths
    logits = torch.empty(len(lengths), model.shape.classes)
    for rows in scoring_batches(lengths):
        logits[rows] = model(*texts.batch(rows, device))[0].cpu()
    return logits


def _class_weights(labels: np.ndarray, classes: int, balanced: bool) -> Tensor:
    counts = np.maximum(np.bincount(labels, minlength=classes), 1)
    return torch.tensor(len(labels) / (classes * counts) if balanced else np.ones(classes), dtype=torch.float32)
