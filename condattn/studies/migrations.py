"""The findings of formats 1 and 2, in today's shape."""

from typing import Any

from condattn.core.storage import from_plain
from condattn.studies.findings import CurvePoint
from condattn.studies.worth import worth

_NEW_NAMES = {"rung": "key", "with": "with_lexicon", "class": "label", "said": "predicted"}


def current_findings(stored: dict[str, Any]) -> dict[str, Any]:
    """Those formats name no version. Their verdict is about one model, which was fixed beforehand."""
    if "format_version" in stored:
        return stored
    models = _rows(stored["models"])
    key = {model["name"]: model["key"] for model in models}[stored["judged"]]
    without, with_lexicon = (model | {"score": model["mean"]} for model in models if model["key"] == key)
    verdict = {
        "answer": stored["verdict"],
        "with_lexicon": with_lexicon,
        "without": without,
        "is_of_the_best": False,
        "over_none": stored["over_none"],
        "over_shuffled": stored["over_shuffled"],
    }
    audit = stored["audit"] | {"columns": _rows(stored["audit"]["columns"])}
    if revision := audit["revision"]:
        audit["revision"] = revision | {"gains": _rows(revision["gains"])}
    changed = stored["changed"] | {"against": stored["changed"]["name"]}
    for outcome in ("fixed", "broken"):
        changed[outcome] = changed[outcome] | {"shown": _rows(changed[outcome]["shown"])}
    curve = _rows(stored["curve"])
    return stored | {
        "verdict": verdict,
        "models": models,
        "best": _row(stored["best"]),
        "curve": curve,
        "worth": worth(from_plain(list[CurvePoint], curve)),  # which did not name its model
        "audit": audit,
        "disputed": _rows(stored["disputed"]),
        "changed": changed,
    }


def _rows(stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return list(map(_row, stored))


def _row(stored: dict[str, Any]) -> dict[str, Any]:
    """A gap's keys lay among those of its record."""
    renamed = {_NEW_NAMES.get(name, name): value for name, value in stored.items()}
    return renamed | {"gap": stored} if "gain" in stored else renamed
