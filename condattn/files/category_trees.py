"""Dictionaries whose categories nest: quanteda's YAML, and WordStat's .cat. A nested one is named `outer.inner`."""

import re
from itertools import pairwise
from pathlib import Path

import yaml

from condattn.core.errors import UserError
from condattn.core.numerals import number
from condattn.core.wording import quoted
from condattn.files.lexicon_entries import Entries

_YAML = re.compile(r"(?>(?:(?:#.*|---|)\n)*)(?>(?:[^\n:,;\t]+: *\n)+) *- ")
_WEIGHTED = re.compile(r"(.*\S)\s+\((-?\d{1,9}(?:[.,]\d+)?)\)")


def is_yaml(lines: list[str], path: Path) -> bool:
    return path.suffix.lower() in (".yml", ".yaml") or bool(_YAML.match("\n".join(lines[:100])))


def read_yaml(lines: list[str], entries: Entries) -> None:
    name = entries.path.name
    try:
        # Nodes, and not values: the words no, on and null would become booleans and None.
        documents = list(yaml.compose_all("\n".join(lines), yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", "it cannot be read")
        raise UserError(
            f"{f'Line {mark.line + 1} of ' if mark else ''}{name} is not valid YAML: {problem}. Indent with spaces, "
            "and put quotes around an entry that starts with a mark such as *."
        ) from error
    met: set[int] = set()

    def read(node: yaml.Node, path: list[str], has_lists: bool) -> None:
        line = node.start_mark.line + 1
        if id(node) in met and not isinstance(node, yaml.ScalarNode):
            raise UserError(f"{name} uses the list in line {line} again through an alias. Write its entries out.")
        met.add(id(node))
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode) or not key.value.strip():
                    raise UserError(f"Line {key.start_mark.line + 1} of {name} has no name before its colon. Add one.")
                read_pair(key.value.strip(), value, path, has_lists)
        elif isinstance(node, yaml.SequenceNode):
            for each in node.value:
                read(each, path, True)
        elif word := node.value.strip():
            entries.add(word, entries.column(".".join(path) or "listed"), 1)
        else:
            entries.skip(line, "no word (one that starts with # or ! needs quotes)")

    def read_pair(key: str, value: yaml.Node, path: list[str], has_lists: bool) -> None:
        if not isinstance(value, yaml.ScalarNode) or not value.value:
            return read(value, [*path, key], has_lists)
        if (score := number(value.value)) is not None and not path:
            return entries.add(key, entries.column("score"), score)
        if score is not None or not has_lists:
            raise UserError(
                f"In line {value.start_mark.line + 1} of {name}, {quoted(key)} may be a word or a category. Write "
                "each category with a list of words below it, or save the lexicon as CSV."
            )
        return read(value, [*path, key], has_lists)

    for document in documents:
        read(document, [], any(line.lstrip().startswith("- ") or ": [" in line for line in lines))


def is_wordstat(lines: list[str], path: Path) -> bool:
    top = [line for line in lines[:100] if line.strip()]
    entries = sum(line[0].isspace() and bool(_WEIGHTED.fullmatch(line.strip())) for line in top)
    return path.suffix.lower() == ".cat" or 0 < len(top) <= 2 * entries


def read_wordstat(lines: list[str], entries: Entries) -> None:
    """Indentation nests the categories. An entry has its weight in brackets, and underscores for spaces."""
    rows = [(row, len(line) - len(line.lstrip()), line.strip()) for row, line in enumerate(lines, 1) if line.strip()]
    above: list[tuple[int, str]] = []
    for (row, depth, text), (_, next_depth, _) in pairwise([*rows, (0, 0, "")]):
        above = [each for each in above if each[0] < depth]
        weighted = _WEIGHTED.fullmatch(text)
        if next_depth > depth or not (weighted or above):
            above.append((depth, text))
        elif not above:
            entries.skip(row, "no category")
        elif text.startswith("@") and "[" in text:
            entries.skip(row, "a rule on context")
        else:
            word, weight = weighted.groups() if weighted else (text, "1")
            category = entries.column(".".join(name for _, name in above))
            entries.add(word.replace("_", " "), category, number(weight) or 0)
