"""Does this lexicon help? It must beat both no lexicon and the same lexicon shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass

from condattn.classify.config import MAIN, SHUFFLED, WITHOUT, usual_epochs
from condattn.classify.experiments.table import VariantCell
from condattn.classify.record import RunRecord
from condattn.classify.variants import BASELINE
from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.runs.verdict import BETTER, HELPS, HURTS, WORSE, Difference, judge, lexicon_verdict, on_a_split

PENDING = "no verdict yet"
NO_LEXICON = "no lexicon"
_SHUFFLED = "the lexicon shuffled"


@dataclass(frozen=True)
class LexiconVerdict:
    dataset: str
    variant: str  # the model that was given the lexicons
    answer: str
    reason: str
    seeds: int
    differences: dict[str, Difference]  # the model with the lexicons against each other arm, by that arm's description
    lexicons: list[str]
    date: str  # of the latest run

    @property
    def headline(self) -> str:
        """`answer`, with the half that is clear where the other is not."""
        if self.answer != HELPS and self.differences and self.differences[NO_LEXICON].verdict == BETTER:
            return "better, but not clearly for what it knows"
        return self.answer

    @property
    def gaps(self) -> list[str]:
        return [
            f"Against {other}: {gap.verdict}, {gap.gain:+.1f} points (95% interval {gap.low:+.1f} to {gap.high:+.1f})."
            for other, gap in self.differences.items()
        ]

    @property
    def provenance(self) -> str:
        return (
            f"Lexicon: {', '.join(self.lexicons)}. Model: {self.variant}. Data: {self.dataset}. Trained on {self.date}."
        )

    def __str__(self) -> str:
        return " ".join([f"The lexicon on {self.dataset}: {self.headline}.", self.reason, *self.gaps, self.provenance])


def verdicts(cells: Sequence[VariantCell]) -> list[LexiconVerdict]:
    """One for each dataset that has a shuffled control. Of two controls, the later counts: guided's."""
    controls = {cell.dataset: cell for cell in cells if cell.arm == SHUFFLED}
    return [_verdict(each, [cell for cell in cells if cell.dataset == dataset]) for dataset, each in controls.items()]


def _verdict(control: VariantCell, column: list[VariantCell]) -> LexiconVerdict:
    arms = {cell.arm: cell for cell in column if cell.variant == control.variant}
    records = [record for cell in column if cell.variant in (BASELINE, control.variant) for record in cell.records]
    main = arms.pop(MAIN, None)
    differences = {}
    seeds = min(main.gap.runs, control.sample.n) if main and main.gap else 0
    answer = PENDING
    reason = f"It takes {LEAST_RUNS_FOR_A_VERDICT} runs of each of the three models. Done so far: {seeds} of each."
    if main and main.gap and seeds >= LEAST_RUNS_FOR_A_VERDICT:
        differences[NO_LEXICON] = main.gap  # the one that the table marks
        for arm, cell in arms.items():
            name = _SHUFFLED if arm == SHUFFLED else f"all but {arm.removeprefix(WITHOUT)}"
            (differences[name],) = judge(on_a_split(main.sample, cell.sample))
        answer = lexicon_verdict(main.gap, differences[_SHUFFLED])
        reason = reason_for(main.gap, differences[_SHUFFLED], 2 * sum(map(_was_cut_short, records)) >= len(records))
    lexicons = control.records[0].lexicons
    date = max(record.date for record in records)
    return LexiconVerdict(control.dataset, control.variant, answer, reason, seeds, differences, lexicons, date)


def _was_cut_short(record: RunRecord) -> bool:
    epochs = len(record.curves)
    return (
        epochs == record.config.epochs
        and epochs < usual_epochs(record.rows["train"])
        and epochs - record.best_epoch < 3
    )


def reason_for(over_none: Difference, over_shuffled: Difference, cut_short: bool = False) -> str:
    if (answer := lexicon_verdict(over_none, over_shuffled)) == HELPS:
        return "It beats both no lexicon and a shuffled copy, so the gain comes from what the lexicon knows."
    if answer == HURTS and over_shuffled.verdict == WORSE:
        return "The model does worse with the lexicon than without it, and worse than with a shuffled copy."
    if answer == HURTS:
        return "It loses to no lexicon but not clearly to a shuffled copy, so the model's shape may be to blame."
    if over_none.verdict == BETTER:
        return "It beats no lexicon but not clearly a shuffled copy, so the gain may come from a larger model."
    if cut_short:
        return "Most runs reached their limit on epochs while still improving. Allow more, and ask again."
    if abs(over_shuffled.high - over_shuffled.low) < 1e-9 and not over_shuffled.is_clear:
        return (
            "Shuffling the lexicon changed no score, so the models gained nothing from what it knows. It may match "
            "too few words, or training may have been too short to learn them."
        )
    return "The gap to no lexicon is within the noise of seeds and test rows. More test rows would narrow it."
