"""Captions of pictures: COCO's JSON, lines of a file's name and a caption as Flickr8k has them, or a table."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.settings import setting
from condattn.core.wording import counted
from condattn.resources.files.escapes import unescaped
from condattn.resources.files.grid import TableFormat
from condattn.resources.files.json_lines import as_text, json_records_at
from condattn.resources.files.opening import read_lines
from condattn.resources.files.table import read_table
from condattn.resources.files.workbook import is_workbook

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


@dataclass(frozen=True, kw_only=True)
class CaptionFormat(TableFormat):
    file_column: str | None = setting(None, "In a table: its name, or its number from 1.", "C")
    caption_column: str | None = setting(None, "Likewise.", "C")


class Captions(NamedTuple):
    by_picture: dict[str, list[str]]
    notes: list[str]
    warnings: list[str]


def read_captions(path: Path, options: CaptionFormat | None = None) -> Captions:
    options, notes, pairs = options or CaptionFormat(), list[str](), None
    if not (options.file_column or options.caption_column or options.header_row or is_workbook(path)):
        records = json_records_at(path, options, [])
        pairs = _from_coco(records[0], path) if records else _from_lines(read_lines(path, options, notes))
    if pairs is None:
        table, columns = read_table(
            path, options, {role: (getattr(options, f"{role}_column"), _NAMES[role]) for role in _NAMES}
        )
        file, caption = (columns[role] or 0 for role in _NAMES)
        table = unescaped(table, caption)
        pairs, notes = [(row.cell(file), row.cell(caption)) for row in table.whole_rows()], table.notes
    by_picture = defaultdict(list)
    for number, (name, text) in enumerate(pairs, 1):
        if len(text) > limits.TEXT_CHARACTERS:
            raise limits.too_long(path, number)
        if name and re.search(r"[^\W_]", text):
            by_picture[re.sub(r"#\d+$", "", name)].append(text)
    if not by_picture:
        raise UserError(f"{path.name} holds no caption. Write a picture's file and a caption in each row.")
    lost = len(pairs) - sum(map(len, by_picture.values()))
    warnings = [f"{path.name}: Left out {counted(lost, 'row')} with no picture or no caption."] * bool(lost)
    return Captions(dict(by_picture), [f"{path.name}: {note}" for note in notes], warnings)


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
