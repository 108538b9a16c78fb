"""Training one captioner and scoring it."""

import math
from collections import Counter
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from condattn.caption.captioner import Captioner
from condattn.caption.checkpoint import save_captioner
from condattn.caption.config import CaptionConfig
from condattn.caption.data import PictureSet, load_pictures
from condattn.caption.model import CaptionerShape, Decoder, new_decoder
from condattn.caption.novelty import NoveltyDetector, cosines, mean_pooled
from condattn.caption.regions import RegionEncoder
from condattn.caption.vocabulary import PAD, bleu, numbered, vocabulary_of, words_of
from condattn.core import model_store, paths
from condattn.core.errors import missing_extra
from condattn.core.hardware import choose_hardware, reproducible
from condattn.core.progress import EpochReport, Watcher
from condattn.nn.epochs import Loss, Validation
from condattn.nn.resumable import train_resumably
from condattn.nn.weights import round_as_saved
from condattn.resources.encoders import find_encoder
from condattn.runs.record import ScoredRun
from condattn.runs.verdict import jackknife

_CAPTIONS_PER_STEP = 5  # of one picture
_SAMPLED_PICTURES = 256


class EncodedSplit(NamedTuple):
    """Pictures as a decoder gets them."""

    grids: np.ndarray  # [pictures, side, side, width]
    captions: list[list[str]]


def fit(
    config: CaptionConfig,
    train: EncodedSplit,
    validation: EncodedSplit,
    encoder: RegionEncoder,
    key: object,
    watcher: Watcher,
) -> tuple[Captioner, list[EpochReport]]:
    words = vocabulary_of(caption for each in train.captions for caption in each)
    numbers = {word: at for at, word in enumerate(words)}
    novelty = NoveltyDetector.of(mean_pooled(train.grids), mean_pooled(validation.grids))
    shape = CaptionerShape(
        decoder=config.decoder,
        side=train.grids.shape[1],
        region_size=train.grids.shape[3],
        hidden_size=config.hidden_size,
        words=len(words),
    )
    model = new_decoder(shape, config.dropout)
    sample = torch.from_numpy(train.grids[:_SAMPLED_PICTURES].astype(np.float32)).flatten(0, 2)
    model.centre = sample.mean(dim=0)
    # One spread for all: some of a ResNet's channels are nearly always zero, and their own would blow them up.
    model.spread = sample.var(dim=0, correction=0).mean().sqrt().clamp(min=1e-3).repeat(shape.region_size)

    def loss_of(decoder: Decoder, split: EncodedSplit, rows: np.ndarray) -> Loss:
        targets = _padded([[numbered(caption, numbers) for caption in _some(split.captions[row])] for row in rows])
        targets = targets.to(encoder.device)
        grids = torch.from_numpy(split.grids[rows]).to(encoder.device)
        logits = decoder(decoder.see(grids), targets[:, :, :-1]).logits
        following = targets[:, :, 1:].flatten()
        total = cross_entropy(logits.flatten(0, 2), following, ignore_index=PAD, reduction="sum")
        return Loss(total, int((following != PAD).sum()))

    @torch.no_grad()
    def validate(scored: Decoder) -> Validation:
        captioner = Captioner(scored, encoder, words, novelty)
        given = [each.caption for each in captioner.describe_grids(validation.grids, beam=1)]
        batches = np.array_split(np.arange(len(given)), math.ceil(len(given) / config.batch_size))
        totals, items = zip(*(loss_of(scored, validation, rows) for rows in batches), strict=True)
        return Validation(float(sum(totals) / sum(items)), bleu(given, validation.captions)["bleu_4"])

    lengths = np.array([max(len(words_of(caption)) for caption in each) for each in train.captions])
    step = partial(loss_of, model.to(encoder.device), train)
    curves = train_resumably(model, lengths, step, validate, config, key, watcher)
    return Captioner(round_as_saved(model).requires_grad_(False), encoder, words, novelty), curves


def _some(captions: list[str]) -> list[str]:
    if len(captions) <= _CAPTIONS_PER_STEP:
        return captions
    return [captions[at] for at in torch.randperm(len(captions))[:_CAPTIONS_PER_STEP]]


def _padded(pictures: list[list[list[int]]]) -> torch.Tensor:
    """[pictures, captions, words]"""
    longest = max(len(caption) for each in pictures for caption in each)
    padded = np.full((len(pictures), max(map(len, pictures)), longest), PAD)
    for rows, captions in zip(padded, pictures, strict=True):
        for row, caption in zip(rows, captions, strict=False):
            row[: len(caption)] = caption
    return torch.from_numpy(padded)


def reference_scores(train: EncodedSplit, test: EncodedSplit, encoder_name: str) -> dict[str, dict[str, float]]:
    """Of the nearest picture's captions, the one that is commonest in training counts."""
    spelled = [[" ".join(words_of(caption)) for caption in each] for each in train.captions]
    counts = Counter(caption for each in spelled for caption in each)
    nearest = cosines(mean_pooled(test.grids), mean_pooled(train.grids)).argmax(axis=1)
    borrowed = [max(spelled[row], key=counts.__getitem__) for row in nearest]
    return {
        "the commonest caption": bleu([counts.most_common(1)[0][0]] * len(nearest), test.captions),
        f"the nearest training picture's, by {encoder_name}": bleu(borrowed, test.captions),
    }


def _bleu_of_rows(given: list[str], references: list[list[str]], rows: np.ndarray) -> float:
    return bleu([given[row] for row in rows], [references[row] for row in rows])["bleu_4"]


def encode_split(encoder: RegionEncoder, data: PictureSet, split: str, watcher: Watcher) -> EncodedSplit:
    progress = partial(watcher.stage, f"Encoding the {split} pictures")
    pictures = data.splits[split]
    return EncodedSplit(encoder.of_dataset(data.album, pictures, progress), [each.captions for each in pictures])


def train_and_save(config: CaptionConfig, out: Path | None, watcher: Watcher) -> tuple[Path, ScoredRun]:
    if find_spec("sacrebleu") is None:  # now, and not after the pictures are encoded
        raise missing_extra("Training a captioner", "transformers")
    out = model_store.checked_out(out)
    hardware = choose_hardware(config.device, "fp32")
    with watcher.running(config.model_name, config.seed):
        data = load_pictures(config, watcher)
        files = find_encoder(config.encoder, progress=partial(watcher.stage, "Loading"))
        encoder = RegionEncoder(files.name, files.revision, hardware.device)
        train, validation, test = (encode_split(encoder, data, split, watcher) for split in data.splits)
        with reproducible(config.seed, hardware.device):
            captioner, curves = fit(config, train, validation, encoder, [data.fingerprint, files.revision], watcher)
            watcher.stage("Describing the test pictures")
            given = [each.caption for each in captioner.describe_grids(test.grids, config.beam)]
        scores = bleu(given, test.captions)
        record = replace(
            ScoredRun.of(config, data, bool(config.pictures), captioner.model.parameters(), scores, curves, hardware),
            references=reference_scores(train, test, config.encoder_name),
            jackknife=jackknife(partial(_bleu_of_rows, given, test.captions), len(given)),
        )
        name = paths.slug(f"caption-{data.name}-{config.decoder}")
        return model_store.keep(partial(save_captioner, captioner, record), out, name, watcher), record
