"""Which row a coder gets next, and every label that was ever given, in SQLite.

Each method is one transaction, which is on disk when it returns. No label is deleted: one that is undone or replaced
is marked so, and the others *stand*.
"""

import datetime
import json
import math
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core.errors import UserError
from condattn.corpus.config import RANDOM, UNCERTAIN
from condattn.data.targets import Cell
from condattn.files.coding_tools import DISPUTED

SECONDS_HELD = 30 * 60  # after which a row that a coder has left on screen goes to another
_SCHEMA = """
CREATE TABLE texts (row INTEGER PRIMARY KEY, text TEXT NOT NULL, cells TEXT NOT NULL);
CREATE TABLE queue (
    position INTEGER PRIMARY KEY, row INTEGER NOT NULL, picked TEXT NOT NULL, lot REAL NOT NULL,
    suggestion TEXT NOT NULL, UNIQUE (row, picked));
CREATE TABLE claims (
    row INTEGER NOT NULL, picked TEXT NOT NULL, coder TEXT NOT NULL, until REAL NOT NULL,
    PRIMARY KEY (row, picked, coder));
CREATE TABLE labels (
    id INTEGER PRIMARY KEY, row INTEGER NOT NULL, picked TEXT NOT NULL, coder TEXT NOT NULL, label TEXT,
    file TEXT NOT NULL, made TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'stands');
CREATE INDEX labels_by_row ON labels (row, picked);
CREATE VIEW standing AS SELECT * FROM labels WHERE state = 'stands';
"""
# The rows that this coder has not answered, and that others have neither labelled nor claimed often enough.
_OPEN_ROWS = """
SELECT row, text, cells, suggestion FROM queue q JOIN texts USING (row)
WHERE picked = :picked AND {which}
AND NOT EXISTS (SELECT 1 FROM standing s WHERE s.row = q.row AND s.picked = q.picked AND coder = :coder)
AND (SELECT count(*) FROM standing s WHERE s.row = q.row AND s.picked = q.picked AND label IS NOT NULL)
  + (SELECT count(*) FROM claims c WHERE c.row = q.row AND c.picked = q.picked AND coder != :coder AND until > :now)
  < 1 + (lot < :shared)
ORDER BY position LIMIT :rows
"""
_CLAIMED = "row IN (SELECT row FROM claims WHERE coder = :coder AND picked = :picked)"


class CorpusRow(NamedTuple):
    number: int  # in the corpus. Below zero for a labelled text that the corpus lacks
    text: str
    cells: dict[str, str]  # of the other columns
    suggestion: str = ""


class GivenLabel(NamedTuple):
    row: CorpusRow
    picked: str  # random, uncertain, or disputed for a decision
    coder: str
    label: Cell | None  # None if the coder skipped the row
    file: str = ""  # that it came in. Empty if it was given on the page


class CoderCounts(NamedTuple):
    labelled: int
    skipped: int


class Ledger:
    def __init__(self, file: Path) -> None:
        self._file = file

    def create(self) -> None:
        with closing(sqlite3.connect(self._file)) as database:
            database.executescript(f"BEGIN; {_SCHEMA} COMMIT;")

    @contextmanager
    def _transaction(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[sqlite3.Connection]:
        address = f"{self._file.absolute().as_uri()}?mode=rw"  # so that a deleted project is not made anew
        try:
            with closing(sqlite3.connect(address, timeout=30, isolation_level=None, uri=True)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute(begin)
                yield database
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"The labels in {self._file} cannot be read or saved: {error}. Check that the project is still there, "
                "and that the disk has room."
            ) from error

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._transaction("BEGIN") as database:
            return database.execute(query, values).fetchall()

    def queued(self) -> set[int]:
        """The rows that have been drawn at random so far."""
        return {row for (row,) in self._read("SELECT row FROM queue WHERE picked = ?", RANDOM)}

    def enqueue(self, picked: str, rows: Iterable[CorpusRow], lots: Iterable[float]) -> None:
        """A row goes to two coders if its lot is below the project's share. New uncertain rows replace the old."""
        with self._transaction() as database:
            if picked == UNCERTAIN:
                held = "SELECT row FROM claims WHERE picked = ?1"
                database.execute(f"DELETE FROM queue WHERE picked = ?1 AND row NOT IN ({held})", [picked])
            for row, lot in zip(rows, lots, strict=False):
                _keep_text(database, row)
                values = [row.number, picked, lot, row.suggestion]
                database.execute("INSERT OR IGNORE INTO queue VALUES (NULL, ?, ?, ?, ?)", values)

    def take(self, coder: str, picked: str, shared: float, rows: int = 1, for_good: bool = False) -> list[CorpusRow]:
        """The coder's next rows, which stay the same until they are answered. Those of a sheet are held `for_good`."""
        now = time.time()
        values = {"coder": coder, "picked": picked, "shared": shared, "now": now}
        with self._transaction() as database:
            found = database.execute(_OPEN_ROWS.format(which=_CLAIMED), values | {"rows": rows}).fetchall()
            found += database.execute(_OPEN_ROWS.format(which=f"NOT {_CLAIMED}"), values | {"rows": rows - len(found)})
            for number, *_ in found:
                _claim(database, number, picked, coder, math.inf if for_good else now + SECONDS_HELD)
        return [CorpusRow(number, json.loads(text), json.loads(cells), guess) for number, text, cells, guess in found]

    def add(self, labels: Iterable[GivenLabel]) -> int:
        """All or none. Each replaces its coder's earlier one, and a decision anyone's. Gives how many are new."""
        made = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        same = "row = :row AND picked = :picked AND (coder = :coder OR picked = :disputed) AND state = 'stands'"
        new = 0
        with self._transaction() as database:
            for each in labels:
                label = None if each.label is None else json.dumps(each.label)
                values = each._asdict() | {"row": each.row.number, "label": label, "made": made, "disputed": DISPUTED}
                if database.execute(f"SELECT 1 FROM labels WHERE {same} AND label IS :label", values).fetchone():
                    continue
                _keep_text(database, each.row)
                database.execute(f"UPDATE labels SET state = 'replaced' WHERE {same}", values)
                database.execute(
                    "INSERT INTO labels VALUES (NULL, :row, :picked, :coder, :label, :file, :made, 'stands')", values
                )
                database.execute("DELETE FROM claims WHERE row = :row AND picked = :picked AND coder = :coder", values)
                new += 1
        return new

    def latest(self, coder: str, picked: str) -> GivenLabel | None:
        """What `undo` would take back."""
        found = self._labels("coder = ? AND picked = ? AND file = '' ORDER BY id DESC LIMIT 1", coder, picked)
        return found[0] if found else None

    def undo(self, given: GivenLabel) -> None:
        """Its row is the coder's again."""
        key = [given.row.number, given.picked, given.coder]
        with self._transaction() as database:
            same = "row = ? AND picked = ? AND coder = ? AND state = 'stands'"
            database.execute(f"UPDATE labels SET state = 'undone' WHERE {same}", key)
            if given.picked != DISPUTED:
                _claim(database, given.row.number, given.picked, given.coder, time.time() + SECONDS_HELD)

    def bring_back_skipped(self, coder: str) -> None:
        with self._transaction() as database:
            database.execute("UPDATE labels SET state = 'undone' WHERE coder = ? AND label IS NULL", [coder])

    def labels(self) -> list[GivenLabel]:
        """Those that stand, with skips and decisions, the oldest first."""
        return self._labels("1 ORDER BY id")

    def _labels(self, which: str, *values: object) -> list[GivenLabel]:
        query = (
            f"SELECT row, text, cells, picked, coder, label, file FROM standing JOIN texts USING (row) WHERE {which}"
        )
        return [
            GivenLabel(CorpusRow(row, json.loads(text), json.loads(cells)), picked, coder, _cell(label), file)
            for row, text, cells, picked, coder, label, file in self._read(query, *values)
        ]

    def labelled_rows(self) -> int:
        return int(self._read("SELECT count(DISTINCT row) FROM standing WHERE label IS NOT NULL")[0][0])

    def shared_rows(self) -> int:
        """How many have labels from several coders."""
        labelled = "SELECT 1 FROM standing WHERE label IS NOT NULL AND picked != ?"
        return len(self._read(f"{labelled} GROUP BY row, picked HAVING count(*) > 1", DISPUTED))

    def coders(self) -> dict[str, CoderCounts]:
        query = "SELECT coder, count(label), count(*) - count(label) FROM standing WHERE picked != ? GROUP BY coder"
        return {coder: CoderCounts(labelled, skipped) for coder, labelled, skipped in self._read(query, DISPUTED)}


def _keep_text(database: sqlite3.Connection, row: CorpusRow) -> None:
    """As JSON, which holds any string. SQLite takes no half of a surrogate pair, as a tweet that was cut may have."""
    values = [row.number, json.dumps(row.text), json.dumps(row.cells)]
    database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", values)


def _claim(database: sqlite3.Connection, row: int, picked: str, coder: str, until: float) -> None:
    query = "INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)"
    database.execute(query, [row, picked, coder, until])


def _cell(stored: str | None) -> Cell | None:
    label = json.loads(stored or "null")
    return tuple(label) if isinstance(label, list) else label
