"""What a person at a terminal hears while a run goes on."""

from rich.progress import Progress

from condattn.cli.output import tell
from condattn.core.progress import EpochReport, Watcher, seconds_left


class ConsoleWatcher(Watcher):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._bar = progress.add_task("Loading", total=1)
        self._reports: list[EpochReport] = []
        self._steps = 0

    def note(self, text: str) -> None:
        tell(text)

    def warn(self, text: str) -> None:
        tell(f"Warning: {text}")

    def stage(self, doing: str, share: float = 0.0) -> None:
        self._progress.update(self._bar, description=doing, completed=share)

    def step(self, objective: float) -> None:
        self._steps += 1
        self.stage(f"Step {self._steps}: objective {objective:.4f}")

    def epoch(self, report: EpochReport) -> None:
        self._reports.append(report)
        if report.validation_score is not None:  # otherwise there is nothing to follow but the bar
            tell(
                f"epoch {report.epoch:>2}  loss {report.train_loss:.3f}  "
                f"validation: loss {report.validation_loss:.3f}, score {100 * report.validation_score:.1f}"
                f"{'  kept' if report.best_epoch == report.epoch else ''}"
            )
        self.stage(f"Training, {seconds_left(self._reports):.0f} s or more left", report.epoch / report.last_epoch)
