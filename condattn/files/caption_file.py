"""Captions of pictures: COCO's JSON, lines of a file's name and a caption as Flickr8k has them, or a table."""

import ast
import json
import re
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.settings import setting
from condattn.core.wording import counted, listed
from condattn.files.escapes import unescaped
from condattn.files.grid import TableFormat
from condattn.files.json_lines import as_text, json_records_at
from condattn.files.opening import read_lines
from condattn.files.table import read_table
from condattn.files.workbook import is_workbook

_NAMES = {
    "file": ("file", "file_name", "filename", "image", "image_name", "picture", "photo", "path", "image_id", "name"),
    "caption": ("caption", "description", "sentence", "text", "comment"),
}
# With no header: a picture's name, perhaps a caption's number, and the rest. A name with no ending has a digit.
_LINE = re.compile(
    r"\s*(?P<file>[^,;|\t\"]+?\.(?:jpe?g|png|webp|tiff?)|[\w-]*\d[\w-]*(?= [^\t]*$))(?:\.\d)?(?:#\d+)?"
    r"(?:[ \t]*(?P<cut>[,;|])[ \t]*|[ \t]+|$)(?P<caption>[^\t]*?)\s*",
    re.IGNORECASE,
)
# A list as JSON, Python or NumPy prints it. The last has no commas, and Python itself would run its items together.
_ITEM = re.compile(r""""(?>(?:\\.|[^"\\])*)"|'(?>(?:\\.|[^'\\])*)'|None|null|nan""", re.DOTALL)
_LIST = re.compile(rf"[\[(]\s*+(?>(?:(?:{_ITEM.pattern})[\s,]*+)*)[\])]", re.DOTALL)
_LIST_START = re.compile(r"""\[\s*["'“”‘’]""")


@dataclass(frozen=True, kw_only=True)
class CaptionFormat(TableFormat):
    file_column: str | None = setting(None, "A table's column of file names, by name or by number from 1.", "C")
    caption_column: str | None = setting(None, "A table's column of captions.", "C")


class Captions(NamedTuple):
    by_picture: dict[str, list[str]]
    notes: list[str]
    warnings: list[str]


def read_captions(path: Path, options: CaptionFormat | None = None) -> Captions:
    options = options or CaptionFormat()
    notes: list[str] = []
    pairs = None
    if not (options.file_column or options.caption_column or options.header_row or is_workbook(path)):
        records = json_records_at(path, options, [])
        pairs = _from_coco(records[0], path) if records else _from_lines(read_lines(path, options, notes))
    if pairs is None:
        table, columns = read_table(
            path, options, {role: (getattr(options, f"{role}_column"), _NAMES[role]) for role in _NAMES}
        )
        file, caption = (columns[role] or 0 for role in _NAMES)
        if not any(_LIST.fullmatch(row.cell(caption)) for row in table.rows):  # a list's escapes guard its quotes
            table = unescaped(table, caption)
        pairs = [(row.cell(file), row.cell(caption)) for row in table.whole_rows()]
        notes = [*table.notes]
    by_picture = defaultdict[str, list[str]](list)
    lost = 0
    several = 0
    is_one_a_line = 2 * sum("\n" in text for _, text in pairs) > len(pairs)  # in fewer cells, a caption is only wrapped
    for number, (name, text) in enumerate(pairs, 1):
        if len(text) > limits.TEXT_CHARACTERS:
            raise limits.too_long(path, number)
        if name and (captions := _captions_in(text, is_one_a_line)):
            by_picture[re.sub(r"#\d+$", "", name)] += captions
            several += len(captions) > 1
        else:
            lost += 1
    if not by_picture:
        raise UserError(f"{path.name} holds no caption. Write a picture's file and a caption in each row.")
    if several:
        notes.append(f"Read several captions in each of {counted(several, 'cell')}.")
    warnings = []
    if lost:
        warnings.append(f"{path.name}: Left out {counted(lost, 'row')} with no picture or no caption.")
    broken = [name for name, text in pairs if _LIST_START.match(text) and not _LIST.fullmatch(text)]
    if broken:
        warnings.append(
            f"{path.name}: A list that is cut short or wrongly quoted counts as one caption, for {listed(broken)}. "
            'Write ["one", "another"].'
        )
    return Captions(dict(by_picture), [f"{path.name}: {note}" for note in notes], warnings)


def _captions_in(cell: str, is_one_a_line: bool) -> list[str]:
    if _LIST.fullmatch(cell):
        captions = [as_text(_unquoted(item)) for item in _ITEM.findall(cell) if item[0] in "'\""]
    else:
        captions = [line.strip() for line in cell.split("\n")] if is_one_a_line else [cell]
    return [caption for caption in captions if re.search(r"[^\W_]", caption)]


def _unquoted(item: str) -> str:
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return str(read(item))
    return item[1:-1]


def _from_coco(stored: Any, path: Path) -> list[tuple[str, str]] | None:
    if not isinstance(stored, dict) or "images" not in stored:
        return None
    try:
        files = {image["id"]: as_text(image["file_name"]) for image in stored["images"]}
        return [(files.get(each["image_id"], ""), as_text(each["caption"])) for each in stored["annotations"]]
    except (KeyError, TypeError) as error:
        raise UserError(
            f"{path.name} is not COCO's file of captions, whose images have an id and a file_name, and whose "
            "annotations have an image_id and a caption."
        ) from error


def _from_lines(lines: list[str]) -> list[tuple[str, str]] | None:
    """None unless every line is such a one. After a separator, quotation marks or another one make it a table."""
    pairs = []
    for line in filter(str.strip, lines):
        if not (match := _LINE.fullmatch(line[: limits.TEXT_CHARACTERS + 1000])):
            return None
        caption = match["caption"]
        if match["cut"] and caption.startswith('"') and caption.endswith('"'):
            caption = caption[1:-1].replace('""', '"')
        elif match["cut"] and match["cut"] in caption:
            return None
        pairs.append((match["file"], caption))
    return pairs
