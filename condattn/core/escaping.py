"""Keeping users' text as text, in each format that would read it as something else."""

import csv
import io
import re
import shlex
import sys
from collections.abc import Iterable

import regex

_MARKDOWN = regex.compile(
    r"[\\`*{}\[\]<>#!|$~&@]|:(?! )|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])"  # special wherever they are
    r"|^[-+=]|(?<=^\d+)[.)](?= |$)|(?<=www)\."  # these open a list, or make a link
)
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # special after a row's closing \\
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
}  # fmt: skip


def markdown(text: object) -> str:
    """On one line, and escaped for GitHub's and Streamlit's additions too: tables, formulas and `:name:` icons."""
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(str(text).split()))


def latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def terminal(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def shell(words: Iterable[str]) -> str:
    """A command, to be pasted into this platform's shell."""
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """`subprocess.list2cmdline` would leave & and its like to the shell."""
    if re.fullmatch(r"[\w+=:./-]+", word):
        return word
    # cmd.exe expands %NAME% even between quotes. A backslash is an escape only before a quote.
    parts = word.split("%") if word.count("%") > 1 else [word]
    return "^%".join('"' + re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') + '"' for part in parts)


def spreadsheet(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"[+-]?[\d.]+", cell)
    return f"'{cell}" if is_formula else cell


def csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(spreadsheet, cells))
    return line.getvalue().removesuffix("\r\n") + "\n"
