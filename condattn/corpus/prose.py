"""Figures in words, for the report, the page and the terminal."""

import math
from collections.abc import Mapping
from typing import Any

from condattn.core.wording import counted, in_words
from condattn.corpus.findings import (
    FEW_ROWS,
    CoderAgreement,
    Coefficient,
    GroupDifference,
    RegressionFindings,
    Share,
    ShareFindings,
)
from condattn.corpus.groups import NO_DATE

_LEAST_GAIN = 1.05
_RELIABLE = 0.8
_TENTATIVE = 0.667
ABOUT_UNCERTAIN = "Uncertain rows train the model, but are not a random sample, so they cannot correct shares."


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
    return roughly(share.worth)


def roughly(count: float) -> str:
    """To two digits, for one that is an estimate itself."""
    return f"{float(f'{count:.2g}'):,.0f}"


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


def coefficient(each: Coefficient, value: float | None) -> str:
    """With two decimals, or more where a column's unit makes the interval narrower than those would show."""
    if value is None:
        return "–"
    decimals = min(max(2, 1 - math.floor(math.log10(each.high - each.low or 1))), 10)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def index(value: float | None) -> str:
    """Such as alpha or kappa."""
    return "–" if value is None else f"{value:z.2f}".replace("-", "−")


def agreement_headline(found: CoderAgreement) -> str:
    return f"Krippendorff's alpha is {index(found.alpha)} (95% interval: {index(found.low)} to {index(found.high)})."


def about_agreement(found: CoderAgreement) -> list[str]:
    rows = f"{found.coders} coders shared {counted(found.rows, 'row')}, and disagreed on {found.disagreements:,}."
    if found.kappa is not None:
        rows += f" Cohen's kappa is {index(found.kappa)}."
    if found.low >= _RELIABLE:
        verdict = "That is reliable"
    elif found.high < _TENTATIVE:
        verdict = "That is too low to rely on, so make the codebook clearer"
    elif found.low >= _TENTATIVE:
        verdict = "That is enough for tentative conclusions"
    else:
        verdict = "The interval leaves open whether that is enough"
    return [rows, f"{verdict}. Krippendorff asks for {_RELIABLE}, or {_TENTATIVE} for tentative conclusions."]


def coefficient_legend() -> dict[str, str]:
    return {"corrected coefficient, with its 95% interval": "#2f7fc1", "from the model's plain answers": "#e69f00"}


def coefficient_unit(found: RegressionFindings) -> str:
    return f"log odds of “{found.outcome}”" if found.is_logistic else "points of the rating"


def coefficient_interval(each: Coefficient) -> str:
    return f"{coefficient(each, each.low)} to {coefficient(each, each.high)}"


def odds_ratio(each: Coefficient) -> str:
    return coefficient(each, math.exp(each.estimate)) if abs(each.estimate) < 15 else "–"


def regression_headline(found: RegressionFindings) -> str:
    """About the term whose interval lies furthest from zero, for its width."""
    what = f"“{found.outcome}”" if found.is_logistic else "the rating"
    if not (clear := [each for each in found.coefficients[1:] if each.low > 0 or each.high < 0]):
        return f"No term is clearly related to {what}: every interval includes zero."
    best = max(clear, key=lambda each: abs(each.estimate) / (each.high - each.low + 1e-12))
    up, down = ("likelier", "less likely") if found.is_logistic else ("higher", "lower")
    where = f"for “{best.term}” than for “{best.reference}”" if best.reference else f"with each unit of “{best.term}”"
    size = f"{coefficient(best, best.estimate)} {'in log odds' if found.is_logistic else 'points'}"
    claim = (
        f"{what} is {up if best.estimate > 0 else down} {where}: {size} (95% interval: {coefficient_interval(best)})."
    )
    return claim[0].upper() + claim[1:]


def about_regression(found: RegressionFindings) -> str:
    terms = found.coefficients[1:]
    clear = sum(each.low > 0 or each.high < 0 for each in terms)
    about = f"A model read {found.rows:,} texts, and {found.labelled:,} labelled ones corrected it."
    if len(terms) > 1:
        about += f" Zero lies outside {clear} of the {len(terms)} intervals, each of which is for its term alone."
    return f"{about} Each column's terms hold the other columns fixed." if len(found.on) > 1 else about


def drawn(found: ShareFindings, label: str) -> list[Share]:
    """The groups that a chart can show."""
    return [each for each in found.groups(label) if each.labelled and each.period != NO_DATE]
