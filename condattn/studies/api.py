"""`condattn.study`, which takes data, lexicons and settings as `condattn.train` does."""

from pathlib import Path
from typing import Any

from condattn.classify.in_memory import as_settings
from condattn.core.progress import PythonWatcher
from condattn.studies.config import StudyConfig
from condattn.studies.inputs import read_study_inputs
from condattn.studies.result import Study
from condattn.studies.runner import begin, finish


def study(
    dataset: Any = None,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Study:
    """Does this lexicon help, what is it worth, and what is wrong with it? With the same `out`, it resumes."""
    inputs = read_study_inputs(StudyConfig.of(as_settings(dataset, settings)))
    folder = begin(inputs, Path(out) if out else None, PythonWatcher())
    finish(folder, PythonWatcher(), jobs, scheduler)
    return Study(folder)
