"""Figures in words, for the report, the page and the terminal."""

from collections.abc import Mapping
from typing import Any

from condattn.core.wording import counted, in_words
from condattn.corpus.findings import FEW_ROWS, GroupDifference, Share, ShareFindings
from condattn.corpus.groups import NO_DATE

_LEAST_GAIN = 1.05
ABOUT_UNCERTAIN = "Uncertain rows train the model, but are no random sample, so they cannot correct shares."


def legend(share: Share) -> dict[str, str]:
    """A chart's two colours."""
    return {f"corrected {share.NOUN}, with its 95% interval": "#2f7fc1", f"the model's {share.PLAIN}": "#e69f00"}


def figure(share: Share, value: float | None) -> str:
    return "–" if value is None else share.number(value) + share.UNIT


def estimate(share: Share) -> str:
    return "unknown" if share.share is None else figure(share, share.share)


def mean_score(column: Mapping[str, Any]) -> str:
    """Of a column in `Scoring.summary`."""
    return "–" if column["mean"] is None else format(column["mean"], ".2%" if column["is_category"] else ".2f")


def interval(share: Share) -> str:
    return f"{share.number(share.low)} to {figure(share, share.high)}"


def points(gap: GroupDifference, whole: Share) -> str:
    size, low, high = map(whole.number, (gap.difference, gap.low, gap.high))
    return f"{size}{whole.GAP_UNIT} ({low} to {high})".replace("-", "−")


def worth(share: Share) -> str:
    """Rounded, since it is an estimate itself."""
    return f"{float(f'{share.worth:.2g}'):,.0f}"


def grouping(found: ShareFindings) -> str:
    return " and ".join(filter(None, [found.by, found.every]))


def question(found: ShareFindings) -> str:
    asked = f"{found.shares[0].NOUN.capitalize()}s in {found.corpus}"
    return f"{asked}, by {grouping(found)}" if grouping(found) else asked


def headline(whole: Share) -> str:
    found = estimate(whole)
    texts = f"the {whole.rows:,} texts"
    claim = (
        f"{found} of {texts} are “{whole.label}”" if whole.UNIT else f"The mean “{whole.label}” of {texts} is {found}"
    )
    return f"{claim} (95% interval: {interval(whole)})."


def about_groups(found: ShareFindings, label: str) -> str:
    if not (groups := found.groups(label)):
        return ""
    if not (gaps := found.differences_in(label)):
        return "No two groups with labelled rows can be compared."
    compared = f"Of {counted(len(gaps), 'pair')} of groups compared"
    if found.compared:
        compared += f" ({found.compared})"
    if not (clear := [gap for gap in gaps if gap.clear]):
        return f"{compared}, none differs clearly in “{label}”. More labelled rows may yet tell them apart."
    shares = {each.group: estimate(each) for each in groups}
    best = clear[0]
    return (
        f"The clearest difference: “{label}” is {shares[best.first]} for {best.first} and "
        f"{shares[best.second]} for {best.second}, a gap of {points(best, groups[0])}. "
        f"{compared}, {len(clear)} {'differ' if clear[1:] else 'differs'} clearly."
    )


def about_clear(pairs: int) -> str:
    return f"Each interval is for its pair alone. “Clear” also allows for looking at {counted(pairs, 'pair')}."


def about_the_model(whole: Share) -> str:
    how = f"A model read every text, and {whole.labelled:,} labelled ones corrected it."
    if whole.worth < _LEAST_GAIN * whole.labelled:
        return f"{how} That is hardly more precise than those labels alone."
    return f"{how} That is as precise as {worth(whole)} labelled rows alone."


def about_counting(whole: Share) -> str:
    fit = "which is within" if whole.low <= whole.counted <= whole.high else "which is outside"
    return f"The {whole.PLAIN} of the model's predictions gives {figure(whole, whole.counted)}, {fit} the interval."


def about_few_rows(found: ShareFindings) -> list[str]:
    groups = found.groups(found.overall[0].label)
    lines = []

    def named(some: list[Share]) -> str:
        return f"{len(some)} of the {len(groups)} groups" if some[3:] else in_words([f"“{s.group}”" for s in some])

    if few := [each for each in groups if each.note and each.labelled]:
        lines.append(
            f"Fewer than {FEW_ROWS} labelled rows leave wide intervals for {named(few)}. Label more random rows."
        )
    if none := [each for each in groups if not each.labelled]:
        lines.append(f"No labelled row falls in {named(none)}, so nothing corrects the model there.")
    return lines


def answer(found: ShareFindings, whole: Share) -> list[str]:
    about_model = f"{about_the_model(whole)} {about_counting(whole)}"
    return list(filter(None, [about_groups(found, whole.label), about_model]))


def drawn(found: ShareFindings, label: str) -> list[Share]:
    """The groups that a chart can show."""
    return [each for each in found.groups(label) if each.labelled and each.period != NO_DATE]
