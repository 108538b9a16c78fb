"""What `condattn qa` and `condattn caption` do alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from condattn.cli.output import Json, bars, emit, emit_json, emit_scores, tell
from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.runs.record import ScoredRun

Out = Annotated[Path | None, Option(metavar="DIR", help="The folder to make.")]


def train_and_tell(train: Callable[[Watcher], tuple[Path, ScoredRun]], device: str, json: bool) -> None:
    from condattn.cli.watching import ConsoleWatcher

    take_over_process(device, "fp32")
    with bars() as progress:
        folder, run = train(ConsoleWatcher(progress))
    if json:
        return emit_json({"checkpoint": folder, "rows": run.rows, "test": run.scores, "yardsticks": run.references})
    emit(f"Saved as {folder}")
    emit(f"Test: {run.score_text}")
    for name, score in run.references_in(run.metric).items():
        emit(f"For comparison, {name}: {100 * score:.1f}")


def results_command(kind: str, remark: str) -> Callable[..., None]:
    def results(
        markdown: Annotated[bool, Option("--markdown", help="As Markdown.")] = False, json: Json = False
    ) -> None:
        """The scores of the shipped runs and of your own, and which gaps are real."""
        from condattn.runs.formats import as_markdown
        from condattn.runs.scoreboard import by_dataset, runs_of, table_of, to_json

        datasets = by_dataset(runs_of(kind))
        if json:
            return emit_json(list(map(to_json, datasets)))
        tables = list(map(table_of, datasets))
        if markdown:
            print(as_markdown(tables), end="")
        else:
            emit_scores(tables)
        tell(remark)

    return results
