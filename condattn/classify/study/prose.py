"""A study's findings in plain words, for the report, the page and the terminal alike."""

from collections.abc import Mapping
from typing import Any

from condattn.classify.scores import METRIC_NAMES
from condattn.classify.study.config import COUNTING
from condattn.classify.study.folder import StudyFolder
from condattn.classify.study.gaps import HELPS, HURTS
from condattn.core.wording import counted

Findings = dict[str, Any]


def points(found: Mapping[str, float], interval: str = "") -> str:
    gain, low, high = (f"{100 * found[name]:+z.1f}".replace("-", "−") for name in ("gain", "low", "high"))
    return f"{gain} points ({interval}{low} to {high})"


def headline(found: Findings) -> str:
    return {HELPS: "The lexicon helps.", HURTS: "The lexicon hurts."}.get(found["verdict"], "No clear difference.")


def reason(study: StudyFolder, found: Findings) -> str:
    without, with_it = (model["mean"] for model in found["models"] if model["rung"] == study.config.judge)
    over_none, over_shuffled = found["over_none"], found["over_shuffled"]
    scores = (
        f"It takes the score ({METRIC_NAMES[study.rows.metric]}, out of 100) of “{found['judged']}” "
        f"from {100 * without:.1f} to {100 * with_it:.1f}: {points(over_none, '95% interval ')}."
    )
    if found["verdict"] == HELPS:
        return f"{scores} It also beats a shuffled copy, by {points(over_shuffled)}, so what it knows counts."
    if found["verdict"] == HURTS:
        return scores
    if over_none["low"] > 0:
        return f"{scores} But against a shuffled copy it gains only {points(over_shuffled)}, so the gain may be luck."
    if over_none["high"] < 0.02:
        return f"{scores} So if it helps that model at all, it is by under two points."
    return f"{scores} These rows cannot tell that from no gain. More rows would narrow the interval."


def about_the_best(found: Findings) -> str:
    best = found["best"]
    arm = "" if best["rung"] == COUNTING else " with the lexicon" if best["lexicon"] else " without the lexicon"
    said = f"The best model is “{best['name']}”{arm}, at {100 * best['mean']:.1f}."
    if best["linear"]:
        said += " It is linear: no network did better."
    if best["name"] != found["judged"] and best["rung"] != COUNTING:
        its = next(model for model in found["models"] if model["rung"] == best["rung"] and model["lexicon"])
        unclear = "" if its["low"] > 0 or its["high"] < 0 else ", which is no clear difference"
        said += f" To that model the lexicon adds {points(its)}{unclear}."
    return said


def about_the_audit(found: Findings) -> str:
    audit = found["audit"]
    wrong, lacking = ([each["word"] for each in audit[kind] if each["clear"]] for kind in ("misleading", "missing"))
    said = f"The lexicon has a word in {audit['texts_matched']:.0%} of the texts."
    said += f" Entries that clearly mislead: {_some(wrong)}." if wrong else " No entry clearly misleads."
    return said + (f" Words that it clearly lacks: {_some(lacking)}." if lacking else " No word is clearly missing.")


def _some(words: list[str], most: int = 5) -> str:
    return ", ".join(f"“{word}”" for word in words[:most]) + " and others" * (len(words) > most)


def about_revision(revision: Mapping[str, Any]) -> str:
    gains = " and ".join(f"{points(each)} for {each['name']}" for each in revision["gains"])
    changes = counted(revision["changes"], "change")
    return f"On {revision['rows']:,} rows that had no part in the audit, {changes} gave {gains}."


def answer(study: StudyFolder, found: Findings) -> list[str]:
    """What follows the headline."""
    return [reason(study, found), found["worth"], about_the_best(found), about_the_audit(found)]


def caveats(study: StudyFolder) -> list[str]:
    encoder = study.read("encoder") or {}
    # Only a study from before `--language` has one here.
    foreign = "The texts do not look English, but the rules for negation and the default word vectors are."
    problems = [encoder["problem"]] if "problem" in encoder else []
    return [*study.manifest["warnings"], *problems, *([foreign] if encoder.get("language", "en") != "en" else [])]


def suggestion(change: Mapping[str, Any]) -> str:
    values = ", ".join(f"{column} {value:g}" for column, value in change["new_values"].items())
    return {"flip": f"turn round to {values}", "add": f"add as {values}"}.get(change["change"], "remove")


def tally(change: Mapping[str, Any]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in change["counts"].items())
