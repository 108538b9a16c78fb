"""When does a lexicon help? The shipped experiments that cross the word vectors with the number of training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.table import cells_of
from condattn.classify.record import RunRecord
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT
from condattn.core import paths
from condattn.core.wording import in_words
from condattn.resources.catalogue import DEFAULT_VECTORS, RANDOM_VECTORS
from condattn.resources.encoders import OWN_ENCODERS
from condattn.runs.table import MARKS
from condattn.runs.verdict import BETTER, TOO_FEW, WORSE, Difference

FOLDER = "vectors-and-rows"
# From those that know least to those that know most.
VECTORS = {
    RANDOM_VECTORS: "random vectors",
    "spacy-lg": "spaCy's vectors",
    DEFAULT_VECTORS: "our default vectors",
    "FacebookAI/roberta-base": "frozen RoBERTa",
}


@dataclass(frozen=True)
class LexiconGain:
    """What the paper's best model gains over the baseline, in one setting. Its interval stands on its own."""

    vectors: str  # in words
    dataset: str
    rows: int
    baseline: float  # its mean score, in percent
    gap: Difference


def shipped_gains() -> list[LexiconGain]:
    """In the order of `VECTORS`. A setting with too few runs for a verdict is left out."""
    gains = []
    for experiment in Experiment.all_in(paths.BUNDLE / "results" / FOLDER):
        records, _ = experiment.records()
        gains += gains_of(records)
    order = list(VECTORS.values())
    return sorted(gains, key=lambda gain: (order.index(gain.vectors), gain.dataset, gain.rows))


def gains_of(records: Sequence[RunRecord]) -> list[LexiconGain]:
    """From one experiment's records."""
    cells = cells_of(FOLDER, records)
    baselines = {cell.dataset: cell.sample.mean for cell in cells if cell.variant == BASELINE}
    gains = []
    for cell in cells:
        if cell.variant == DEFAULT_VARIANT and cell.gap and cell.verdict != TOO_FEW:
            config = cell.records[0].config
            gain = LexiconGain(
                vectors=VECTORS[config.vectors if config.encoder in OWN_ENCODERS else config.encoder],
                dataset=cell.dataset,
                rows=cell.records[0].rows["train"],
                baseline=baselines[cell.dataset],
                gap=cell.gap,
            )
            gains.append(gain)
    return gains


def sentences_on(gains: Sequence[LexiconGain]) -> list[str]:
    """What the gains say: by vectors, by rows, and how many are clear."""
    by_vectors = {
        name: _mean_gain([gain for gain in gains if gain.vectors == name])
        for name in dict.fromkeys(gain.vectors for gain in gains)
    }
    means = in_words([f"{mean:+.1f} points with {name}" for name, mean in by_vectors.items()])
    on_vectors = f"On average, the lexicons change the score by {means}."
    if list(by_vectors.values()) == sorted(by_vectors.values(), reverse=True):
        on_vectors = f"The less the word vectors know, the more the lexicons add: on average {means}."

    fewest = min(gain.rows for gain in gains)
    most = {gain.dataset: max(other.rows for other in gains if other.dataset == gain.dataset) for gain in gains}
    with_fewest = _mean_gain([gain for gain in gains if gain.rows == fewest])
    with_most = _mean_gain([gain for gain in gains if gain.rows == most[gain.dataset]])

    verdicts = [gain.gap.verdict for gain in gains]
    return [
        on_vectors,
        f"Over all those vectors, they change the score by {with_fewest:+.1f} points with {fewest:,} training rows, "
        f"and by {with_most:+.1f} with all the rows.",
        f"Of the {len(gains)} settings, {verdicts.count(BETTER)} show a clear gain and "
        f"{verdicts.count(WORSE) or 'none'} a clear loss; chance alone would make about one in twenty look clear.",
    ]


def table_of(gains: Sequence[LexiconGain]) -> list[list[str]]:
    """The header, and a row for each dataset and number of training rows."""
    names = list(dict.fromkeys(gain.vectors for gain in gains))
    written = {
        (gain.dataset, gain.rows, gain.vectors): (
            f"{gain.baseline:.1f} {gain.gap.gain:+.1f} ({gain.gap.low:+.1f} to {gain.gap.high:+.1f}) "
            f"{MARKS.get(gain.gap.verdict, '')}"
        ).strip()
        for gain in gains
    }
    table = [["dataset", "training rows", *names]]
    for dataset, rows in sorted({(gain.dataset, gain.rows) for gain in gains}):
        table.append([dataset, f"{rows:,}", *(written.get((dataset, rows, name), "") for name in names)])
    return table


TABLE_KEY = (
    f"Each cell has the baseline's test score in percent, then the points that {DEFAULT_VARIANT} gains over it, with a "
    "95% interval. ▲ marks a clear gain and ▼ a clear loss."
)


def _mean_gain(gains: Sequence[LexiconGain]) -> float:
    return fmean(gain.gap.gain for gain in gains)
