"""What `condattn qa` and `condattn caption` do alike."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from condattn.cli.output import Json, bars, emit, emit_json, emit_table, tell
from condattn.core.hardware import take_over_process
from condattn.core.progress import Watcher
from condattn.core.scored_run import ScoredRun

Out = Annotated[Path | None, Option(metavar="DIR", help="The folder to make.")]


def train_and_tell(train: Callable[[Watcher], tuple[Path, ScoredRun]], device: str, json: bool) -> None:
    from condattn.cli.watching import ConsoleWatcher

    take_over_process(device, "fp32")
    with bars() as progress:
        folder, run = train(ConsoleWatcher(progress))
    if json:
        return emit_json({"checkpoint": folder, "rows": run.rows, "test": run.scores, "yardsticks": run.yardsticks})
    emit(f"Saved as {folder}")
    emit(f"Test: {run.score_text}")
    for name, scores in run.yardsticks.items():
        emit(f"For comparison, {name}: {100 * scores[run.metric]:.1f}")


def results_command(kind: str, remark: str) -> Callable[..., None]:
    def results(
        markdown: Annotated[bool, Option("--markdown", help="As Markdown.")] = False, json: Json = False
    ) -> None:
        """The scores of the shipped runs and of your own, and which gaps are real."""
        from condattn.core.scoreboard import KEY, boards_of, runs_of

        boards = boards_of(runs_of(kind))
        if json:
            return emit_json([board.to_json() for board in boards])
        for board in boards:
            emit(board.title)
            header, *rows = board.table()
            print(f"\n{board.markdown()}\n") if markdown else emit_table(header, rows)
        tell(f"{KEY} {remark}")

    return results
