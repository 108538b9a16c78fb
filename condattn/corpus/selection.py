"""What to label next: rows that the model is unsure of and that are unlike each other, or random ones."""

import heapq
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from condattn.classify.codebooks import classes_alone
from condattn.classify.linear.features import mean_vectors
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted
from condattn.corpus.batches import Drawn
from condattn.corpus.config import ModelConfig, NextConfig
from condattn.corpus.labelled import LabelledSample, identity
from condattn.corpus.models import Stored, codebook_model, model_for
from condattn.corpus.source import Source
from condattn.data.codebook import Codebook
from condattn.data.knowledge import Knowledge
from condattn.data.targets import CLASSES, LABELS, TARGETS
from condattn.files.coding_tools import SHEET
from condattn.files.sheets import beside, writing_sheet
from condattn.files.text_stream import Block
from condattn.text.corpus import TokenizedTexts

POOL = 5  # the uncertain rows that variety is sought among, for each that is picked


class Pick(NamedTuple):
    key: float  # the smallest are kept
    row: int
    text: str
    others: list[str]
    suggestion: str = ""  # the model's answer, for an uncertain row


def random_rows(source: Source, drawn: Drawn, config: NextConfig) -> list[Pick]:
    picks = heapq.nsmallest(config.rows, _at_random(source, drawn, np.random.default_rng(config.seed)))
    return _checked(source, picks, config)


def uncertain_rows(
    source: Source,
    labelled: LabelledSample | None,
    knowledge: Knowledge,
    *,
    config: NextConfig,
    model: ModelConfig,
    task: str | None,
) -> list[Pick]:
    """In random order, so that a sheet that is half filled is still a fair part of them."""
    pool = _most_uncertain(source, labelled, knowledge, model, task, POOL * config.rows)
    if len(pool) <= config.rows:
        return _checked(source, pool, config)
    seed = config.seed or 0
    vectors = mean_vectors(TokenizedTexts.of(source.tokenizer(each.text) for each in pool), model.vectors)
    return [pool[at] for at in np.random.default_rng(seed).permutation(varied(vectors, config.rows, seed))]


def _checked(source: Source, picks: list[Pick], config: NextConfig) -> list[Pick]:
    if not picks:
        raise UserError(
            f"{source.name} has no text that is not labelled or in a sheet yet. Check {mention('text-column')}."
        )
    if len(picks) < config.rows:
        source.warn(f"{source.name} has only {counted(len(picks), 'text')} left to label.")
    return picks


def varied(vectors: np.ndarray, rows: int, seed: int) -> list[int]:
    """Of rows that stand the most uncertain first, the first of each cluster."""
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):  # that some rows are equal
        clusters = KMeans(rows, n_init=1, random_state=seed).fit_predict(vectors)
    firsts = np.unique(clusters, return_index=True)[1].tolist()
    return list(dict.fromkeys([*firsts, *range(len(vectors))]))[:rows]


def _picks(block: Block, keys: Iterable[float]) -> Iterator[Pick]:
    for key, number, text, *others in zip(keys, block.numbers, block.texts, *block.others.values(), strict=True):
        if text:
            yield Pick(key, number, text, others)


def _at_random(source: Source, drawn: Drawn, draw: np.random.Generator) -> Iterator[Pick]:
    """Further copies of a text, and rows that a model has picked, keep their chance, or this would not be random."""
    texts = drawn.texts.copy()
    for block in source.stream:
        source.watcher.stage("Drawing rows", block.share)
        for pick in _picks(block, draw.random(len(block.texts)).tolist()):
            if pick.row in drawn.numbers:
                continue
            if texts and texts[key := identity(pick.text)]:
                texts[key] -= 1
            else:
                yield pick


def _most_uncertain(
    source: Source,
    labelled: LabelledSample | None,
    knowledge: Knowledge,
    config: ModelConfig,
    task: str | None,
    size: int,
) -> list[Pick]:
    known = set(map(identity, labelled.texts)) if labelled else set()
    if config.model:
        if config.codebook:
            source.warn(f"The codebook was not used, since {mention('model')} picks the rows.")
        stored = Stored.named(config.model)
        known.update(map(identity, stored.training_texts() or ()))
        target = stored.target
        blocks = source.map(stored, "Predicting", is_slow=True)
    elif labelled:
        fitted = model_for(source, labelled, knowledge, config)
        target = labelled.target
        blocks = source.map(fitted.model, "Predicting", fitted.is_slow)
    elif knowledge.codebook:
        target = TARGETS[LABELS if task == LABELS else CLASSES](classes_alone(knowledge.codebook))
        blocks = source.map(codebook_model(source, target, knowledge, config), "Predicting")
    else:
        raise UserError(
            f"Uncertain rows need {mention('model')}, {mention('data')} or {mention('codebook')}. "
            f"Or set {mention('pick')} to random."
        )
    pool: dict[bytes, Pick] = {}
    for block, predicted in blocks:
        if (closeness := target.closeness(predicted.margins)) is None:
            raise UserError(
                f"A model of ratings cannot tell which rows it is unsure of. Set {mention('pick')} to random."
            )
        answers = dict(zip(block.numbers, predicted.labels, strict=True))
        for pick in _picks(block, np.where(predicted.has_words, closeness, np.inf).tolist()):
            if pick.key < np.inf and (key := identity(pick.text)) not in known:
                pool.setdefault(key, pick._replace(suggestion=target.written(target.cell(answers[pick.row]))))
        pool = dict(heapq.nsmallest(size, pool.items(), key=lambda item: item[1]))
    return list(pool.values())


def classes_known(
    labelled: LabelledSample | None, codebook: Codebook | None, model: ModelConfig, task: str | None
) -> tuple[str, ...]:
    """For a sheet's drop-down. There are none for several labels or a rating."""
    if labelled:
        target = labelled.target
    elif model.model:
        target = Stored.named(model.model).target
    else:
        target = TARGETS[CLASSES if task in (None, CLASSES) else LABELS](codebook.names if codebook else ())
    return target.names if target.TASK == CLASSES else ()


def write_sheet(path: Path, source: Source, picks: list[Pick], how: str, classes: tuple[str, ...]) -> None:
    """Without the model's guess, which would sway whoever fills it."""
    with writing_sheet(path, {"label": classes}) as append:
        append(beside(SHEET, source.stream.other_columns))
        for pick in picks:
            append([pick.row, pick.text, None, how, *pick.others])
