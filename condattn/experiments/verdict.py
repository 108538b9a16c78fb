"""Does this lexicon help? It must beat both no lexicon and the same lexicon shuffled."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from condattn.experiments.folder import Experiment
from condattn.experiments.plan import LEAST_RUNS_FOR_A_VERDICT
from condattn.experiments.table import Cell
from condattn.model.variants import BASELINE
from condattn.training.config import MAIN, SHUFFLED, WITHOUT
from condattn.training.record import RunRecord
from condattn.training.scores import metric_of

HELPS, HURTS, UNCLEAR, PENDING = "helps", "hurts", "no clear difference", "no verdict yet"
_RESAMPLES = 2000
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Difference:
    """In points, with its 95% interval."""

    gain: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.gain:+.1f} points (95% interval {self.low:+.1f} to {self.high:+.1f})"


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


def verdicts(experiment: Experiment, cells: list[Cell]) -> list[Verdict]:
    """One for each dataset that has a shuffled control, if the test predictions were kept."""
    judged = {cell.dataset: cell.variant for cell in cells if cell.arm == SHUFFLED}  # of two, the later: guided
    found = (
        _verdict(experiment, variant, [cell for cell in cells if cell.dataset == dataset])
        for dataset, variant in judged.items()
    )
    return [verdict for verdict in found if verdict]


def _verdict(experiment: Experiment, variant: str, cells: list[Cell]) -> Verdict | None:
    arms = {"none" if cell.is_baseline else cell.arm: cell for cell in cells if cell.variant in (BASELINE, variant)}
    stored = {
        arm: {run.config.seed: kept for run in cell.records if (kept := experiment.predictions_of(run))}
        for arm, cell in arms.items()
    }
    if not any(stored.values()):
        return None
    dataset, first = cells[0].dataset, cells[0].records[0]
    records = [record for cell in arms.values() for record in cell.records]
    about = (arms[SHUFFLED].records[0].lexicons, max(map(experiment.date_of, records)))
    seeds = sorted(set.intersection(*(set(stored.get(arm, ())) for arm in (MAIN, "none", SHUFFLED))))
    if len(seeds) < LEAST_RUNS_FOR_A_VERDICT:
        reason = (
            f"It takes {LEAST_RUNS_FOR_A_VERDICT} runs of each of the three models. Done so far: {len(seeds)} of each."
        )
        return Verdict(dataset, variant, PENDING, reason, len(seeds), {}, *about)

    predicted = {
        arm: np.array([runs[seed]["predicted"] for seed in seeds])
        for arm, runs in stored.items()
        if set(seeds) <= set(runs)
    }
    truth = np.array(stored[MAIN][seeds[0]]["truth"])
    found = bootstrap(truth, predicted, first.metric, len(first.labels))
    answer, reason = judge(found["none"], found[SHUFFLED], 2 * sum(map(_was_cut_short, records)) >= len(records))
    names = {"none": "no lexicon", SHUFFLED: "the lexicon shuffled"}
    differences = {names.get(arm) or f"all but {arm.removeprefix(WITHOUT)}": each for arm, each in found.items()}
    return Verdict(dataset, variant, answer, reason, len(seeds), differences, *about)


def _was_cut_short(record: RunRecord) -> bool:
    return len(record.curves) == record.config.epochs and record.config.epochs - record.best_epoch < 3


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


def bootstrap(truth: np.ndarray, predicted: dict[str, np.ndarray], metric: str, classes: int) -> dict[str, Difference]:
    """The main arm against each other. `predicted` is [seeds, rows] an arm; every arm gets the same draw of both."""
    random, (seeds, rows) = np.random.default_rng(0), predicted[MAIN].shape
    tallies = {arm: _tally(truth * classes + labels, classes**2) for arm, labels in predicted.items()}

    def scores(row_weights: np.ndarray, seed_weights: np.ndarray) -> np.ndarray:
        confusions = ((row_weights @ tally).reshape(-1, seeds, classes, classes) for tally in tallies.values())
        return np.array([(100 * metric_of(metric, each) * seed_weights).mean(axis=1) for each in confusions])

    def draws(count: int, size: int) -> np.ndarray:
        return random.multinomial(size, np.full(size, 1 / size), count)

    step = max(_WEIGHTS_AT_ONCE // max(rows, seeds * classes**2), 1)
    counts = [min(step, _RESAMPLES - done) for done in range(0, _RESAMPLES, step)]
    resampled = np.hstack([scores(draws(count, rows), draws(count, seeds)) for count in counts])  # [arms, resamples]
    observed, main = scores(np.ones((1, rows)), np.ones((1, seeds)))[:, 0], list(predicted).index(MAIN)
    return {
        arm: Difference(
            float(observed[main] - observed[index]),
            *np.percentile(resampled[main] - resampled[index], [2.5, 97.5]).tolist(),
        )
        for index, arm in enumerate(predicted)
        if arm != MAIN
    }


def _tally(cells: np.ndarray, size: int) -> sparse.csr_array:
    """[rows, seeds × size], so that weights on the rows multiply out to each seed's confusion matrix."""
    seeds, rows = cells.shape
    columns = (cells + size * np.arange(seeds)[:, None]).ravel()
    return sparse.csr_array((np.ones(cells.size), (np.tile(np.arange(rows), seeds), columns)), (rows, seeds * size))
