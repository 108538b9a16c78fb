"""What a person at a terminal hears while a run goes on."""

from pathlib import Path

from rich.progress import Progress

from condattn.cli.output import tell
from condattn.explanations.coverage import notes_on
from condattn.model.variants import VARIANTS
from condattn.resources import library
from condattn.resources.files.dataset_file import read_labelled, read_test_file
from condattn.runs.watcher import Watcher, seconds_left
from condattn.training.config import Config
from condattn.training.loop import EpochReport


class ConsoleWatcher(Watcher):
    def __init__(self, progress: Progress) -> None:
        self._progress, self._bar = progress, progress.add_task("Loading", total=1)
        self._reports: list[EpochReport] = []

    def stage(self, doing: str, share: float = 0.0) -> None:
        self._progress.update(self._bar, description=doing, completed=share)

    def epoch(self, report: EpochReport) -> None:
        self._reports.append(report)
        tell(
            f"epoch {report.epoch:>2}  loss {report.train_loss:.3f}  validation: loss {report.validation_loss:.3f}, "
            f"score {report.validation_score:.1%}{'  best' if report.best_epoch == report.epoch else ''}"
        )
        self.stage(f"Training, {seconds_left(self._reports):.0f} s or more left", report.epoch / report.last_epoch)


def tell_about_files(config: Config) -> None:
    """What was guessed, merged or skipped in the user's own files."""
    if config.data:
        rows = read_labelled(config.data)
        for note in rows.notes:
            tell(note)
        skipped = {config.data.path: rows.skipped}
        if config.data.test_path:
            skipped[config.data.test_path] = read_test_file(config.data, rows).skipped
        for path in filter(skipped.get, skipped):
            tell(f"Skipped {len(skipped[path]):,} rows of {path}. `condattn resources inspect` says which and why.")
    for lexicon in config.lexicons if VARIANTS[config.variant].uses_lexicons else ():
        if not library.is_named("lexicon", lexicon) and Path(lexicon).is_file():
            for note in notes_on(library.load_lexicon(lexicon)):
                tell(f"{Path(lexicon).name}: {note}")
