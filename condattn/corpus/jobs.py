"""A task that the page asks for, done at once or as a job, and its result as it is kept."""

import datetime
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core import file_names, paths
from condattn.core.checkpoint import check_version
from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.core.settings import declared
from condattn.core.storage import atomic, fingerprint, read_json, visible_children, write_json
from condattn.corpus import tasks
from condattn.corpus.concordance import Hit
from condattn.corpus.config import Grouping, RegressConfig
from condattn.corpus.findings import ShareFindings, read_findings, stored_findings
from condattn.corpus.projects.folder import Project, project_of
from condattn.corpus.source import SMALL_BYTES, Source
from condattn.files.sheets import writing_sheet
from condattn.jobs.job import Job, all_jobs, start_once

CORPUS = "corpus"  # an order's kind
FORMAT_VERSION = 2
RESULT = "result.json"
HITS_KEPT = 200
_INPUTS = {
    "input": "Texts",
    "data": "Labels",
    "codebook": "Codebook",
    "lexicons": "Lexicons",
    "lexicon": "Lexicon",
    "model": "Model",
    "patterns": "Words",
    "seeds": "Words",
}
_TITLES = {
    "shares": "Shares",
    "regress": "Regression",
    "score": "Scores",
    "find": "Hits",
    "next": "Rows to label",
    "grow": "New words",
}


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
    def inputs(self) -> dict[str, list[str]]:
        """Files by their names, under what they are."""
        given = {title: self.config[name] for name, title in _INPUTS.items() if self.config.get(name)}
        return {
            title: list(map(file_names.of, [each] if isinstance(each, str) else each)) for title, each in given.items()
        }

    @property
    def project(self) -> Project | None:
        return project_of(self.config["input"])

    @property
    def folder(self) -> Path:
        """With the version, so that what earlier rules counted is not given as the answer to a new request."""
        return _results_of(self.project) / fingerprint([FORMAT_VERSION, self])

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


def _results_of(project: Project | None) -> Path:
    return project.results if project else paths.home() / "measurements"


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
        case "regress":
            return stored_findings(tasks.regress(source, request.config, None))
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


def kept_results(project: Project | None = None) -> dict[Path, Result]:
    """The newest first, without those that cannot be read."""
    found = {}
    for folder in visible_children(_results_of(project)):
        with suppress(UserError):
            found[folder] = read_result(folder)
    return dict(sorted(found.items(), key=lambda item: (item[1].made, item[0].stat().st_mtime), reverse=True))


def _apart_from(config: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in config.items() if name not in names}


def with_earlier_labels(request: Request) -> Result | None:
    """A project's latest answer to the same question."""
    changing = ("data", "codebook", "sampling")
    asked = (request.task, _apart_from(request.config, changing))
    results = kept_results(request.project).values() if request.project else ()
    return next(
        (each for each in results if (each.request.task, _apart_from(each.request.config, changing)) == asked), None
    )


def for_report(result: Result) -> ShareFindings:
    """Shares get the project's latest regression, and a regression its latest shares, if their inputs are the same."""
    request = result.request
    found = read_findings(result.found)
    questions = [*declared(Grouping), *declared(RegressConfig)]
    for other in kept_results(request.project).values() if request.project else ():
        is_alike = _apart_from(other.request.config, questions) == _apart_from(request.config, questions)
        if is_alike and {request.task, other.request.task} == {"shares", "regress"}:
            both = {request.task: found, other.request.task: read_findings(other.found)}
            shares = both["shares"]
            regressed = both["regress"]
            return replace(
                shares,
                regression=regressed.regression,
                warnings=list(dict.fromkeys(shares.warnings + regressed.warnings)),
                notes=list(dict.fromkeys(shares.notes + regressed.notes)),
            )
    return found
