"""A task that the page asks for, done at once or as a job, and its result as it is kept."""

import datetime
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core import paths
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.core.storage import atomic, fingerprint, read_json, visible_children, write_json
from condattn.corpus import tasks
from condattn.corpus.concordance import Hit
from condattn.corpus.findings import stored_findings
from condattn.corpus.source import SMALL_BYTES, Source
from condattn.files.sheets import writing_sheet
from condattn.jobs.job import Job, all_jobs, start_once

CORPUS = "corpus"  # an order's kind
FORMAT_VERSION = 2
RESULT = "result.json"
HITS_KEPT = 200
_TITLES = {"shares": "Shares", "score": "Scores", "find": "Hits", "next": "Rows to label", "grow": "New words"}


@dataclass(frozen=True)
class Request:
    task: str
    config: dict[str, Any]  # the command's settings
    file: str = ""  # the name of the sheet to write, if any
    versions: list[Any] = field(default_factory=list)  # of the lexicons and the model, which keep their names

    @property
    def title(self) -> str:
        grouping = " and ".join(filter(None, map(self.config.get, ("by", "every"))))
        title = f"{_TITLES[self.task]} in {Path(self.config['input']).name}"
        return f"{title}, by {grouping}" if grouping else title

    @property
    def folder(self) -> Path:
        """With the version, so that what earlier rules counted is not given as the answer to a new request."""
        return paths.home() / "measurements" / fingerprint([FORMAT_VERSION, self])

    @property
    def order(self) -> dict[str, Any]:
        return {"kind": CORPUS, **asdict(self)}

    @property
    def is_small(self) -> bool:
        return Path(self.config["input"]).stat().st_size < SMALL_BYTES


class Result(NamedTuple):
    request: Request
    found: Any
    notes: list[str]
    warnings: list[str]
    made: str
    sheet: Callable[[], bytes]  # what is in `request.file`


def start(request: Request) -> Job:
    return start_once(request.title, [request.order], "")


def corpus_jobs() -> list[Job]:
    return [job for job in all_jobs() if job.kind == CORPUS]


def job_of(request: Request) -> Job | None:
    return next((job for job in corpus_jobs() if job.request == fingerprint([request.order])), None)


def execute(order: dict[str, Any], watcher: Watcher) -> None:
    request = Request(**{name: value for name, value in order.items() if name != "kind"})
    with watcher.running(request.title, 0, every_core=not request.is_small), atomic(request.folder) as draft:
        _run(request, draft, watcher, 1 if request.is_small else None)


def at_once(request: Request) -> Result:
    """In this process, and leaving nothing on disk."""
    with tempfile.TemporaryDirectory() as folder:
        _run(request, Path(folder), Watcher(), 1)
        sheet = Path(folder, request.file).read_bytes() if request.file else b""
        return read_result(Path(folder))._replace(sheet=lambda: sheet)


def _run(request: Request, folder: Path, watcher: Watcher, jobs: int | None) -> None:
    source = tasks.open_source(request.config, watcher, jobs)
    found = _found(source, request, folder / request.file)
    told = {"notes": source.notes, "warnings": source.warnings, "made": f"{datetime.datetime.now():%Y-%m-%d %H:%M}"}
    write_json(folder / RESULT, {"format_version": FORMAT_VERSION, **asdict(request), "found": found, **told})


def _found(source: Source, request: Request, out: Path) -> Any:
    match request.task:
        case "shares":
            return stored_findings(tasks.shares(source, request.config, None))
        case "next":
            return [{"row": each.row, "text": each.text} for each in tasks.next_rows(source, request.config, out)]
        case "grow":
            return [each._asdict() for each in tasks.grow(source, request.config, None)]
        case "score":
            scoring = tasks.score(source, request.config)
            for _ in scoring.blocks(out):
                pass
            return {"rows": scoring.rows, "columns": scoring.summary()}
    first = []
    hits = 0
    negated = 0
    with writing_sheet(out) as append:
        append(Hit._fields)
        for hit in tasks.find(source, request.config):
            append([*hit[:-1], ", ".join(hit.columns)])
            if hits < HITS_KEPT:
                first.append(hit._asdict())
            hits += 1
            negated += hit.negated
    return {"hits": hits, "negated": negated, "first": first}


def read_result(folder: Path) -> Result:
    try:
        stored = read_json(folder / RESULT)
        check_version(folder / RESULT, stored["format_version"], FORMAT_VERSION)
        if stored["format_version"] == 1 and stored["task"] == "score":
            _add_totals(stored["found"]["columns"])
        request = Request(stored["task"], stored["config"], Path(stored["file"]).name, stored["versions"])
        sheet = (folder / request.file).read_bytes
        return Result(request, stored["found"], stored["notes"], stored["warnings"], stored["made"], sheet)
    except UserError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"The result in {folder} is damaged. Delete that folder, and ask again.") from error


def _add_totals(columns: list[dict[str, Any]]) -> None:
    """Format 1 did not count an entry's negated hits apart, and drew its bar as if there were none."""
    for column in columns:
        for driver in column["drivers"]:
            driver["total"] = driver["hits"] * driver["value"]


def kept_results() -> dict[Path, Result]:
    """The newest first, without those that cannot be read."""
    found = {}
    for folder in visible_children(paths.home() / "measurements"):
        with suppress(UserError):
            found[folder] = read_result(folder)
    return dict(sorted(found.items(), key=lambda item: item[1].made, reverse=True))
