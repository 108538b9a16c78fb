"""Questions about passages: SQuAD's JSON, MRQA's JSON Lines, or a table of passage, question and answer."""

import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import regex

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.settings import setting
from condattn.core.wording import counted, folded, quoted
from condattn.files.escapes import unescaped
from condattn.files.grid import TableFormat
from condattn.files.json_lines import as_text, json_records_at
from condattn.files.table import read_table

_NAMES = {
    "passage": ("passage", "context", "paragraph", "passage_text", "context_text", "document", "text"),
    "question": ("question", "question_text", "query"),
    "answer": ("answer", "answer_text", "response"),
}
_VISIBLE = regex.compile(r"[^\s\p{C}]")
_NEAR = 100  # characters
_MOST_PLACES = 1_000


@dataclass(frozen=True, kw_only=True)
class QuestionFormat(TableFormat):
    passage_column: str | None = setting(None, "A table's column of passages, by name or by number from 1.", "C")
    question_column: str | None = setting(None, "A table's column of questions.", "C")
    answer_column: str | None = setting(None, "A table's column of answers.", "C")


class Question(NamedTuple):
    id: str
    article: str
    passage: str
    text: str
    answers: tuple[str, ...] = ()  # any of them is right
    span: tuple[int, int] = (0, 0)  # of the first that the passage holds


class Questions(NamedTuple):
    questions: list[Question]
    notes: list[str]
    warnings: list[str]


class _Written(NamedTuple):
    question: Question
    answers: list[tuple[str, int | None]]  # each with where it is said to start


def read_questions(path: Path, options: QuestionFormat | None = None, answered: bool = True) -> Questions:
    """If they must be `answered`, those that are not are left out and counted."""
    options = options or QuestionFormat()
    notes: list[str] = []
    named = options.passage_column or options.question_column or options.answer_column
    written = [] if named else list(_from_json(json_records_at(path, options, notes), {}))
    if not written:
        written, notes = _from_table(path, options, answered)
    kept = []
    troubles = Counter[str]()
    first: dict[str, str] = {}
    for number, (question, answers) in enumerate(written, 1):
        question = question._replace(id=question.id or str(number))
        if len(question.passage) > limits.TEXT_CHARACTERS:
            raise limits.too_long(path, number)
        found, trouble = _checked(question, answers, answered)
        kept += [found] if found else []
        if trouble:
            troubles[trouble] += 1
            first.setdefault(trouble, question.id)
    warnings = [
        f"{trouble.format(counted(count, 'question'))} (the first is {quoted(first[trouble])})."
        for trouble, count in troubles.items()
    ]
    if not kept:
        raise UserError(" ".join([f"{path.name} has no question that can be used.", *warnings]))
    return Questions(
        questions=kept,
        notes=[f"{path.name}: {note}" for note in notes],
        warnings=[f"{path.name}: {warning}" for warning in warnings],
    )


def _checked(
    question: Question, answers: list[tuple[str, int | None]], answered: bool
) -> tuple[Question | None, str | None]:
    if not (_VISIBLE.search(question.text) and _VISIBLE.search(question.passage)):
        return None, "Left out {} with an empty question or passage"
    if len(question.text) > limits.QUESTION_CHARACTERS:
        return None, f"Left out {{}} longer than {limits.QUESTION_CHARACTERS:,} characters"
    question = question._replace(answers=tuple(text.strip() for text, _ in answers if text.strip()))
    if not answered:
        return question, None
    if not question.answers:
        return None, "Left out {} with no answer"
    for text, start in answers:
        if start is not None and start >= 0 and text.strip() and question.passage.startswith(text, start):
            return question._replace(span=(start, start + len(text))), None
    for text, start in answers:
        if places := _places(text, question.passage):
            if start is not None:
                nearest = min(places, key=lambda place: abs(place[0] - start))
                return question._replace(span=nearest), "Mended a wrong answer offset in {}"
            return question._replace(span=max(places, key=lambda place: _shared_words(question, place))), None
    return None, "Left out {} whose answer is not in the passage"


def _places(answer: str, passage: str) -> list[tuple[int, int]]:
    """As whole words and in the same letter case, where it can be found so."""
    spelled = r"\s+".join(map(re.escape, answer.split()))
    whole = rf"(?<![A-Za-z0-9]){spelled}(?![A-Za-z0-9])"
    for pattern in (whole, f"(?i){whole}") if spelled else ():
        if places := [match.span() for match in re.finditer(pattern, passage)]:
            return places[:_MOST_PLACES]
    return []


def _shared_words(question: Question, place: tuple[int, int]) -> int:
    around = question.passage[max(place[0] - _NEAR, 0) : place[1] + _NEAR]
    return len(set(re.findall(r"\w+", around.lower())) & set(re.findall(r"\w+", question.text.lower())))


def _from_json(node: Any, outer: dict[str, Any]) -> Iterator[_Written]:
    """A question takes its passage and title from whatever holds it."""
    if isinstance(node, list):
        for each in node:
            yield from _from_json(each, outer)
    elif isinstance(node, dict):
        known = outer | {folded(key): value for key, value in node.items()}
        if inner := next((key for key in ("data", "paragraphs", "qas") if key in known), None):
            yield from _from_json(known.pop(inner), known)
        elif "question" in known and isinstance(known.get("context"), str):
            passage = known["context"].encode(errors="replace").decode()  # unstripped, for the offsets' sake
            name = as_text(known.get("id") or known.get("qid"))
            title = as_text(known.get("title"))
            yield _Written(Question(name, title, passage, as_text(known["question"])), _answers(known))


def _answers(known: dict[str, Any]) -> list[tuple[str, int | None]]:
    given = known.get("answers") or known.get("answer") or []
    if isinstance(given, dict) and isinstance(given.get("text"), list):  # as Hugging Face's datasets write them
        starts = given.get("answer_start")
        starts = dict(enumerate(starts if isinstance(starts, list) else ()))
        given = [{"text": text, "answer_start": starts.get(at)} for at, text in enumerate(given["text"])]
    answers = []
    for each in given if isinstance(given, list) else [given]:
        text, start = (each.get("text"), each.get("answer_start")) if isinstance(each, dict) else (each, None)
        answers.append((text if isinstance(text, str) else as_text(text), _offset(start)))
    match known.get("detected_answers"), known["context"]:  # MRQA's, whose span may lack the answer's article
        case [{"text": str(text), "char_spans": [[first, last], *_]}, *_], passage:
            start = _offset(first) or 0
            end = (_offset(last) or 0) + 1
            marked = passage[start:end]
            answers.insert(0, (marked if bare_words(marked) == bare_words(text) else text, start))
    return answers


def bare_words(answer: str) -> list[str]:
    """What SQuAD compares of two answers."""
    return re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(str.maketrans("", "", string.punctuation))).split()


def _offset(value: object) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"(-?\d{1,9})(\.0*)?", str(value))) else None


def _from_table(path: Path, options: QuestionFormat, answered: bool) -> tuple[list[_Written], list[str]]:
    roles = {role: (getattr(options, f"{role}_column"), names) for role, names in _NAMES.items()}
    table, columns = read_table(path, options, roles, optional=() if answered else ["answer"])
    table = unescaped(table, *columns.values())
    others = {"id": table.find("id"), "title": table.find("title"), "start": table.find("answer_start")}
    written = []
    for row in table.whole_rows():
        cells = {role: "" if at is None else row.cell(at) for role, at in (columns | others).items()}
        question = Question(cells["id"] or f"row {row.number}", cells["title"], cells["passage"], cells["question"])
        written.append(_Written(question, [(cells["answer"], _offset(cells["start"]))]))
    return written, table.notes
