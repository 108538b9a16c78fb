"""Label Studio's tasks and answers, as its JSON, JSON-MIN and CSV exports write them."""

from collections import defaultdict
from typing import Any

CODER = "annotator"  # as JSON-MIN and CSV name that column
OWN_COLUMNS = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_ANSWER_KEYS = ("choices", "rating", "number", "taxonomy")


def is_task(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    annotations = record.get("annotations", record.get("completions"))
    return (
        isinstance(record.get("data"), dict)
        and isinstance(annotations, list)
        and all(isinstance(each, dict) and isinstance(each.get("result"), list) for each in annotations)
    )


def annotation_records(task: dict[str, Any], number: int) -> list[dict[str, Any]]:
    """A record for each annotation, with a key for each question. A task that has none gets one without a coder."""
    own = {"id": task.get("id", number), "data": task["data"]}
    annotations = _annotations(task)
    records = [own | {CODER: _coder(each, at)} | _answers([each]) for at, each in enumerate(annotations, 1)]
    return records or [own | {CODER: None}]


def task_record(task: dict[str, Any]) -> dict[str, Any]:
    """One record for the task, in which each question has all the answers that were given to it."""
    return {key: task[key] for key in ("id", "data") if key in task} | _answers(_annotations(task))


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    annotations = task.get("annotations", task.get("completions", [])) if is_task(task) else []
    return [each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))]


def _coder(annotation: dict[str, Any], position: int) -> str:
    coder = annotation.get("completed_by")
    if isinstance(coder, dict):
        coder = coder.get("id") or coder.get("email")
    return str(coder or f"annotation {position}")


def _answers(annotations: list[dict[str, Any]]) -> dict[str, list[str]]:
    answers: dict[str, list[str]] = defaultdict(list)
    for result in (result for each in annotations for result in each["result"]):
        if isinstance(result, dict) and (answer := _answer(result.get("value"))) is not None:
            answers[str(result.get("from_name", "label"))] += answer
    return {question: list(dict.fromkeys(given)) for question, given in answers.items()}


def _answer(value: Any) -> list[str] | None:
    match value:
        case {"choices": list(choices)} if all(isinstance(each, str) for each in choices):
            return choices
        case {"taxonomy": list(paths)} if all(isinstance(path, list) for path in paths):
            return [" > ".join(map(str, path)) for path in paths]
        case {"rating": str(number)} | {"number": str(number)}:
            return [number]
    return None


def short_answer(value: Any) -> list[str] | None:
    """What JSON-MIN and CSV mean by `{"choices": ["a", "b"]}` or `[{"number": 80}]`. None for any other value."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)) in _ANSWER_KEYS:
        return _answer(value)
    return None
