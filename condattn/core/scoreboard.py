"""Readers' or captioners' scores, shipped and the user's own: a table for each dataset."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from condattn.core import escaping, paths
from condattn.core.checkpoint import RECORD
from condattn.core.errors import UserError
from condattn.core.model_store import folders_of_kind
from condattn.core.scored_run import SCORE_NAMES, ScoredRun, read_scored_run
from condattn.core.statistics import TOO_FEW, Gap, Summary, gaps
from condattn.core.storage import fingerprint

KEY = "Test scores in percent, ± the deviation over seeds. A gap is judged by Welch's test, with Holm's correction."


@dataclass(frozen=True)
class Line:
    model: str
    runs: list[ScoredRun]

    def summary(self, score: str) -> Summary:
        values = [100 * run.scores[score] for run in self.runs]
        return Summary(mean(values), stdev(values) if len(values) > 1 else None, len(values))


@dataclass(frozen=True)
class Board:
    lines: list[Line]

    @property
    def first(self) -> ScoredRun:
        return self.lines[0].runs[0]

    @property
    def title(self) -> str:
        return f"{self.first.dataset}: trained on {self.first.rows['train']:,}, tested on {self.first.rows['test']:,}"

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(each for line in self.lines for run in line.runs for each in run.warnings))

    def gaps(self) -> list[Gap | None]:
        """Of each line against the first."""
        first, *others = (line.summary(self.first.metric) for line in self.lines)
        return [None, *gaps(first, others)]

    def table(self) -> list[list[str]]:
        """With its header."""
        scores, metric = list(self.first.scores), self.first.metric
        rows = [["model", *map(SCORE_NAMES.__getitem__, scores), "runs", "against the first"]]
        for line, gap in zip(self.lines, self.gaps(), strict=True):
            gain = line.summary(metric).mean - self.lines[0].summary(metric).mean
            against = f"{gain:+.1f}, {gap.verdict if gap else TOO_FEW}" if line is not self.lines[0] else ""
            rows.append([line.model, *(_figures(line.summary(each)) for each in scores), str(len(line.runs)), against])
        yardsticks = {name: its for line in self.lines for name, its in line.runs[0].yardsticks.items()}
        return rows + [
            [name, *(f"{100 * its[each]:.1f}" for each in scores), "", ""] for name, its in yardsticks.items()
        ]

    def markdown(self) -> str:
        header, *rows = ([escaping.markdown(cell).removeprefix("\\") for cell in row[1:]] for row in self.table())
        names = [escaping.markdown(row[0]) for row in self.table()]
        lines = [f"| {' | '.join([name, *row])} |" for name, row in zip(names, [header, *rows], strict=True)]
        return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1) + "---|", *lines[1:]])

    def to_json(self) -> dict[str, Any]:
        models = [
            {"model": line.model, "scores": [run.scores for run in line.runs], "verdict": gap and gap.verdict}
            for line, gap in zip(self.lines, self.gaps(), strict=True)
        ]
        return {"dataset": self.first.dataset, "rows": self.first.rows, "models": models}


def _figures(summary: Summary) -> str:
    return f"{summary.mean:.1f}" + ("" if summary.sd is None else f" ± {summary.sd:.1f}")


def runs_of(kind: str) -> list[ScoredRun]:
    """The Library says what is wrong with those that cannot be read."""
    shipped = sorted((paths.BUNDLE / "results" / f"{kind}s").glob("*.json"))
    runs = []
    for file in (*shipped, *(folder / RECORD for folder in folders_of_kind(kind).values())):
        with suppress(UserError):
            runs.append(read_scored_run(file))
    return runs


def boards_of(runs: Iterable[ScoredRun]) -> list[Board]:
    """A run that repeats another's data, recipe and seed counts once."""
    found: dict[str, dict[str, dict[int, ScoredRun]]] = defaultdict(lambda: defaultdict(dict))
    for run in runs:
        found[run.fingerprint][fingerprint(run.recipe)].setdefault(run.seed, run)
    return [Board(_lines([list(seeds.values()) for seeds in recipes.values()])) for recipes in found.values()]


def _lines(groups: list[list[ScoredRun]]) -> list[Line]:
    """Where two have one name, the later says how it differs."""
    named: dict[str, ScoredRun] = {}
    lines = []
    for runs in groups:
        earlier = named.setdefault(runs[0].model, runs[0]).recipe
        differences = [f"{name} {value}" for name, value in runs[0].recipe.items() if earlier.get(name) != value]
        lines.append(Line(", ".join([runs[0].model, *differences]), runs))
    return lines
