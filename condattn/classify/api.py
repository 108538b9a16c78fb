"""`condattn.train` and `condattn.experiment`.

Each takes a dataset's name, a file or a data frame, and its command's flags with underscores; one that can be repeated
is in the plural. A lexicon is a name, a file, a data frame, a set of words, or a dict: of words to scores, to
categories or to dicts of scores, or of categories to their words.

A `codebook` is a file, a data frame, or a dict of classes to their keywords. `unlabelled` is a file, a data frame or a
list of texts.

`conditioning` is the class of a module of your own. Made as `Class(hidden_size, feature_size)`, it maps states [..., H]
and lexicon rows [..., C] to what attention scores [..., H].
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from condattn.classify.conditioning import OwnConditioning, name_of
from condattn.classify.config import Config
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.plan import Plan
from condattn.classify.experiments.results import Results
from condattn.classify.experiments.runner import run_all
from condattn.classify.in_memory import as_settings
from condattn.classify.inputs import read_inputs
from condattn.classify.presets import datasets_for, with_preset
from condattn.classify.run import Trained, train_and_save
from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.progress import PythonWatcher
from condattn.core.settings import plain
from condattn.files.frames import as_tables


def train(
    dataset: Any = None, *, conditioning: OwnConditioning = None, out: str | Path | None = None, **settings: Any
) -> Trained:
    """Trains one model, scores it on the test rows, and saves it."""
    config = Config.for_training(as_settings(dataset, settings))
    return train_and_save(read_inputs(config), Path(out) if out else None, PythonWatcher(), conditioning)


def experiment(
    dataset: Any = None,
    *,
    variants: Sequence[str] | str = (),
    seeds: int = 10,
    control: bool = False,
    ablate: bool = False,
    conditioning: OwnConditioning = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Results:
    """Trains several variants over several seeds. `dataset` may be a list of names. With the same `out`, it resumes."""
    if "variant" in settings:  # which `Config` would take, and the plan then overwrite
        raise UserError(f"An experiment has no setting 'variant'. Give variants={settings['variant']!r}.")
    seeds = plain("seeds", seeds, int)
    datasets: Sequence[Any] = [dataset]
    if dataset is None:
        datasets = datasets_for(settings)
    elif isinstance(dataset, list | tuple):
        datasets = as_tables(dataset, "data")
    settings = with_preset(settings)
    given = [as_settings(each, settings) for each in datasets]
    bases = list(map(Config.of, given))
    name = paths.slug(bases[0].dataset or Path(bases[0].data.path if bases[0].data else "").stem)
    folder = Experiment(Path(out).expanduser().absolute() if out else paths.unused(paths.home() / "experiments", name))
    variants = [variants] if isinstance(variants, str) else variants
    own = None if conditioning is None else name_of(conditioning)
    bases = [replace(base, conditioning=own) for base in folder.completed(bases, set(given[0]))]
    plan = Plan(tuple(bases), tuple(variants), seeds, bool(control), bool(ablate))
    run_all(plan, plan.read_inputs(), folder, PythonWatcher(), jobs, scheduler, conditioning)
    return Results.of(folder.folder, folder.records()[0])
