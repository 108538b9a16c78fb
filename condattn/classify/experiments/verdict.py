"""Does this lexicon help? It must beat both no lexicon and the same lexicon shuffled."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from condattn.classify.config import MAIN, SHUFFLED, WITHOUT, usual_epochs
from condattn.classify.experiments.bootstrap import Difference, bootstrap
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.table import Cell, cells_of
from condattn.classify.record import RunRecord
from condattn.classify.variants import BASELINE
from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.core.storage import fingerprint, read_json, write_json

HELPS, HURTS, UNCLEAR, PENDING = "helps", "hurts", "no clear difference", "no verdict yet"
_NO_LEXICON = "none"  # the baseline, as an arm
_FILE, _FORMAT_VERSION = "verdicts.json", 1


@dataclass(frozen=True)
class Verdict:
    dataset: str
    variant: str  # the model that was given the lexicons
    answer: str
    reason: str
    seeds: int
    differences: dict[str, Difference]  # the model with the lexicons against each other arm, by that arm's description
    lexicons: list[str]
    date: str  # of the latest run

    @property
    def provenance(self) -> str:
        return (
            f"Lexicon: {', '.join(self.lexicons)}. Model: {self.variant}. Data: {self.dataset}. Trained on {self.date}."
        )

    def __str__(self) -> str:
        gaps = "".join(f" Against {other}: {gap}." for other, gap in self.differences.items())
        return f"The lexicon on {self.dataset}: {self.answer}. {self.reason}{gaps} {self.provenance}"


class _Measured(NamedTuple):
    """What a verdict needs of the test predictions. It holds no label, so it may be passed on."""

    seeds: int
    differences: dict[str, Difference]  # by arm; none until there are enough seeds


Arms = dict[str, Cell]


def verdicts(experiment: Experiment, cells: list[Cell]) -> list[Verdict]:
    """One for each dataset that has a shuffled control, if it was kept or the test predictions were."""
    kept = _kept(experiment)
    return [
        _verdict(experiment, arms, measured)
        for key, arms in _judged(cells).items()
        if (measured := kept.get(key) or _measure(experiment, arms))
    ]


def keep_verdicts(experiment: Experiment) -> None:
    kept, found = _kept(experiment), {}
    for key, arms in _judged(cells_of(experiment.name, experiment.records()[0])).items():
        if (measured := kept.get(key) or _measure(experiment, arms)) and measured.differences:
            found[key] = measured
    if found.keys() - kept.keys():
        stored = {
            key: {"seeds": seeds, "differences": {arm: asdict(each) for arm, each in differences.items()}}
            for key, (seeds, differences) in found.items()
        }
        write_json(experiment.folder / _FILE, {"format_version": _FORMAT_VERSION, "verdicts": stored}, indent=2)


def _kept(experiment: Experiment) -> dict[str, _Measured]:
    """A file that cannot be read is as none: the predictions give it again."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        if (stored := read_json(experiment.folder / _FILE))["format_version"] == _FORMAT_VERSION:
            return {
                key: _Measured(each["seeds"], {arm: Difference(**gap) for arm, gap in each["differences"].items()})
                for key, each in stored["verdicts"].items()
            }
    return {}


def _judged(cells: list[Cell]) -> dict[str, Arms]:
    """Each dataset's arms, under a key that changes with any of their runs."""
    judged = {}
    variants = {cell.dataset: cell.variant for cell in cells if cell.arm == SHUFFLED}  # of two, the later: guided
    for dataset, variant in variants.items():
        own = [cell for cell in cells if cell.dataset == dataset and cell.variant in (BASELINE, variant)]
        runs = fingerprint([record.identity for cell in own for record in cell.records])
        judged[f"{dataset} {runs}"] = {_NO_LEXICON if cell.is_baseline else cell.arm: cell for cell in own}
    return judged


def _measure(experiment: Experiment, arms: Arms) -> _Measured | None:
    by_seed = {arm: _predictions_by_seed(experiment, cell) for arm, cell in arms.items()}
    if not any(by_seed.values()):
        return None
    seeds = sorted(set(by_seed.get(MAIN, ())) & set(by_seed.get(_NO_LEXICON, ())) & set(by_seed[SHUFFLED]))
    if len(seeds) < LEAST_RUNS_FOR_A_VERDICT:
        return _Measured(len(seeds), {})
    complete = {arm: runs for arm, runs in by_seed.items() if runs.keys() >= set(seeds)}
    predicted = {arm: np.array([runs[seed]["predicted"] for seed in seeds]) for arm, runs in complete.items()}
    truth, control = np.array(by_seed[MAIN][seeds[0]]["truth"]), arms[SHUFFLED].records[0]
    return _Measured(len(seeds), bootstrap(truth, predicted, control.metric, len(control.labels)))


def _verdict(experiment: Experiment, arms: Arms, measured: _Measured) -> Verdict:
    records, control = [record for cell in arms.values() for record in cell.records], arms[SHUFFLED].records[0]
    seeds, differences = measured
    if differences:
        cut_short = 2 * sum(map(_was_cut_short, records)) >= len(records)
        answer, reason = judge(differences[_NO_LEXICON], differences[SHUFFLED], cut_short)
    else:
        answer = PENDING
        reason = f"It takes {LEAST_RUNS_FOR_A_VERDICT} runs of each of the three models. Done so far: {seeds} of each."
    return Verdict(
        dataset=control.dataset,
        variant=control.config.variant,
        answer=answer,
        reason=reason,
        seeds=seeds,
        differences={_described(arm): difference for arm, difference in differences.items()},
        lexicons=control.lexicons,
        date=max(map(experiment.date_of, records)),
    )


def _predictions_by_seed(experiment: Experiment, cell: Cell) -> dict[int, dict[str, list[int]]]:
    return {record.config.seed: kept for record in cell.records if (kept := experiment.predictions_of(record))}


def _described(arm: str) -> str:
    names = {_NO_LEXICON: "no lexicon", SHUFFLED: "the lexicon shuffled"}
    return names.get(arm) or f"all but {arm.removeprefix(WITHOUT)}"


def _was_cut_short(record: RunRecord) -> bool:
    epochs = len(record.curves)
    return (
        epochs == record.config.epochs
        and epochs < usual_epochs(record.rows["train"])
        and epochs - record.best_epoch < 3
    )


def judge(over_baseline: Difference, over_shuffled: Difference, cut_short: bool = False) -> tuple[str, str]:
    if over_baseline.low > 0 and over_shuffled.low > 0:
        return HELPS, "It beats both no lexicon and a shuffled copy, so the gain comes from what the lexicon knows."
    if over_baseline.high < 0 and over_shuffled.high < 0:
        return HURTS, "The model does worse with the lexicon than without it, and worse than with a shuffled copy."
    if over_baseline.high < 0:
        return HURTS, "It loses to no lexicon but not clearly to a shuffled copy, so the model's shape may be to blame."
    if cut_short:
        return UNCLEAR, "Most runs reached their limit on epochs while still improving. Allow more, and ask again."
    if over_shuffled.low == over_shuffled.high == 0:
        return UNCLEAR, (
            "Shuffling the lexicon changed no score, so the models gained nothing from what it knows. It may match "
            "too few words, or training may have been too short to learn them."
        )
    if over_baseline.low > 0:
        return UNCLEAR, "It beats no lexicon but not clearly a shuffled copy, so the gain may come from a larger model."
    return UNCLEAR, "The gap to no lexicon is within the noise of seeds and test rows. More test rows would narrow it."
