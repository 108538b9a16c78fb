"""Choosing two models and the texts to hold them to."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from condattn.explanations.examples import Comparison, compare_on, rows_to_compare
from condattn.inference.predictor import Predictor
from condattn.inference.shelf import StoredModel
from condattn.resources import library
from condattn.resources.datasets import EMOTIONS
from condattn.resources.files.dataset_file import DataFile
from condattn.ui.frame import progress_bar, read_only
from condattn.ui.models import Task, identity, loaded, pick_task
from condattn.ui.resources import offer, version_of
from condattn.ui.uploads import upload_labelled

_STARTER = "starter (a model-written demo)"
_UPLOAD = "A file of yours"


@dataclass(frozen=True)
class Choice:
    task: Task
    models: list[StoredModel]
    predictors: list[Predictor]
    source: str | DataFile

    @property
    def key(self) -> str:
        return repr((list(map(identity, self.models)), self.source, version_of(self.source)))


def ask() -> Choice | None:
    task_column, first_column, second_column, data_column = st.columns(4, vertical_alignment="bottom")
    with task_column:
        task = pick_task()
    names = [model.name for model in task.comparable]
    defaults = [names.index(name) for name in task.default_models]
    first = first_column.selectbox("First model", names, defaults[0], key=f"first {task.name}")
    second = second_column.selectbox("Second model", names, defaults[-1], key=f"second {task.name}")
    models = loaded(task.named([first, second]))
    if len(models) < 2:
        return None

    record = models[0][0].record
    own = _STARTER if record.config.dataset == "starter" else f"{record.dataset} test set"
    sources: dict[str, str | DataFile | None] = {own: record.config.source}
    named = {resource.name: resource for resource in library.resources("dataset")}
    resource = named.get(record.config.dataset or "")
    here = library.location(resource) if resource else record.config.data and Path(record.config.data.path).exists()
    if set(record.labels) == set(EMOTIONS):
        sources[_STARTER] = "starter"
    if not read_only():
        sources[_UPLOAD] = None
    default = 0 if here or _STARTER not in sources else 1
    source = sources[data_column.selectbox("Texts", list(sources), default, key=f"texts {task.name} {bool(here)}")]
    if not here and resource:
        offer(resource)
    elif not here:
        st.info("The data that this model was trained on is no longer here. Upload labelled texts instead.")
    source = source or upload_labelled("examples_file", for_training=False)
    if source is None or (source == record.config.source and not here):
        return None
    return Choice(task, [model for model, _ in models], [predictor for _, predictor in models], source)


def comparison_of(choice: Choice) -> Comparison:
    return _comparison(choice.key, choice)


@st.cache_resource(max_entries=3, show_spinner=False)
def _comparison(key: str, _choice: Choice) -> Comparison:
    first, second = _choice.predictors
    with progress_bar("Both models are reading the texts") as progress:
        return compare_on(first, second, rows_to_compare(_choice.source, first), progress)
