"""Finding in a text the words that a person marked as the reason for its label."""

import re

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.wording import counted
from condattn.data.records import Spans
from condattn.files.dataset_file import LabelledRows


def spans_of(marked: str, text: str) -> Spans:
    """The cell as it stands, or else its parts between bars. Nothing, unless all of them are in the text."""
    for parts in ([marked], list(filter(str.strip, marked.split("|")))):
        found = [_first(part, text) for part in parts]
        if all(found):
            return tuple(sorted({each.span() for each in found if each}))
    return ()


def _first(part: str, text: str) -> re.Match[str] | None:
    """Whole words as they are written, before any looser match."""
    pattern = r"\s+".join(map(re.escape, part.split()))
    ways = ((each, flags) for each in (rf"(?<!\w){pattern}(?!\w)", pattern) for flags in (0, re.IGNORECASE))
    return next(filter(None, (re.search(each, text, flags) for each, flags in ways)), None)


def rationales_of(*files: LabelledRows) -> tuple[dict[str, str], list[str]]:
    """By text, with a warning if some cannot be found. Of a text's copies, the first that is marked counts."""
    found: dict[str, str] = {}
    lost = []
    for rows in files:
        for text, marked, number in zip(rows.texts, rows.rationales, rows.numbers, strict=True):
            if marked and (marked in text or spans_of(marked, text)):
                found.setdefault(text, marked)
            elif marked:
                lost.append(number)
    if not lost:
        return found, []
    problem = f"The marked words of {counted(len(lost), 'row')} are not in the text, first in row {lost[0]}."
    if len(lost) > len(found):
        raise UserError(
            f"{problem} Give {mention('rationale-column')} the column that repeats them, with | between several."
        )
    return found, [f"{problem} Those rows count as unmarked."]
