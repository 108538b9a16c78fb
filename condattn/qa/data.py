"""The questions that a reader learns from, is chosen by and is tested on."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.core.storage import fingerprint
from condattn.core.wording import counted
from condattn.data.splitting import held_groups, text_identity
from condattn.files.question_file import Question, QuestionFormat, read_questions
from condattn.qa.config import SQUAD, QAConfig
from condattn.resources import library

_SQUAD_TRAIN = ("test-v1.1.json", "new_wiki_v1.0.json", "amazon_reviews_v1.0.json")  # the first, despite its name
_SQUAD_TEST = "squad_dev.jsonl.gz"
_SHARE = 0.1
_MOST_VALIDATED = 1_500
_LEAST_ARTICLES = 10  # with fewer, passages are held out


@dataclass(frozen=True)
class QuestionSet:
    name: str
    splits: dict[str, list[Question]]  # train, validation and test
    warnings: list[str]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.splits)


def load_questions(config: QAConfig, watcher: Watcher) -> QuestionSet:
    warnings: list[str] = []

    def read(path: Path, options: QuestionFormat | None) -> list[Question]:
        found = read_questions(path.expanduser(), options)
        for note in found.notes:
            watcher.note(note)
        warnings.extend(found.warnings)
        return found.questions

    test = read(Path(config.test_data), config) if config.test_data else []
    if config.data:
        train = read(Path(config.data), config)
    else:
        folder = library.downloaded(SQUAD)
        train = [question for name in _SQUAD_TRAIN for question in read(folder / name, None)]
        test = test or read(folder / _SQUAD_TEST, None)
    if not test:
        train, test = _hold_out(train, _SHARE)
    elif seen := _count_seen(test, train):
        warnings.append(f"The passages of {counted(seen, 'test question')} are trained on, so the scores are too high.")
    train, validation = _hold_out(train, min(_SHARE, _MOST_VALIDATED / len(train)))
    for warning in warnings:
        watcher.warn(warning)
    name = Path(config.data).stem if config.data else SQUAD
    return QuestionSet(name, {"train": train, "validation": validation, "test": test}, warnings)


def _count_seen(test: list[Question], train: list[Question]) -> int:
    known = set(map(text_identity, {question.passage for question in train}))
    passages = Counter(question.passage for question in test)
    return sum(count for passage, count in passages.items() if text_identity(passage) in known)


def _hold_out(questions: list[Question], share: float) -> tuple[list[Question], list[Question]]:
    """Whole articles. A passage that stands in two of them goes with one."""
    by_article = len({question.article for question in questions}) >= _LEAST_ARTICLES
    titles = {question.passage: question.article for question in reversed(questions)}
    first: dict[bytes, str] = {}
    of_passage = {}
    for passage in sorted(titles):
        group = titles[passage] if by_article and titles[passage] else passage
        of_passage[passage] = first.setdefault(text_identity(passage), group)
    groups = [of_passage[question.passage] for question in questions]
    if len(set(groups)) < 2:
        raise UserError("There are too few passages to hold some out. Give questions about three or more.")
    held = held_groups(groups, share)
    kept = [question for question in questions if of_passage[question.passage] not in held]
    held_out = [question for question in questions if of_passage[question.passage] in held]
    return kept, held_out
