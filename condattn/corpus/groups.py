"""Which group a row is in: by a column's value, by period, or by both."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted, listed
from condattn.corpus.config import Grouping
from condattn.corpus.labelled import LabelledSample
from condattn.corpus.source import Source
from condattn.data.class_names import class_identity, in_order, merge_spellings
from condattn.files import dates
from condattn.files.text_stream import Block, TextStream

BLANK = "(blank)"
NO_DATE = "(no date)"
MOST_VALUES = 100
MOST_GROUPS = 1_000


class Group(NamedTuple):
    value: str | None
    period: str | None  # a week goes by its Monday

    @property
    def name(self) -> str:
        return ", ".join(filter(None, self))


class Groups:
    def __init__(self, source: Source, grouping: Grouping) -> None:
        self._source = source
        self._grouping = grouping
        self.by, self.date = _columns(source, grouping)
        self.every = grouping.every
        self.columns = [column for column in (self.by, self.date) if column]
        self._values: dict[str, str] = {}  # by identity
        # Apart, since Excel may have changed the dates of one file and not those of the other.
        self._dates = dates.DateColumn(grouping.date_format)
        self._labelled_dates = dates.DateColumn(grouping.date_format)

    def survey(self, labelled: LabelledSample) -> None:
        """Reads the columns once before any model runs, since the last date may be the one that tells their order."""
        source = self._source
        values = Counter[str]()
        for block in source.stream if self.columns else ():
            source.watcher.stage("Reading the groups", block.share)
            values.update(block.others[self.by] if self.by else ())
            for number, cell in zip(block.numbers, block.others[self.date], strict=True) if self.date else ():
                self._dates.add(cell, f"Row {number} of {source.name}")
            if len(set(map(class_identity, values))) > MOST_VALUES:
                raise UserError(
                    f"The column {self.by!r} has more than {MOST_VALUES} different values, such as {listed(values, 3)}."
                    f" Give {mention('by')} a column with fewer, or for dates set {mention('every')} to a period."
                )
        if self.by and not any(values):
            raise UserError(f"The column {self.by!r} of {source.name} is empty. Give {mention('by')} another.")
        names, mergers = merge_spellings(filter(None, values.elements()))
        self._values = {class_identity(typed): name for typed, name in names.items()} | {"": BLANK}
        source.note(*mergers)
        if self.date and self.every:
            if not self._dates.places:
                raise UserError(
                    f"The column {self.date!r} of {source.name} has no dates. Change {mention('date-column')}."
                )
            for place, own in zip(labelled.places, labelled.cells[self.date], strict=True):
                self._labelled_dates.add(own or "", place)
            remarks = dates.read_dates(
                [self._dates, self._labelled_dates],
                self.every,
                self._grouping.date_order,
                self._grouping.date_format,
            )
            source.note(*remarks.notes)
            source.warn(*remarks.warnings)
        if (most := max(len(names), 1) * len(set(self._dates.periods.values()))) > MOST_GROUPS:
            raise UserError(
                f"That makes {counted(most, 'group')}, and the limit is {MOST_GROUPS:,}. Change {mention('every')}."
            )

    def _of(self, cells: Mapping[str, str], days: dates.DateColumn) -> Group:
        value = period = None
        if self.by:
            value = self._values.get(class_identity(cells[self.by]), cells[self.by])
        if self.date:
            period = days.period(cells[self.date]) or NO_DATE
        return Group(value, period)

    def of_block(self, block: Block) -> list[Group]:
        rows = ({name: block.others[name][row] for name in self.columns} for row in range(len(block.texts)))
        return [self._of(cells, self._dates) for cells in rows]

    def of_labelled(self, labelled: LabelledSample, row: int) -> Group | None:
        """None if its file does not say."""
        cells = {name: cell for name in self.columns if (cell := labelled.cells[name][row]) is not None}
        return self._of(cells, self._labelled_dates) if len(cells) == len(self.columns) else None


def ordered(groups: set[Group]) -> list[Group]:
    values = in_order({group.value or "" for group in groups})
    return sorted(groups, key=lambda each: (values.index(each.value or ""), each.period == NO_DATE, each.period or ""))


def date_columns(stream: TextStream, date_format: str | None = None) -> list[str]:
    return [name for name in stream.other_columns if dates.are_dates(stream.cells(name), date_format=date_format)]


def _columns(source: Source, grouping: Grouping) -> tuple[str | None, str | None]:
    stream = source.stream

    def named(name: str | None, flag: str) -> str | None:
        if name and (name := stream.top.names[stream.top.position(name, flag)]) == stream.text_column:
            raise UserError(f"{name!r} is the column of texts. Give {flag} another.")
        return name

    by = named(grouping.by, mention("by"))
    date = named(grouping.date_column, mention("date-column"))
    if not grouping.every or date:
        return None if by == date else by, date
    found = date_columns(stream, grouping.date_format)
    if by and dates.are_dates(stream.cells(by), numbers_too=not found, date_format=grouping.date_format):
        return None, by
    if len(found) != 1:
        raise UserError(
            f"{source.name} has {'several columns' if found else 'no column'} that can be read as dates. Give "
            f"{mention('date-column')} one of: {listed(found or stream.top.names, 30)}."
        )
    source.note(f"Guessed the column {found[0]!r} as the date.")
    return by, found[0]
