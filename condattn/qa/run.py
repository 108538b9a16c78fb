"""Training one reader and scoring it."""

from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from condattn.core import model_store, paths
from condattn.core.errors import UserError
from condattn.core.hardware import choose_hardware, reproducible
from condattn.core.progress import EpochReport, Watcher
from condattn.data.records import PublishedTexts
from condattn.files.question_file import Question
from condattn.nn.epochs import Loss, Validation
from condattn.nn.resumable import train_resumably
from condattn.nn.weights import round_as_saved
from condattn.qa.answers import Answered, squad_scores
from condattn.qa.checkpoint import save_reader
from condattn.qa.config import CONDITIONED, ENCODERS, READY, QAConfig
from condattn.qa.data import QuestionSet, load_questions
from condattn.qa.encoding import EncodedPassages, Window, knowledge_size
from condattn.qa.model import BiDAF, ReaderShape
from condattn.qa.reader import FlowReader, read_encoded
from condattn.qa.ready import ReadyReader
from condattn.qa.words import WORDS, tokens_under
from condattn.resources import library
from condattn.resources.encoders import find_encoder
from condattn.runs.record import ScoredRun
from condattn.runs.verdict import jackknife
from condattn.text.embedders import open_embedder
from condattn.text.entries import notes_on_files
from condattn.text.features import Features
from condattn.text.tokenizer import Tokenizer


def fit(config: QAConfig, data: QuestionSet, device: str, watcher: Watcher) -> tuple[FlowReader, list[EpochReport]]:
    """Never sees the test questions."""
    train, validation = data.splits["train"], data.splits["validation"]
    features = _features(config, watcher) if config.variant == CONDITIONED else None
    embedder = open_embedder(config.encoder, config.vectors, device, partial(watcher.stage, "Loading"))
    texts = tuple(chain(*_pairs(train + validation)))
    if not config.data:
        texts = PublishedTexts(texts)
    encoded = EncodedPassages(texts, embedder, features, partial(watcher.stage, "Encoding the texts"))
    examples = [example for question in train if (example := _example(encoded, question))]
    if not examples:
        raise UserError("No training answer is short enough to learn from. Give answers of a few words.")

    encoder = config.encoder if config.encoder in ENCODERS else "transformer"
    shape = ReaderShape(
        encoder=encoder,
        vector_size=embedder.dimensions,
        knowledge_size=knowledge_size(features),
        hidden_size=config.hidden_size,
    )
    model = BiDAF(shape, config.dropout)
    sample = encoded.sample()
    model.centre = sample.mean(dim=0)
    model.spread = sample.std(dim=0, correction=0).clamp(min=1e-3)

    def loss_of(rows: np.ndarray) -> Loss:
        windows, firsts, lasts = zip(*(examples[row] for row in rows), strict=True)
        start, end, _ = model(encoded.batch(windows, device))
        targets = torch.tensor([*firsts, *lasts], device=device)
        return Loss(cross_entropy(torch.cat([start, end]), targets, reduction="sum"), len(rows))

    def validate(scored: BiDAF) -> Validation:
        answered = read_encoded(scored, encoded, _pairs(validation))
        scores = squad_scores([each.answer.text for each in answered], [each.answers for each in validation])
        return Validation(float(np.mean(list(map(_surprise, answered, validation)))), scores["f1"])

    lengths = np.array([each.window.last - each.window.first for each in examples])
    key = [data.fingerprint, embedder.fingerprint, features and features.fingerprint]
    curves = train_resumably(model.to(device), lengths, loss_of, validate, config, key, watcher)
    return FlowReader(round_as_saved(model).requires_grad_(False), embedder, features), curves


def _features(config: QAConfig, watcher: Watcher) -> Features:
    tokenizer = Tokenizer(language=config.language)
    lexicons = library.load_lexicons(config.lexicons)
    features = Features.of(lexicons, tokenizer)
    for note in notes_on_files(lexicons, tokenizer):
        watcher.note(note)
    return features


def _pairs(questions: list[Question]) -> list[tuple[str, str]]:
    return [(question.passage, question.text) for question in questions]


class _AnswerInWindow(NamedTuple):
    window: Window
    first: int  # the answer's first token, counted from the window's start
    last: int


def _example(encoded: EncodedPassages, question: Question) -> _AnswerInWindow | None:
    """From the first window that holds the whole answer."""
    windows = encoded.windows(question.passage, question.text)
    first, last = tokens_under(question.span, encoded.texts[windows[0].passage].tokens)
    for window in windows:
        if window.first <= first and last < window.last:
            return _AnswerInWindow(window, first - window.first, last - window.first)
    return None


def _surprise(answered: Answered, question: Question) -> float:
    first, last = tokens_under(question.span, answered.tokens)
    return -float(np.log(answered.start[first] * answered.end[last] + 1e-30))


def train_and_save(config: QAConfig, out: Path | None, watcher: Watcher) -> tuple[Path, ScoredRun]:
    out = model_store.checked_out(out)
    hardware = choose_hardware(config.device, "fp32")
    with watcher.running(config.model_name, config.seed):
        data = load_questions(config, watcher)
        reader: FlowReader | ReadyReader
        curves: list[EpochReport] = []
        with reproducible(config.seed, hardware.device):
            if config.variant == READY:
                files = find_encoder(config.encoder, progress=partial(watcher.stage, "Loading"))
                reader = ReadyReader(files, hardware.device)
            else:
                reader, curves = fit(config, data, hardware.device, watcher)
            test = data.splits["test"]
            given: list[str] = []
            for answered in reader.read_all(_pairs(test)):
                given.append(answered.answer.text)
                watcher.stage("Answering the test questions", len(given) / len(test))
        scores = squad_scores(given, [question.answers for question in test])
        f1 = np.array([squad_scores([text], [each.answers])["f1"] for text, each in zip(given, test, strict=True)])
        record = replace(
            ScoredRun.of(config, data, bool(config.data), reader.model.parameters(), scores, curves, hardware),
            jackknife=jackknife(lambda rows: float(f1[rows].mean()), len(test)),
            lexicons=[Path(lexicon).stem for lexicon in config.lexicons],
        )
        texts = {text for split in data.splits.values() for pair in _pairs(split) for text in pair}
        words = (word for text in texts for word in WORDS.tokens(text).words)
        name = paths.slug(f"qa-{data.name}-{config.variant}")
        return model_store.keep(partial(save_reader, reader, record, set(words)), out, name, watcher), record
