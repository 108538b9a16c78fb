"""Shares or the mean rating in a corpus and in its groups, corrected by a random labelled sample."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, groupby, pairwise

import numpy as np
import scipy
from sklearn.metrics import f1_score

import condattn
from condattn.core import escaping, file_names
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import flags_of
from condattn.core.wording import counted, listed
from condattn.corpus import ppi
from condattn.corpus.agreement import measure_agreement
from condattn.corpus.config import ModelConfig, RegressConfig, ReportConfig
from condattn.corpus.findings import FEW_ROWS, CoderAgreement, GroupDifference, Share, ShareFindings, share_type
from condattn.corpus.groups import NO_DATE, Group, Groups, ordered
from condattn.corpus.labelled import LabelledSample, identity
from condattn.corpus.linear import FOLDS
from condattn.corpus.models import CorpusModel, CrossFitted, Predicted, model_for
from condattn.corpus.regression import Regressing
from condattn.corpus.source import Source
from condattn.data.codebook import Code, Codebook
from condattn.data.knowledge import Knowledge
from condattn.data.targets import RATING
from condattn.files.text_stream import Block

_MOST_FOR_ALL_PAIRS = 12
_SUSPICIOUS = 0.001  # the p-value at which a sample is said not to look random


@dataclass
class _Tally:
    """Of one group's rows."""

    predictions: ppi.Moments
    counted: np.ndarray  # [classes]

    def __add__(self, other: "_Tally") -> "_Tally":
        return _Tally(self.predictions + other.predictions, self.counted + other.counted)


def measure_shares(
    source: Source,
    labelled: LabelledSample,
    knowledge: Knowledge,
    *,
    groups: Groups,
    model: ModelConfig,
    report: ReportConfig,
    regression: RegressConfig | None,
    flags: list[str],
) -> ShareFindings:
    """A regression is fitted to the same predictions, so the corpus is predicted once for both.

    `flags` are those of the command that would give these shares again.
    """
    if not len(sample := np.flatnonzero(labelled.is_random)):
        raise UserError("Every labelled row was picked as uncertain, and shares need a random sample. Add one.")
    groups.survey(labelled)
    regressing = Regressing(source, regression, labelled) if regression else None
    fitted = model_for(source, labelled, knowledge, model)
    tallies, copies = _tally(source, groups, labelled, _predictions(source, fitted, regressing))
    members, inside = _place(source, groups, labelled, copies, set(tallies))

    def estimate(tally: _Tally, rows: list[int], overall: ppi.Estimate | None = None) -> ppi.Estimate:
        rest = tally.predictions - ppi.Moments.of(fitted.unseen.values[[row for row in rows if row in inside]])
        return ppi.estimate(labelled.target, labelled.truth[rows], fitted.unseen.values[rows], rest, overall)

    first, *others = tallies.values()
    total = sum(others, first)
    overall = estimate(total, sample.tolist())
    shares = _shares(None, overall, total, labelled, sample.tolist())
    estimates = {
        group: estimate(tallies[group], members[group], overall) for group in ordered(set(tallies)) if group.name
    }
    for group, found in estimates.items():
        shares += _shares(group, found, tallies[group], labelled, members[group])
    _check_sample(source, fitted.unseen.values[sample], total, tallies, members)
    pairs, compared = _pairs({group: tallies[group].predictions.rows for group in estimates if members[group]})
    regressed = None
    if regressing:
        regressed = regressing.findings(fitted.unseen, _command("regress", [*flags, *flags_of(regression)]))
    return ShareFindings(
        corpus=source.name,
        task=labelled.target.TASK,
        about_right=labelled.target.about_right,
        by=groups.by,
        every=groups.every,
        model=fitted.about,
        folds=FOLDS if isinstance(fitted.model, CrossFitted) else 0,
        accuracy=float(labelled.target.is_right(fitted.unseen.labels, labelled.labels)[sample].mean()),
        picked=len(labelled.texts) - len(sample),
        coded_by_several=labelled.judgements.coded_by_several,
        disputed=len(labelled.judgements.disputed),
        shares=shares,
        differences=_differences(pairs, estimates, labelled.target.names),
        compared=compared,
        warnings=list(source.warnings),
        notes=list(source.notes),
        command=_command("shares", flags),
        date=datetime.date.today().isoformat(),
        version=condattn.__version__,
        score=_score(labelled, fitted.unseen, sample),
        parts=fitted.parts,
        codebook=_codes_to_show(knowledge.codebook),
        sampling=report.sampling or "",
        agreement=_agreement(labelled),
        regression=regressed,
    )


def _command(task: str, flags: list[str]) -> str:
    return file_names.in_command(escaping.shell(["condattn", "corpus", task, *flags, f"--out={task}"]))


def _score(labelled: LabelledSample, unseen: Predicted, sample: np.ndarray) -> float | None:
    truth = labelled.labels[sample]
    answers = unseen.labels[sample]
    if labelled.target.TASK != RATING:
        return float(f1_score(truth, answers, average="macro", zero_division=np.nan))
    return float(np.corrcoef(truth, answers)[0, 1]) if np.ptp(truth) and np.ptp(answers) else None


def _codes_to_show(codebook: Codebook | None) -> list[Code]:
    """A lexicon has too many entries to list, and they may be licensed."""
    if codebook is None:
        return []
    return [replace(code, keywords=()) if codebook.is_lexicon else code for code in codebook.codes]


def _agreement(labelled: LabelledSample) -> CoderAgreement | None:
    with suppress(UserError):  # there is one coder, or no two labels differ
        return measure_agreement(labelled.judgements, labelled.target)
    return None


def _predictions(
    source: Source, fitted: CorpusModel, regressing: Regressing | None
) -> Iterator[tuple[Block, Predicted]]:
    for block, predicted in source.map(fitted.model, "Predicting", fitted.is_slow):
        if regressing:
            regressing.add(block, predicted)
        yield block, predicted


def _tally(
    source: Source, groups: Groups, labelled: LabelledSample, predictions: Iterable[tuple[Block, Predicted]]
) -> tuple[dict[Group, _Tally], dict[bytes, Counter[Group]]]:
    """Also gives the groups in which each labelled text stands."""
    wordless = 0
    tallies: dict[Group, _Tally] = {}
    copies = {identity(text): Counter[Group]() for text in labelled.texts}
    for block, predicted in predictions:
        rows: dict[Group, list[int]] = defaultdict(list)
        for row, group in enumerate(groups.of_block(block)):
            if not predicted.has_words[row]:
                wordless += 1
                continue
            rows[group].append(row)
            if (places := copies.get(identity(block.texts[row]))) is not None:
                places[group] += 1
        for group, own in rows.items():
            new = _Tally(
                ppi.Moments.of(predicted.values[own]), labelled.target.matrix(predicted.labels[own]).sum(axis=0)
            )
            tallies[group] = tallies[group] + new if group in tallies else new
    if not tallies:
        raise UserError(
            f"The column {source.stream.text_column!r} of {source.name} has no text. Change {mention('text-column')}."
        )
    if wordless:
        source.note(f"Left out {counted(wordless, 'row')} of {source.name} without a text.")
    return tallies, copies


def _place(
    source: Source, groups: Groups, labelled: LabelledSample, copies: dict[bytes, Counter[Group]], known: set[Group]
) -> tuple[dict[Group, list[int]], set[int]]:
    """Each group's rows of the random sample, and those that are in the corpus.

    A row's group is what its own file says, or else that of one of its copies in the corpus, at random.
    """
    draw = np.random.default_rng(0)
    members: dict[Group, list[int]] = defaultdict(list)
    inside: set[int] = set()
    sample = np.flatnonzero(labelled.is_random).tolist()
    for row in sample:
        places = copies[identity(labelled.texts[row])]
        group = groups.of_labelled(labelled, row)
        if group is None and places.total():
            group = list(places)[draw.choice(len(places), p=np.array(list(places.values())) / places.total())]
        if group is not None:
            members[group].append(row)
            if places[group]:
                places[group] -= 1
                inside.add(row)
    if not any(members[group] for group in known):
        raise UserError(
            f"No labelled row belongs to a group of {source.name}. Give the labelled file the same "
            f"{listed(groups.columns)}, or take its texts from {source.name}."
        )
    if strangers := [group.name for group in members if group not in known]:
        source.warn(f"{source.name} has no text in {listed(strangers)}, whose labelled rows count only for the whole.")
    if outside := len(sample) - len(inside):
        note = (
            f"{source.name} lacks {outside:,} of the {counted(len(sample), 'labelled row')}, so they are taken to be a "
            "random sample from the same source."
        )
        unplaced = len(sample) - sum(map(len, members.values()))
        source.note(f"{note} {unplaced:,} of them have no group." if unplaced else note)
    return members, inside


def _shares(
    group: Group | None, found: ppi.Estimate, tally: _Tally, labelled: LabelledSample, rows: list[int]
) -> list[Share]:
    size = tally.predictions.rows
    note = ""
    if not rows:
        note = "no labelled row, so nothing corrects the model"
    elif len(rows) < FEW_ROWS:
        note = f"wide, with only {counted(len(rows), 'labelled row')}"
    truth = labelled.truth[rows]
    return [
        share_type(labelled.target.TASK)(
            group=group.name if group else None,
            label=label,
            share=float(found.share[at]) if rows else None,
            low=float(found.low[at]),
            high=float(found.high[at]),
            counted=float(tally.counted[at] / size),
            rows=size,
            labelled=len(rows),
            labels_alone=float(truth[:, at].mean()) if rows else None,
            worth=float(len(rows) / found.ratio[at]),
            value=group.value if group else None,
            period=group.period if group else None,
            note=note,
        )
        for at, label in enumerate(labelled.target.names)
    ]


def _pairs(sizes: dict[Group, int]) -> tuple[list[tuple[Group, Group]], str]:
    """Not all where there are many, since each one makes it harder for any to count as clear."""
    groups = [group for group in sizes if group.period != NO_DATE]
    if len(groups) <= _MOST_FOR_ALL_PAIRS:
        return list(combinations(groups, 2)), ""
    if groups[0].period:
        runs = [list(run) for _, run in groupby(groups, lambda group: group.value)]
        pairs: list[tuple[Group, Group]] = []
        for run in runs:
            pairs += pairwise(run)
            if len(run) > 2:
                pairs.append((run[0], run[-1]))
        return pairs, "each period with the next, and the first with the last"
    largest = max(groups, key=sizes.__getitem__)
    return [(group, largest) for group in groups if group != largest], "each group with the largest"


def _differences(
    pairs: list[tuple[Group, Group]], estimates: dict[Group, ppi.Estimate], classes: tuple[str, ...]
) -> list[GroupDifference]:
    gaps = [ppi.difference(estimates[first], estimates[second]) for first, second in pairs]
    found = []
    for at, label in enumerate(classes):
        are_clear = ppi.are_clear(np.array([gap[3, at] for gap in gaps])).tolist()
        for (first, second), gap, is_clear in zip(pairs, gaps, are_clear, strict=True):
            size, low, high, _ = gap[:, at].tolist()
            if size < 0:
                found.append(GroupDifference(label, second.name, first.name, -size, -high, -low, is_clear))
            else:
                found.append(GroupDifference(label, first.name, second.name, size, low, high, is_clear))
    return found


def _check_sample(
    source: Source, predicted: np.ndarray, total: _Tally, tallies: dict[Group, _Tally], members: dict[Group, list[int]]
) -> None:
    """The correction is only as good as the sample is random, and the commonest faults show."""
    whole = total.predictions
    placed = sum(len(members[group]) for group in tallies)
    z = (predicted.mean(axis=0) - whole.mean) / np.sqrt(whole.variance / len(predicted) + 1e-12)
    if 2 * scipy.special.ndtr(-np.abs(z).max()) * len(z) < _SUSPICIOUS:
        source.warn(
            "The labelled rows do not look like a random sample: the model's answers for them differ from those for "
            "the corpus. If they were chosen by class or by keyword, these shares are wrong. Label random rows."
        )
    for group, tally in tallies.items():
        part = tally.predictions.rows / whole.rows
        if scipy.stats.binomtest(len(members[group]), placed, part).pvalue * len(tallies) < _SUSPICIOUS:
            source.warn(
                f"The labelled rows do not look like a random sample: {group.name} has {part:.0%} of the texts and "
                f"{len(members[group]) / placed:.0%} of the labels. If they are random within each group, the groups' "
                "shares hold, but not those of the whole."
            )
            break
