"""Making one alignment and scoring it."""

import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from condattn.align import vecmap
from condattn.align.alignment import Alignment, aligned
from condattn.align.checkpoint import save_alignment
from condattn.align.config import IDENTICAL, LEAST_WORDS, UNSUPERVISED, AlignConfig
from condattn.align.plot import flattened
from condattn.align.record import AlignRecord
from condattn.align.spaces import Space, folded_word
from condattn.core import model_store, paths
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.progress import Watcher
from condattn.core.wording import counted, quoted
from condattn.files.dictionary_file import read_dictionary
from condattn.files.grid import TableFormat
from condattn.resources import library
from condattn.resources.catalogue import INCLUDED_VECTORS
from condattn.text.languages import language_of_words

_WIDE_WORDS = 20_000
_WIDE_STEPS = 2
_FIRST_KEEP = 0.1
# A run has converged if it reaches both of these. docs/languages.md says which runs they part.
_LEAST_STABILITY = 0.6
_LEAST_LEAD = 0.22
_FEW_PAIRS = 300  # a start with fewer needs the random search, as one with none does
Pairs = list[tuple[str, str]]


@dataclass(frozen=True)
class AlignInputs:
    spaces: tuple[Space, Space]
    fingerprints: list[str]
    first: Tensor | None  # the dictionary to start from, if there is one
    test: Pairs


def read_inputs(config: AlignConfig, watcher: Watcher) -> AlignInputs:
    """Reads and checks everything, before the long work."""
    for name in {config.source, config.target}.intersection(INCLUDED_VECTORS):
        raise UserError(f"{name} has no list of words to align. Use a spaCy model, or fastText's vectors.")
    tables = [library.load_vectors(each, partial(watcher.stage, "Loading")) for each in (config.source, config.target)]
    widths = [table.matrix.shape[1] for table in tables]
    names = config.names
    if widths[0] != widths[1] or widths[0] < 2:
        raise UserError(
            f"The vectors of {names[0]} have {widths[0]} dimensions and those of {names[1]} have {widths[1]}. "
            "Give two sets of the same width, which is at least 2."
        )
    source, target = (Space.of(table, config.words) for table in tables)
    for name, space in zip(names, (source, target), strict=True):
        if len(space.words) < LEAST_WORDS:
            raise UserError(
                f"{name} has too few words to align: {len(space.words)}, not counting numbers and punctuation. "
                f"It takes at least {LEAST_WORDS}, and thousands for real languages."
            )
    test = _read_pairs(config.test_dictionary, config, source, target, watcher) if config.test_dictionary else []
    first = None
    if config.start == IDENTICAL:
        first = _rows_of([(word, word) for word in source.words], source, target)
        if not len(first):
            raise UserError(
                f"{names[0]} and {names[1]} have no word in common. "
                f"Set {mention('start')} to unsupervised, or to a dictionary."
            )
    elif config.start != UNSUPERVISED:
        seeds = _read_pairs(config.start, config, source, target, watcher)
        tested = {word for word, _ in test}
        first = _rows_of([(word, other) for word, other in seeds if word not in tested], source, target)
        if not len(first):
            raise UserError(
                f"Every known word of the seed dictionary is also a test word. Give other pairs to {mention('start')}."
            )
        if leaked := sum(word in tested for word, _ in seeds):
            watcher.note(f"Left {counted(leaked, 'pair')} out of the seed dictionary, since their words are tested.")
    return AlignInputs((source, target), [table.fingerprint for table in tables], first, test)


def _read_pairs(file: str, options: TableFormat, source: Space, target: Space, watcher: Watcher) -> Pairs:
    path = Path(file).expanduser()
    read, notes = read_dictionary(path, options)
    for note in notes:
        watcher.note(f"{path.name}: {note}")
    pairs = list(dict.fromkeys((folded_word(one), folded_word(other)) for one, other in read))
    known = len(_rows_of(pairs, source, target))
    turned = len(_rows_of(pairs, target, source))
    if turned > 2 * known:
        raise UserError(f"{path.name} seems to go from the target to the source. Swap its columns, or the two sides.")
    if not known:
        raise UserError(
            f"{path.name} has no pair whose words both have vectors; its first is {quoted(' '.join(read[0]))}. Write a "
            "source word and its translation in each row, and check the languages."
        )
    return pairs


def _rows_of(pairs: Pairs, source: Space, target: Space) -> Tensor:
    return torch.tensor([(source.rows[a], target.rows[b]) for a, b in pairs if a in source.rows and b in target.rows])


def align(config: AlignConfig, watcher: Watcher) -> tuple[Alignment, AlignRecord]:
    inputs = read_inputs(config, watcher)
    started = time.perf_counter()
    random = torch.Generator().manual_seed(config.seed)
    x, z = (space.vectors for space in inputs.spaces)
    learning = partial(vecmap.self_learning, x, z, patience=config.patience, random=random)

    watcher.stage("Self-learning")
    first = vecmap.first_dictionary(x, z) if inputs.first is None else inputs.first
    keep = _FIRST_KEEP if inputs.first is None or len(first) < _FEW_PAIRS else 1
    objectives = []
    for step in learning(first, vecmap.FIRST_WORDS, keep):
        objectives.append(round(step.objective, 4))
        watcher.step(step.objective)

    watcher.stage("Checking whether it converged")
    frequent = x[: vecmap.FIRST_WORDS], z[: vecmap.FIRST_WORDS]
    stability = vecmap.stability(*frequent, step.dictionary, random)
    by_chance = vecmap.objective_by_chance(*frequent, step.dictionary, random)
    least_lead = _LEAST_LEAD + 10 / min(map(len, frequent))  # with few words, a rotation can fit anything
    leads = step.objective - by_chance >= least_lead * (1 - by_chance)

    watcher.stage("Widening to rarer words")
    *_, wide = islice(learning(step.dictionary, _WIDE_WORDS, 1), _WIDE_STEPS)
    trusted = [vecmap.mutual(wide.dictionary)]
    if config.start not in (IDENTICAL, UNSUPERVISED):
        trusted.append(first)
    maps = [each[:, : config.dimensions] for each in vecmap.reweighted(x, z, torch.cat(trusted))]
    watcher.stage("Measuring every word's neighbourhood")
    alignment = aligned(inputs.spaces, maps, flattened(x, z))
    return alignment, AlignRecord(
        config=config,
        languages=[language_of_words(space.words[:1000]) for space in inputs.spaces],
        words=[len(x), len(z)],
        fingerprints=inputs.fingerprints,
        first_pairs=0 if inputs.first is None else len(first),
        objectives=objectives,
        objective_by_chance=round(by_chance, 4),
        stability=round(stability, 4),
        converged=leads and stability >= _LEAST_STABILITY,
        seconds=round(time.perf_counter() - started, 1),
        threads=torch.get_num_threads(),
        date=date.today().isoformat(),
        **(_scores(alignment, inputs.test) if inputs.test else {}),
    )


def _scores(alignment: Alignment, test: Pairs) -> dict[str, Any]:
    """A word is covered if it and one of its translations have vectors. Any listed translation is right."""
    right = defaultdict(set)
    for word, translation in test:
        if word in alignment.source.rows and translation in alignment.target.rows:
            right[word].add(translation)
    hits = sum(best in right[word] for word, (best,) in zip(right, alignment.translate(list(right), 1), strict=True))
    words = len({word for word, _ in test})
    return {"precision_at_1": hits / len(right), "coverage": len(right) / words, "test_words": words}


def align_and_save(config: AlignConfig, out: Path | None, watcher: Watcher) -> tuple[Path, AlignRecord]:
    out = model_store.checked_out(out)
    with watcher.running("alignment", config.seed, every_core=True):
        alignment, record = align(config, watcher)
        sides = (language or name for language, name in zip(record.languages, config.names, strict=True))
        name = paths.slug("-".join(["align", *sides]))
        return model_store.keep(partial(save_alignment, alignment, record), out, name, watcher), record
