"""A study as a job that a page starts."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from condattn.core import paths
from condattn.core.checkpoint import CLASSIFIER
from condattn.core.progress import Watcher
from condattn.core.storage import fingerprint
from condattn.jobs.job import running_for, start, starting
from condattn.studies.config import StudyConfig
from condattn.studies.folder import StudyFolder


def start_study(config: StudyConfig) -> StudyFolder:
    """Asking twice gives the same study."""
    from condattn.studies.inputs import read_study_inputs  # slow to import, and most pages never need them
    from condattn.studies.runner import begin

    request = fingerprint(asdict(config))
    with starting():
        if (same := running_for(request)) and same.study:
            return StudyFolder(paths.home() / "studies" / same.study)
        study = begin(read_study_inputs(config), None, Watcher())
        _start_on(study, request)
        return study


def resume_study(study: StudyFolder) -> None:
    with starting():
        if study.is_running():
            return
        for stopped in study.jobs():
            stopped.check_inputs()
        _start_on(study, "")


def _start_on(study: StudyFolder, request: str) -> None:
    for stopped in study.jobs():
        stopped.forget()
    # The folder has its own rows and lexicons. The vectors are named so that a job notices if they are replaced.
    orders = [{"kind": CLASSIFIER, "study": str(study.folder), "config": {"vectors": study.config.base.vectors}}]
    start(study.name, orders, len(study.tasks()), study.rows.metric, request=request, study=study.name)


def is_study(order: dict[str, Any]) -> bool:
    return "study" in order


def execute(order: dict[str, Any], watcher: Watcher) -> None:
    from condattn.studies.runner import finish  # a second of imports, which no other job needs

    finish(StudyFolder(Path(order["study"])), watcher)
