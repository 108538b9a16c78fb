"""Which font draws each character of a figure, and how wide text comes out."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import east_asian_width, name

import regex

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

GRAPHEME = regex.compile(r"\X")
EMOJI = regex.compile(r"[\p{Emoji_Presentation}\p{Emoji_Modifier}\ufe0f\u20e3]")
INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# What XML forbids, what reorders its neighbours, and accents that have no letter or pile up out of the line.
UNDRAWABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Cn}\p{Co}\p{Bidi_Control}]|^\p{M}|(?<=\p{Mn}{3})\p{Mn}")
EMOJI_FILE = regex.compile(r"emoji|seguiemj", regex.IGNORECASE)
# The broad fonts of Linux, macOS and Windows. Opening every installed font would be slow, and find decorative ones.
TEXT_FILE = regex.compile(
    r"notosans.*regular|droidsans|wqy|arial ?uni|pingfang|hiragino|gothicneo|msyh|yugoth|malgun|nirmala|leelaw|segoeui",
    regex.IGNORECASE,
)
# Pixels to the em. Bitmap emoji fonts load only at their own sizes: Noto's is the first, Apple's the second.
LOAD_SIZES = (109, 160)


class Run(NamedTuple):
    text: str
    font: "FreeTypeFont"

    @property
    def ems(self) -> float:
        return self.font.getlength(self.text) / self.font.size


def drawable(text: str) -> str:
    """The text on one line, with code points in place of what could not be seen or stored."""
    if not INVISIBLE.sub("", text).strip():
        return "".join(map(_code_point, text))
    return UNDRAWABLE.sub(lambda match: _code_point(match[0]), regex.sub(r"\s+", " ", text).strip())


def spelled(text: str) -> str:
    """The text with names or code points in place of what the bundled font lacks."""
    return "".join(char if _covers(_bundled_font(False), char) else _stand_in(char) for char in text)


def runs(text: str, bold: bool) -> list[Run]:
    """The text in stretches of one font each, spelling out what no font here has."""
    pieces = (piece for grapheme in GRAPHEME.findall(text) for piece in _pieces(grapheme, bold))
    return [Run("".join(run.text for run in group), font) for font, group in groupby(pieces, lambda run: run.font)]


def measured_ems(text: str, bold: bool) -> float:
    """The width in this machine's fonts."""
    return sum(run.ems for run in runs(text, bold))


def estimated_ems(text: str, bold: bool) -> float:
    """The width in a viewer's fonts, which may well have what this machine's lack."""
    path = _bundled_font(bold)
    known = ""
    guessed = 0.0
    for grapheme in GRAPHEME.findall(text):
        if EMOJI.search(grapheme):
            guessed += 1.25
        elif _covers(path, grapheme):
            known += grapheme
        else:
            guessed += 1.0 if east_asian_width(grapheme[0]) in "WF" else 0.75
    return Run(known, _load(path)).ems + guessed


@lru_cache(maxsize=4096)
def _pieces(grapheme: str, bold: bool) -> tuple[Run, ...]:
    for path in _candidate_fonts(grapheme, bold):
        try:
            if not _covers(path, grapheme):
                continue
            run = Run("".join(char for char in grapheme if ord(char) in _characters(path)), _load(path))
            # Pillow loads some colour fonts (COLRv1) and then draws nothing.
            if not EMOJI.search(grapheme) or run.font.getmask(run.text, mode="RGBA").getbbox():
                return (run,)
        except OSError:
            continue
    if len(grapheme) > 1:
        return tuple(piece for char in INVISIBLE.sub("", grapheme) for piece in _pieces(char, bold))
    return (Run(_stand_in(grapheme), _load(_bundled_font(bold))),)


def _candidate_fonts(grapheme: str, bold: bool) -> Iterator[Path]:
    if EMOJI.search(grapheme):
        yield from _system_fonts(EMOJI_FILE)
    yield _bundled_font(bold)
    yield _bundled_font(False)
    yield from _system_fonts(TEXT_FILE)
    yield from _system_fonts(EMOJI_FILE)


def _stand_in(char: str) -> str:
    label = name(char, "") if regex.match(r"\p{Extended_Pictographic}", char) else ""
    return f"[{label.lower()}]" if label else _code_point(char)


def _code_point(char: str) -> str:
    return f"[U+{ord(char):04X}]"


def _covers(path: Path, grapheme: str) -> bool:
    return set(map(ord, INVISIBLE.sub("", grapheme))) <= _characters(path)


@cache
def _bundled_font(bold: bool) -> Path:
    from matplotlib import get_data_path

    return Path(get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@cache
def _system_fonts(file_name: regex.Pattern[str]) -> list[Path]:
    from matplotlib.font_manager import findSystemFonts

    return sorted(path for path in map(Path, findSystemFonts()) if file_name.search(path.name))


@cache
def _characters(path: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont, TTLibError

    try:
        with path.open("rb") as file:
            return frozenset(TTFont(file, fontNumber=0, lazy=True).getBestCmap() or ())
    except (TTLibError, KeyError):
        return frozenset()


@cache
def _load(path: Path, sizes: tuple[int, ...] = LOAD_SIZES) -> "FreeTypeFont":
    from PIL import ImageFont

    try:
        return ImageFont.truetype(path, sizes[0])
    except OSError:
        if len(sizes) == 1:
            raise
        return _load(path, sizes[1:])
