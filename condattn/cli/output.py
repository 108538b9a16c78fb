"""Results to stdout and progress to stderr."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from condattn.core import escaping
from condattn.core.mentions import with_flags

if TYPE_CHECKING:
    from condattn.runs.table import ScoreTable

Json = Annotated[bool, typer.Option("--json", help="Write JSON to stdout.")]
_UNWRAPPED_WIDTH = 200
_SECONDS_BETWEEN_LINES = 10


def emit_json(value: Any) -> None:
    line = json.dumps(value, default=str)
    print(json.dumps(json.loads(line, object_hook=with_flags_in)) if r"\u0000" in line else line)


def with_flags_in(found: dict[str, Any]) -> dict[str, Any]:
    """In its notes and warnings. Any other string may be a user's text."""
    keys = (key for key in ("notes", "warnings") if isinstance(found.get(key), list | tuple))
    return found | {key: list(map(with_flags, found[key])) for key in keys}


def emit(text: str) -> None:
    print(escaping.terminal(text))


def tell(text: str) -> None:
    print(escaping.terminal(with_flags(text)), file=sys.stderr, flush=True)


def emit_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(escaping.terminal(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(escaping.terminal(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else _UNWRAPPED_WIDTH).print(table)


class _Bars(Progress):
    """Where stderr is redirected, a line now and then stands in for them."""

    told: float | None = None

    def update(self, task_id: TaskID, **changes: Any) -> None:
        super().update(task_id, **changes)
        task = next(task for task in self.tasks if task.id == task_id)
        if self.disable and self.get_time() - (self.told or task.start_time or 0) >= _SECONDS_BETWEEN_LINES:
            self.told = self.get_time()
            tell(f"{task.description}: {task.percentage:.0f}%" if task.completed else task.description)


def bars() -> Progress:
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    shown = sys.stderr.isatty()
    return _Bars(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=not shown)


@contextmanager
def bar(doing: str) -> Iterator[Callable[[float], None]]:
    with bars() as progress:
        task = progress.add_task(escaping.terminal(doing), total=1)
        yield lambda share: progress.update(task, completed=share)


def emit_scores(tables: "Sequence[ScoreTable]") -> None:
    from condattn.runs.formats import entries, lines_under  # which loads NumPy

    for table in tables:
        header, *rows = ([f"{e.in_full} {e.mark}".strip() for e in row] for row in entries(table))
        emit(table.title)
        emit_table(header, rows)
        for line in (*lines_under(table), ""):
            emit(line)
