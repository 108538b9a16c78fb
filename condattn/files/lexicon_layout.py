"""How a lexicon's table is laid out: which columns hold words, categories and scores."""

import re
from dataclasses import dataclass
from typing import ClassVar

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.numerals import counts_rows, is_number, is_numeric
from condattn.core.settings import setting
from condattn.core.wording import folded, listed, quoted
from condattn.files import column_names
from condattn.files.grid import TableFormat
from condattn.files.table import Table

LAYOUTS = {
    "words": "words alone",
    "scores": "a word and its scores a row",
    "categories": "a word and its category a row",
    "lists": "a list a column",
    "lists-across": "a list a row, after its name",
    "liwc": "LIWC's .dic",
}
_COMMON_CATEGORIES = frozenset(
    "positive negative neutral pos neg joy anger fear sadness disgust surprise trust anticipation".split()  # noqa: SIM905
)

_ENGLISH = re.compile(r"english([ _]?(word|term|\(en\)))?|word|term", re.IGNORECASE)
_TRANSLATION = re.compile(r"(?i:translat)|^[A-Z][a-z]+(-[a-z]{2}| \([a-z]{2}\))$")  # German-de, German (de)


@dataclass(frozen=True, kw_only=True)
class LexiconFormat(TableFormat):
    PREFIX: ClassVar[str] = "lexicon_"

    layout: str | None = setting(None, "How a lexicon's file is laid out.", choices=LAYOUTS)
    word_column: str | None = setting(None, "Its column of words.", "C")
    columns: tuple[str, ...] = setting((), "A column of scores or categories to use. Repeatable.", "C")
    wildcards: bool | None = setting(None, "Whether * stands for any letters, and ? for one.")


@dataclass(frozen=True)
class Roles:
    word: int
    categories: list[int]
    scores: list[int]
    is_translated: bool = False


def has_a_list_per_column(table: Table) -> bool:
    """Only where the names above the lists are plainly categories."""
    heads = (table.header or table.sample[0]).cells if table.sample else []
    below = [cells[table.header is None :] for cells in table.columns.values()]
    if any(is_numeric(cells) or _are_common(cells) for cells in below if len(cells) > 1):
        return False
    if any(folded(head).removesuffix("s") in column_names.WORD for head in heads):
        return False
    return sum(not _COMMON_CATEGORIES.isdisjoint(re.split(r"[\W_]+", head.casefold())) for head in heads) > 1


def roles_of(table: Table, options: LexiconFormat) -> Roles:
    columns = table.columns
    chosen = [table.position(name, mention("lexicon-column")) for name in options.columns]
    numeric = [column for column, cells in columns.items() if is_numeric(cells)]
    textual = [column for column in columns if column not in numeric + chosen]
    english, translations = _languages(table, textual)
    if options.word_column:
        word = table.position(options.word_column, mention("lexicon-word-column"))
    elif len(translations) > 1:
        raise UserError(
            f"{table.path.name} has its words in several languages. Give {mention('lexicon-word-column')} one of: "
            f"{listed((table.names[column] for column in english + translations), 30)}."
        )
    else:
        word = translations[0] if translations else _word_column(table, textual)
        _refuse_categories_as_words(table, word, textual)
    others = [
        column for column in chosen or columns if column in columns and column not in (word, *english, *translations)
    ]
    if options.layout == "words":
        return Roles(word, [], [])
    scores = [column for column in others if column in numeric or (chosen and options.layout == "scores")]
    textual = [column for column in others if column not in scores]
    if not chosen:
        scores = [column for column in scores if not _is_bookkeeping(table, column, word, len(scores))]
        scores = scores if table.header or options.layout else _without_counts(table, scores)
        textual = [column for column in textual if not column_names.suggests(table.names[column], column_names.ASIDE)]
        if not table.header and any(columns[column][0].startswith("[") for column in textual):
            # VADER: the mean, then the deviation and the single ratings, which describe the raters and not the word.
            scores = scores[:1]
            textual = []
    if options.layout == "categories" and not textual:  # numbers that name categories
        textual = scores[:1]
        scores = scores[1:]
    if options.layout == "scores" or (len(scores) > 1 and not chosen and not options.layout):
        textual = []
    elif not chosen:
        textual = _category_columns(table, word, textual, bool(scores), options)
    if (options.layout and not (scores or textual)) or (textual and len(scores) > 1):
        raise UserError(
            f"{table.path.name} does not hold either scores, or categories with at most one score. Change "
            f"{mention('lexicon-layout')} or {mention('lexicon-column')}."
        )
    return Roles(word, textual, scores, bool(translations) and word in translations)


def _languages(table: Table, textual: list[int]) -> tuple[list[int], list[int]]:
    """Of a translated lexicon, such as the NRC's: the column of English words, and those of their translations."""
    names = {column: table.names[column] for column in textual}
    english = [column for column, name in names.items() if _ENGLISH.fullmatch(name)]
    translations = [
        column
        for column, name in names.items()
        if english
        and column not in english
        and not column_names.suggests(name, column_names.ASIDE + column_names.LABEL)
        and (_TRANSLATION.search(name) or "english" in folded(names[english[0]]))
        and not _are_common(table.columns[column])
        and len(set(table.columns[column])) > min(20, len(set(table.columns[english[0]])) / 2)
    ]
    return (english, translations) if translations else ([], [])


def _refuse_categories_as_words(table: Table, word: int, textual: list[int]) -> None:
    """Where the words have been lost, the categories are the only column of text that is left."""
    names = table.names
    cells = table.columns[word]
    if column_names.suggests(names[word], column_names.WORD):
        return
    empty = [name for column, name in enumerate(names) if column not in table.columns]
    named = [name for name in empty if column_names.suggests(name, column_names.WORD)]
    is_headed = column_names.is_exactly(table.header.cell(word) if table.header else cells[0], column_names.LABEL)
    is_repetitive = 2 * len(set(cells)) <= len(cells) > 3
    if named or (textual == [word] and ((is_headed and _recurs(cells)) or (empty and is_repetitive))):
        cause = (
            f"The column {quoted(named[0])} of {table.path.name} is empty"
            if named
            else f"{table.path.name} has no words"
        )
        raise UserError(
            f"{cause}, and {listed(dict.fromkeys(cells), 3)} look like categories. Add the words, or set "
            f"{mention('lexicon-word-column')}."
        )


def _without_counts(table: Table, scores: list[int]) -> list[int]:
    """With no header, large whole numbers after a fractional score are how often the word was seen.

    The NRC's Hashtag and Sentiment140 lexicons have two such columns.
    """
    if not scores or all(cell.lstrip("+-").isdecimal() for cell in table.columns[scores[0]]):
        return scores
    whole = [column for column in scores[1:] if all(map(str.isdecimal, table.columns[column]))]
    largest = max((float(cell) for column in whole for cell in table.columns[column]), default=0)
    return [column for column in scores if column not in whole] if largest > (1 if len(whole) == 2 else 10) else scores


def _are_common(cells: list[str]) -> bool:
    return set(map(folded, cells)) <= _COMMON_CATEGORIES


def _recurs(cells: list[str]) -> bool:
    return len(set(map(folded, cells))) <= (0.8 if len(cells) <= 20 else 0.5) * len(cells)


def _is_bookkeeping(table: Table, column: int, word: int, numeric_columns: int) -> bool:
    cells = table.columns[column]
    name = table.names[column]
    if not (table.header and table.header.cell(column)):
        first = [row.cell(column) for row in table.rows[:100] if row.cell(column)]
        return column < word and len(first) > 2 and counts_rows(first)
    if len(set(cells)) <= 2 < len(cells) or not all(map(is_number, cells)):  # LIWC has a category called `number`
        return False
    return column_names.names_an_index(name) or (numeric_columns > 1 and column_names.names_a_count(name))


def _word_column(table: Table, textual: list[int]) -> int:
    for column in textual or table.columns:
        if column_names.suggests(table.names[column], column_names.WORD):
            return column
    if not textual:
        first = min(table.columns)
        cells = table.columns[first]
        if 2 * sum(map(is_number, cells)) <= len(cells):
            return first  # a tiny list of words such as `yes` and `no`
        raise UserError(f"{table.path.name} has numbers and no words. Put the words in a column headed 'word'.")
    most_kinds = max(len(set(table.columns[column])) for column in textual)

    def looks_like_categories(column: int) -> bool:
        cells = table.columns[column]
        is_named = column_names.suggests(table.names[column], column_names.LABEL)
        return is_named or _are_common(cells) or len(set(cells)) < min(20, most_kinds / 2)

    return min(textual, key=looks_like_categories)


def _category_columns(table: Table, word: int, textual: list[int], scored: bool, options: LexiconFormat) -> list[int]:
    columns = table.columns
    names = table.names
    name = table.path.name
    named = [column for column in textual if column_names.suggests(names[column], column_names.LABEL)]
    if scored:
        # With one row a word, an extra column is a remark unless its name says otherwise.
        words = [row.cell(word) for row in table.rows if row.filled]
        if table.header and len(set(words)) == len(words) and not options.layout:
            return named[:1]
        return (named or [column for column in textual if len(words) <= 20 or _recurs(columns[column])])[:1]
    if not textual:
        return []
    has_word_header = column_names.suggests(names[word], column_names.WORD)
    likely = named or [c for c in textual if _recurs(columns[c]) or _are_common(columns[c]) or options.layout][:1]
    likely = likely or [column for column in textual if has_word_header and len(columns[column]) <= 20][:1]
    if not likely and not has_word_header:
        raise UserError(
            f"{name} may hold a word and its category in each row, or a list in each column or row, or words alone. "
            f"Set {mention('lexicon-layout')} to categories, lists, lists-across or words."
        )
    has_known_name = any(column_names.suggests(each, column_names.WORD + column_names.LABEL) for each in names)
    if table.header and not has_known_name and options.header_row is None:
        raise UserError(
            f"Row {table.header.number} of {name} may be a header, or the only entry of its category. "
            f"Set {mention('lexicon-header-row')} to {table.header.number}, or to 0 for none."
        )
    categories = {folded(cell) for column in likely for cell in columns[column]}
    more = [
        c for c in textual if c not in likely and (not table.header or len(columns[c]) <= 20 or _recurs(columns[c]))
    ]
    for column in more if likely else ():
        if categories.isdisjoint(map(folded, columns[column])) and not _are_common(columns[column]):
            raise UserError(
                f"In {name}, {quoted(names[column])} ({listed(dict.fromkeys(columns[column]), 3)}) may hold further "
                f"categories, or remarks. Name the columns to use with {mention('lexicon-column')}, "
                f"or set {mention('lexicon-layout')}."
            )
    return likely + more
