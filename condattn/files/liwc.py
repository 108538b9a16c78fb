"""LIWC dictionaries: numbered categories between two % lines, then words with their category numbers."""

import re
from collections import defaultdict

from condattn.core.errors import UserError
from condattn.core.wording import counted, quoted
from condattn.files.lexicon_entries import Entries

_FENCE = re.compile(r"\s*%[\s,;]*")
_CATEGORY = re.compile(r"(\d{1,9})[\s,;]+(.+)")
# LIWC 2007 has `like (02 134)125/464`: 125 after certain words, and 464 otherwise.
_CONDITION = re.compile(r"(?<=\s)(?:\([\d ]{1,80}\)|<\w{1,80}>)\d+/?")

_CONTEXT = re.compile(r"\((\w+)\) (.+)")  # LIWC 2015 has `(i) like*`, and `(53) like*` for any word of a category


def is_liwc(lines: list[str]) -> bool:
    return bool(_FENCE.fullmatch(next((line for line in lines if line.strip()), "")))


def read_liwc(lines: list[str], entries: Entries) -> None:
    fences = [index for index, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if len(fences) < 2:
        raise UserError(f"{entries.path.name} lacks the second % line. Put one between the categories and the words.")
    columns = _categories(lines, range(fences[0] + 1, fences[1]), entries)
    conditional = 0
    listed: dict[int, list[str]] = defaultdict(list)
    cells: list[tuple[str, int]] = []
    for row, line in enumerate(lines[fences[1] + 1 :], fences[1] + 2):
        line, conditions = _CONDITION.subn("", line.strip())
        conditional += bool(conditions)
        if not line:
            continue
        word, numbers = _word_and_numbers(line)
        if not numbers:
            entries.skip(row, "no category")
        for number in dict.fromkeys(number.lstrip("0") for number in numbers):
            if number not in columns:
                raise UserError(
                    f"Line {row} of {entries.path.name} gives {quoted(word)} the category {quoted(number or '0')}, "
                    "which is not listed between the % lines. Add it there, or remove it here."
                )
            listed[columns[number]].append(word)
            cells.append((word, columns[number]))
    for word, column in cells:
        rule = _CONTEXT.fullmatch(word)
        contexts = listed.get(columns.get(rule[1].lstrip("0"), -1), []) if rule else []
        for entry in [f"({context}) {rule[2]}" for context in contexts if rule and "(" not in context] or [word]:
            entries.add(entry, column, 1)
    if conditional:
        entries.notes.append(f"Used the default category for {counted(conditional, 'word')} with a rule on context.")


def _categories(lines: list[str], indices: range, entries: Entries) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index in indices:
        if not (line := lines[index].strip()):
            continue
        if not (category := _CATEGORY.fullmatch(line)):
            raise UserError(
                f"Line {index + 1} of {entries.path.name}, {quoted(line)}, is no category. Write a number and a name."
            )
        # LIWC 2015 adds a description: `posemo (Positive Emotions)`.
        columns[category[1].lstrip("0")] = entries.column(category[2].partition(" (")[0].rstrip(",;"))
    return columns


def _word_and_numbers(line: str) -> tuple[str, list[str]]:
    word, tab, rest = line.partition("\t")
    if tab and not re.search(r" \d+$", word.strip()):
        return word.strip(), rest.replace(",", " ").split()
    pieces = line.split()
    first_number = len(pieces)
    while first_number > 1 and pieces[first_number - 1].isdigit():
        first_number -= 1
    return " ".join(pieces[:first_number]), pieces[first_number:]
