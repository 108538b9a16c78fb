"""Choosing stored models by task, and keeping a few of them loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from condattn.classify.config import MAIN
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.table import VariantCell
from condattn.classify.stored import StoredModel, other_seed, share_a_test_set, stored_models
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT, GUIDED
from condattn.core.model_store import OPENING
from condattn.core.storage import fingerprint
from condattn.resources.catalogue import CATALOGUE
from condattn.ui.frame import go_to
from condattn.ui.memory import kept
from condattn.ui.messages import plain, reported

if TYPE_CHECKING:
    from condattn.classify.checkpoint import Checkpoint

MOST_MODELS = 6


@dataclass(frozen=True)
class TaskModels:
    name: str
    own: list[StoredModel]  # trained on its dataset
    comparable: list[StoredModel]  # all with the same classes
    stored: list[StoredModel]  # those of every task, so that a page lists them once
    is_first: bool

    @property
    def dataset(self) -> str:
        return self.own[0].record.dataset

    @property
    def default_models(self) -> list[str]:
        """One each of the three variants that tell the story, or else any two."""

        def rank(model: StoredModel) -> tuple[int, bool, int, float]:
            config = model.record.config
            if model.name in OPENING:
                place = 0
            elif model.origin == "shipped":
                place = 2 if config.max_rows else 1
            else:
                place = 3
            return place, config.arm != MAIN, config.seed, -model.folder.stat().st_mtime

        ranked = sorted(self.own, key=rank)
        firsts = (
            next((model.name for model in ranked if model.record.config.variant == variant), None)
            for variant in (BASELINE, DEFAULT_VARIANT, GUIDED)
        )
        found = list(filter(None, firsts))
        return list(dict.fromkeys([*found, *(model.name for model in ranked)]))[: max(len(found), 2)]

    def named(self, names: list[str]) -> list[StoredModel]:
        return [model for name in names for model in self.comparable if model.name == name]

    def reseeded(self, model: StoredModel) -> "Checkpoint | None":
        """The same model from another seed, if there is one."""
        other = other_seed(model, self.comparable)
        return next((predictor for _, predictor in loaded([other] if other else [])), None)


def all_tasks() -> dict[str, TaskModels]:
    models = stored_models()
    groups: list[list[StoredModel]] = []
    for model in models:
        alike = (own for own in groups if _are_of_one_task(own[0], model))
        if own := next(alike, None):
            own.append(model)
        else:
            groups.append([model])
    tasks: dict[str, TaskModels] = {}
    for own in groups:
        dataset = own[0].record.dataset
        names = chain([dataset], (f"{dataset} ({number})" for number in count(2)))  # for other data of one name
        name = next(each for each in names if each not in tasks)
        comparable = [model for model in models if _fits(own[0], model)]
        tasks[name] = TaskModels(name, own, comparable, stored=models, is_first=not tasks)
    return tasks


def _are_of_one_task(first: StoredModel, other: StoredModel) -> bool:
    is_named_alike = first.record.dataset == other.record.dataset
    return is_named_alike and _fits(first, other) and share_a_test_set(first.record, other.record)


def _fits(first: StoredModel, other: StoredModel) -> bool:
    return first.record.target.fits(other.record.target)


def pick_task() -> TaskModels:
    tasks = all_tasks()
    if not tasks:
        st.info("There are no models yet. Train a pair on the Train page.")
        st.stop()
    state = st.session_state
    wanted = state.get("task") or st.query_params.get("task") or ""
    task = tasks.get(wanted, next(iter(tasks.values())))
    state["task"] = task.name
    about = CATALOGUE[task.dataset].about.partition(".")[0] if task.dataset in CATALOGUE else "Your own data"
    st.selectbox(plain(f"Task: {about}"), list(tasks), **kept("task"))
    if wanted and wanted not in tasks:
        st.warning(plain(f"No model of {wanted} is here any more, so this is {task.name}."))
    return task


def followed(
    identities: Mapping[str, str | None], models: Sequence[StoredModel] = ()
) -> tuple[list[StoredModel], list[str]]:
    """The models that were once known by these names, and what has become of those that no longer are."""
    models = models or stored_models()
    found = []
    news = []
    for name, wanted in identities.items():
        # Under its own name a copy will do, as after an import on another machine.
        named = (each for each in models if each.name == name)
        as_before = (each for each in named if not wanted or wanted.startswith(each.record.identity))
        renamed = (each for each in models if wanted and each.identity == wanted)
        if model := next(chain(as_before, renamed), None):
            found.append(model)
            if model.name != name:
                news.append(f"{name} has been renamed to {model.name}.")
        elif any(each.name == name for each in models):
            news.append(f"The model that was called {name} has been deleted, and another now has its name.")
        else:
            news.append(f"The model {name} is not here. It has been deleted, or is on another machine.")
    return found, news


def loaded(models: list[StoredModel]) -> list[tuple[StoredModel, "Checkpoint"]]:
    """A model that cannot be opened gets a message and is left out."""
    pairs = []
    for model in models:
        with reported():
            pairs.append((model, _load(cache_key(model), model.folder)))
    return pairs


def cache_key(model: StoredModel) -> tuple[str, int]:
    """A key for caches, which changes when a model is replaced or damaged. It may reach the browser."""
    return fingerprint(str(model.folder)), max(file.stat().st_mtime_ns for file in model.folder.iterdir())


@st.cache_resource(max_entries=2 * MOST_MODELS, show_spinner="Opening a model…")
def _load(key: tuple[str, int], _folder: Path) -> "Checkpoint":
    import torch  # here, so that pages that only list models open without it

    from condattn.classify.checkpoint import load_checkpoint

    torch.set_num_threads(1)  # a second thread only waits for a core while a job trains
    return load_checkpoint(_folder)


def open_in_compare(folders: list[Path], text: str | None = None) -> None:
    for task in all_tasks().values():
        names = {model.folder.resolve(): model.name for model in task.comparable}
        if any(model.folder.resolve() == folder.resolve() for model in task.own for folder in folders[-1:]):
            chosen = list(dict.fromkeys(names[each.resolve()] for each in folders if each.resolve() in names))
            models = task.named(chosen[:MOST_MODELS])
            ids = "-".join(model.identity for model in models)
            text = text or st.session_state.get("text")
            address = {"task": task.name, "models": [model.name for model in models], "ids": ids}
            gone = ", ".join(folder.name for folder in folders if not folder.exists())
            news = {"warning": f"{gone} has been renamed or deleted, and is left out."} if gone else {}
            go_to("compare", address | ({"text": text} if text else {}), **news)
    st.warning("Those models have been renamed or deleted. Choose them on the Compare page.")


def models_of(experiment: Experiment, cells: Sequence[VariantCell]) -> tuple[list[StoredModel], list[str]]:
    """Each cell's first run, as `followed` gives them."""
    firsts = (cell.records[0] for cell in cells)
    return followed({f"{experiment.name}/{experiment.checkpoint_of(run).name}": run.identity for run in firsts})
