"""A study's findings in plain words, for the report, the page and the terminal alike."""

from collections.abc import Sequence

from condattn.core.wording import counted, in_words
from condattn.runs.record import METRIC_NAMES
from condattn.runs.verdict import HELPS, HURTS, Difference
from condattn.studies.config import COUNTING
from condattn.studies.disclosure import Setup
from condattn.studies.findings import (
    ADD,
    FLIP,
    MISLEADING,
    MISSING,
    AuditFindings,
    ChangedRows,
    DisputedRow,
    Findings,
    ModelScore,
    RevisionGains,
    Suggestion,
    Verdict,
    Withheld,
    pairs_of,
)

_NAMED = 5  # of the audit's words in one sentence
_TALLIED = 7
ABOUT_DISPUTED = (
    "Every model that reads the text, having never seen the row, gives it another answer. The label may be wrong, or "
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
    return {HELPS: "The lexicon helps.", HURTS: "The lexicon hurts."}.get(verdict.answer, "No clear difference.")


def reason(setup: Setup, verdict: Verdict, models: Sequence[ModelScore]) -> str:
    without, with_it, _ = next(pair for pair in pairs_of(models) if pair[1].name == verdict.judged)
    over_none, over_shuffled = verdict.over_none, verdict.over_shuffled
    scores = (
        f"Adding {in_words([f'“{name}”' for name in setup.lexicons])} takes the score "
        f"({METRIC_NAMES[setup.metric]}, out of 100) of “{verdict.judged}” "
        f"from {score(without.mean)} to {score(with_it.mean)}: {points(over_none, '95% interval ')}."
    )
    if verdict.answer == HELPS:
        return f"{scores} The lexicon also beats a shuffled copy, by {points(over_shuffled)}, so what it knows counts."
    if verdict.answer == HURTS:
        return scores
    if over_none.low > 0:
        return f"{scores} But against a shuffled copy it gains only {points(over_shuffled)}, so the gain may be luck."
    if over_none.high < 0.02:
        return f"{scores} So if the lexicon helps that model at all, it is by under two points."
    return f"{scores} These rows cannot tell that from no gain. More rows would narrow the interval."


def about_the_best(found: Findings) -> str:
    best = found.best
    arm = "" if best.key == COUNTING else " with the lexicon" if best.lexicon else " without the lexicon"
    text = f"The best model is “{best.name}”{arm}, at {score(best.mean)}."
    if best.linear:
        text += " It is linear: no network did better."
    if best.name != found.verdict.judged and best.key != COUNTING:
        gap = next(gap for _, model, gap in pairs_of(found.models) if model.key == best.key)
        unclear = "" if gap.is_clear else ", which is no clear difference"
        text += f" To that model the lexicon adds {points(gap)}{unclear}."
    return text


def about_the_audit(setup: Setup, audit: AuditFindings) -> str:
    wrong, lacking = (_clear_words(setup, audit, kind) for kind in (MISLEADING, MISSING))
    text = f"The lexicon has a word in {percent(audit.texts_matched)} of the texts."
    text += f" Entries that clearly mislead: {wrong}." if wrong else " No entry clearly misleads."
    return text + (f" Words that it clearly lacks: {lacking}." if lacking else " No word is clearly missing.")


def _clear_words(setup: Setup, audit: AuditFindings, kind: str) -> str:
    clear, hidden = [each for each in audit.lists[kind] if each.clear], audit.withheld_from(kind).clear
    where = " in {}" if kind == MISLEADING else " for {}"
    named = [f"“{each.word}”{_naming(setup, where, each)}" for each in clear[:_NAMED]]
    if len(clear) > _NAMED:
        return in_words([*named, "others"])
    return in_words([*named, *([f"{hidden} that {'is' if hidden == 1 else 'are'} not shown"] if hidden else [])])


def about_withheld(withheld: Withheld) -> str:
    clear = f", {withheld.clear} of them clear" if withheld.clear else ""
    return f"Not shown, since they might be private: {counted(withheld.suggestions, 'suggestion')}{clear}."


def about_revision(revision: RevisionGains) -> str:
    gains = " and ".join(f"{points(each.gap)} for {each.name}" for each in revision.gains)
    changes = counted(revision.changes, "change")
    return f"On {revision.rows:,} rows that had no part in the audit, {changes} gave {gains}."


def about_changed_rows(setup: Setup, found: Findings) -> str:
    changed = found.changed
    roles = {found.best.name: ", which is the best", found.verdict.judged: ", which the verdict is about"}
    role = roles.get(changed.name, ", which is neither the verdict's nor the best")  # in a study of format 1
    return (
        f"With the lexicon, the model “{changed.name}”{role}, got {counted(changed.fixed.rows, 'row')} right that it "
        f"had got wrong, and {changed.broken.rows:,} wrong that it had got right. Some of both is luck. "
        + setup.target.about_right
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


def about_the_scores(setup: Setup, found: Findings) -> list[str]:
    return [reason(setup, found.verdict, found.models), found.worth, about_the_best(found)]


def answer(setup: Setup, found: Findings) -> list[str]:
    """What follows the headline."""
    return [*about_the_scores(setup, found), about_the_audit(setup, found.audit)]


def suggestion(setup: Setup, change: Suggestion) -> str:
    values = ", ".join(f"{column} {value:g}" for column, value in change.new_values.items())
    if values == "listed 1":  # all that a list of words alone says of any
        values = ""
    if change.change == ADD:
        return f"add{_naming(setup, ' to {}', change)}" + f" as {values}" * bool(values)
    if change.change == FLIP:
        return f"reverse{_naming(setup, ' in {}', change)}" + f" to {values}" * bool(values)
    return f"remove{_naming(setup, ' from {}', change)}"


def _naming(setup: Setup, pattern: str, change: Suggestion) -> str:
    """Which lexicon, if there are several."""
    return pattern.format(change.lexicon) if len(setup.lexicons) > 1 else ""


def tally(change: Suggestion) -> str:
    counts = [f"{count:,} {name}" for name, count in change.counts.items()]
    return ", ".join(counts[:_TALLIED] + ["…"] * (len(counts) > _TALLIED))


def models_answer(row: DisputedRow) -> str:
    return row.predicted if row.probability is None else f"{row.predicted}, {percent(row.probability)}"
