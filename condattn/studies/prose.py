"""A study's findings in plain words, for the report, the page and the terminal alike."""

from collections.abc import Mapping

from condattn.core.wording import counted, in_words
from condattn.runs.record import METRIC_NAMES
from condattn.runs.verdict import HELPS, HURTS, Difference
from condattn.studies.config import COUNTING, TF_IDF
from condattn.studies.disclosure import Setup
from condattn.studies.findings import (
    ADD,
    FLIP,
    MISLEADING,
    MISSING,
    UNCLEAR,
    AuditFindings,
    ChangedRows,
    DisputedRow,
    RevisionGains,
    StudyFindings,
    Suggestion,
    Verdict,
    Withheld,
    pairs_of,
)

_NAMED = 5  # of the audit's words in one sentence
_TALLIED = 7
# For two different models, and for the same one on both sides.
_HEADLINES = {
    HELPS: ("The lexicon helps: “{ours}” with it beats “{theirs}” without it.", "The lexicon helps “{ours}”."),
    HURTS: ("The lexicon hurts: “{ours}” with it is worse than “{theirs}” without it.", "The lexicon hurts “{ours}”."),
    UNCLEAR: (
        "No clear difference between “{ours}” with the lexicon and “{theirs}” without it.",
        "No clear difference for “{ours}”, with the lexicon or without it.",
    ),
}
ABOUT_DISPUTED = (
    "Every model that reads the text gives it another answer, without having trained on it. The label may be wrong, or "
    "the row hard."
)


def score(share: float) -> str:
    return f"{100 * share:.1f}"


def percent(share: float) -> str:
    return f"{share:.0%}"


def points(gap: Difference, interval: str = "") -> str:
    gain, low, high = (f"{100 * each:+z.1f}".replace("-", "−") for each in (gap.gain, gap.low, gap.high))
    return f"{gain} points ({interval}{low} to {high})"


def question(setup: Setup) -> str:
    return f"Does {' + '.join(setup.lexicons)} help with {setup.dataset}?"


def headline(verdict: Verdict) -> str:
    of_two, of_one = _HEADLINES[verdict.answer]
    pattern = of_one if verdict.with_lexicon.name == verdict.without.name else of_two
    return pattern.format(ours=verdict.with_lexicon.name, theirs=verdict.without.name)


def reason(setup: Setup, verdict: Verdict) -> str:
    over_none = verdict.over_none
    over_shuffled = verdict.over_shuffled
    lexicons = in_words([f"“{name}”" for name in setup.lexicons])
    whose = "the best model's" if verdict.is_of_the_best else "that model's"
    scores = (
        f"Adding {lexicons} takes {whose} score ({METRIC_NAMES[setup.metric]}, out of 100) "
        f"from {score(verdict.without.score)} to {score(verdict.with_lexicon.score)}: "
        f"{points(over_none, '95% interval ')}."
    )
    if verdict.answer == HELPS:
        return f"{scores} The lexicon also beats a shuffled copy, by {points(over_shuffled)}, so its content matters."
    if verdict.answer == HURTS:
        return scores
    if over_none.low > 0:
        return f"{scores} But against a shuffled copy it gains only {points(over_shuffled)}, so the gain may be luck."
    if over_none.high < 0.02:
        return f"{scores} So if the lexicon helps at all, it is by under two points."
    return f"{scores} These rows cannot tell that from no gain. More rows would narrow the interval."


def about_the_choice(found: StudyFindings) -> str:
    """Empty unless the verdict's scores differ from the chart's."""
    means = {(model.key, model.lexicon): model.mean for model in found.models}
    sides = {True: found.verdict.with_lexicon, False: found.verdict.without}
    if all(score(side.score) == score(means[side.key, lexicon]) for lexicon, side in sides.items()):
        return ""
    return "These scores differ a little from the chart's, since each fold's best model was chosen on other rows."


def about_the_best(found: StudyFindings) -> str:
    best = found.best
    arm = " with the lexicon" if best.lexicon else " without the lexicon"
    text = f"The best model is “{best.name}”{'' if best.key == COUNTING else arm}, at {score(best.mean)}."
    if best.linear:
        text += " It is linear: no network did better."
    if not found.verdict.is_of_the_best and best.key not in (found.verdict.with_lexicon.key, COUNTING):
        gap = next(gap for _, model, gap in pairs_of(found.models) if model.key == best.key)
        unclear = "" if gap.is_clear else ", which is no clear difference"
        text += f" To that model the lexicon adds {points(gap)}{unclear}."
    return text


def about_the_worth(found: StudyFindings) -> str:
    if found.best.key == TF_IDF or len(found.curve) < 2:
        return found.worth
    return f"{found.worth} To the best model it may be worth more or less."


def about_the_audit(setup: Setup, audit: AuditFindings) -> str:
    wrong = _clear_words(setup, audit, MISLEADING)
    lacking = _clear_words(setup, audit, MISSING)
    text = f"The lexicon has a word in {percent(audit.texts_matched)} of the texts."
    text += f" Entries that clearly mislead: {wrong}." if wrong else " No entry clearly misleads."
    return text + (f" Words that it clearly lacks: {lacking}." if lacking else " No word is clearly missing.")


def _clear_words(setup: Setup, audit: AuditFindings, kind: str) -> str:
    clear = [each for each in audit.lists[kind] if each.clear]
    where = " in {}" if kind == MISLEADING else " for {}"
    named = [f"“{each.word}”{_naming(setup, where, each)}" for each in clear[:_NAMED]]
    if len(clear) > _NAMED:
        return in_words([*named, "others"])
    if hidden := audit.withheld_from(kind).clear:
        named.append(f"{hidden} that {'is' if hidden == 1 else 'are'} not shown")
    return in_words(named)


def about_withheld(withheld: Withheld) -> str:
    clear = f", {withheld.clear} of them clear" if withheld.clear else ""
    return f"Not shown, since they might be private: {counted(withheld.suggestions, 'suggestion')}{clear}."


def about_revision(revision: RevisionGains) -> str:
    gains = " and ".join(f"{points(each.gap)} for {each.name}" for each in revision.gains)
    changes = counted(revision.changes, "change")
    return f"On {revision.rows:,} rows that had no part in the audit, {changes} gave {gains}."


def about_changed_rows(setup: Setup, found: StudyFindings) -> str:
    changed = found.changed
    fixed = counted(changed.fixed.rows, "row")
    other = "it" if changed.against == changed.name else f"“{changed.against}”"
    return (
        f"With the lexicon, the model “{changed.name}” got {fixed} right that {other} had got wrong without it, and "
        f"{changed.broken.rows:,} wrong that {other} had got right. Some of both is luck. {setup.target.about_right}"
    ).strip()


def about_examples(changed: ChangedRows) -> str:
    if not (shown := changed.fixed.shown + changed.broken.shown):
        return ""
    key = (
        "Colour shows where the model looked, which need not be why it answered."
        if shown[0].attention
        else "The lexicon's words are marked."
    )
    return f"These are the most striking rows, and not the typical ones. {key}"


def about_the_scores(setup: Setup, found: StudyFindings) -> list[str]:
    why = f"{reason(setup, found.verdict)} {about_the_choice(found)}".strip()
    return [why, about_the_best(found), about_the_worth(found)]


def answer(setup: Setup, found: StudyFindings) -> list[str]:
    """What follows the headline."""
    return [*about_the_scores(setup, found), about_the_audit(setup, found.audit)]


def listed_as(values: Mapping[str, float] | None) -> str:
    """An entry's values, with their signs. Empty for a list of words alone, which says the same of each."""
    if not values or values == {"listed": 1}:
        return ""
    return ", ".join(f"{column} {value:+g}" for column, value in values.items())


def points_to(change: Suggestion) -> str:
    """The class, and what the lexicon itself says of the entry."""
    values = listed_as(change.values)
    return f"{change.points_to} ({values})" if values else change.points_to


def suggestion(setup: Setup, change: Suggestion) -> str:
    values = listed_as(change.new_values)
    if change.change == ADD:
        action = f"add{_naming(setup, ' to {}', change)}"
        return f"{action} as {values}" if values else action
    if change.change == FLIP:
        action = f"reverse{_naming(setup, ' in {}', change)}"
        return f"{action} to {values}" if values else action
    return f"remove{_naming(setup, ' from {}', change)}"


def _naming(setup: Setup, pattern: str, change: Suggestion) -> str:
    """Which lexicon, if there are several."""
    return pattern.format(change.lexicon) if len(setup.lexicons) > 1 else ""


def tally(change: Suggestion) -> str:
    counts = [f"{count:,} {name}" for name, count in change.counts.items()]
    return ", ".join(counts if len(counts) <= _TALLIED else [*counts[:_TALLIED], "…"])


def models_answer(row: DisputedRow) -> str:
    return row.predicted if row.probability is None else f"{row.predicted}, {percent(row.probability)}"
