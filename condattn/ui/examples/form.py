"""Choosing two models and the texts to hold them to."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from condattn.classify.checkpoint import Checkpoint
from condattn.classify.explain.examples import GrowingComparison
from condattn.classify.explain.unseen import training_data, unseen_rows
from condattn.classify.record import RunRecord
from condattn.classify.stored import StoredModel
from condattn.data.targets import Classes
from condattn.files.dataset_file import DataFile
from condattn.resources import library
from condattn.resources.datasets import EMOTIONS
from condattn.ui import address
from condattn.ui.memory import kept
from condattn.ui.messages import warn
from condattn.ui.models import TaskModels, cache_key, followed, loaded, pick_task
from condattn.ui.resources import offer, version_of
from condattn.ui.uploads import upload_labelled
from condattn.ui.visitors import may_share, read_only

_STARTER = "starter (a model-written demo)"
_UPLOAD = "A file of yours"
_FIRST = "First model"
_SECOND = "Second model"


@dataclass(frozen=True)
class ChosenExamples:
    task: TaskModels
    models: list[StoredModel]
    predictors: list[Checkpoint]
    source: str | DataFile | None  # None: the first model's own test rows

    @property
    def key(self) -> str:
        sources = (self.source or "", *(model.record.config.source for model in self.models))
        return repr((list(map(cache_key, self.models)), self.source, list(map(version_of, sources))))


def ask() -> ChosenExamples | None:
    task_column, first_column, second_column, data_column = st.columns(4, vertical_alignment="bottom")
    address.follow("task")
    with task_column:
        task = pick_task()
    usual = [task.default_models[0], task.default_models[-1]]
    if st.session_state["address changed"]:
        _take_from_address(task, usual)
    first = _pick_model(first_column, _FIRST, task, usual[0])
    second = _pick_model(second_column, _SECOND, task, usual[1])
    address.write(task, task.named([first, second]), usual)
    models = loaded(task.named([first, second]))
    if len(models) < 2:
        return None

    record = models[0][0].record
    resource = {each.name: each for each in library.resources("dataset")}.get(record.config.dataset or "")
    is_public = resource is not None and resource.source != "added"
    is_here = _is_here(record, version_of(record.config.source))
    sources: dict[str, str | None] = {}
    if record.cross_validated:
        st.info("A study's model has learned from all of its rows. Give it other labelled texts.")
    elif not record.rows["test"]:
        st.info("This model has no test rows. Give it some labelled texts.")
    elif is_here and (is_public or may_share("ROWS")):
        sources[_STARTER if record.config.dataset == "starter" else f"{record.dataset} test set"] = None
    elif not is_public and not may_share("ROWS"):
        st.info("This model's texts are its owner's, and this demo does not show them.")
    elif resource and is_public:
        offer(resource)
    else:
        st.info("The data that this model was trained on has been moved or replaced. Upload labelled texts instead.")
    if record.target.fits(Classes(EMOTIONS)):
        sources.setdefault(_STARTER, "starter")
    if not read_only():
        sources[_UPLOAD] = None
    if not (chosen := data_column.selectbox("Texts", list(sources), **kept(f"texts {task.name} {is_here}"))):
        return None
    source = (
        upload_labelled("examples_file", for_training=False, with_rationales=True)
        if chosen == _UPLOAD
        else sources[chosen]
    )
    if chosen == _UPLOAD and source is None:
        return None
    return ChosenExamples(task, [model for model, _ in models], [predictor for _, predictor in models], source)


def _take_from_address(task: TaskModels, usual: list[str]) -> None:
    names = st.query_params.get_all("models") or usual
    for label, name in zip((_FIRST, _SECOND), names, strict=False):
        st.session_state[f"{label} {task.name}"] = name
        st.session_state[f"{label} {task.name} identity"] = address.linked_models()


def _pick_model(place: DeltaGenerator, label: str, task: TaskModels, default: str) -> str:
    state = st.session_state
    key = f"{label} {task.name}"
    name = state.get(key, default)
    identities = {model.name: model.identity for model in task.comparable}
    models, news = followed({name: state.get(f"{key} identity", {}).get(name)}, task.stored)
    state[key] = models[0].name if models and models[0].name in identities else default
    if not models:
        news.append(f"This is {default} instead.")
    warn(news)
    name = place.selectbox(label, list(identities), **kept(key))
    state[f"{key} identity"] = {name: identities[name]}
    return name


@st.cache_resource(max_entries=32, show_spinner=False, hash_funcs={RunRecord: lambda record: record.identity})
def _is_here(record: RunRecord, version: int) -> bool:
    return training_data(record) is not None


def comparison_of(choice: ChosenExamples) -> GrowingComparison:
    """With its first rows read, at least."""
    comparison, warnings = _comparison(choice.key, choice)
    warn(warnings)
    return comparison


@st.cache_resource(max_entries=3, show_spinner="Both models are reading the texts…")
def _comparison(key: str, _choice: ChosenExamples) -> tuple[GrowingComparison, list[str]]:
    first, second = _choice.predictors
    rows, warnings, rationales = unseen_rows(_choice.source, [model.record for model in _choice.models])
    comparison = GrowingComparison(first, second, rows, rationales)
    comparison.read_more()
    return comparison, warnings
