"""A corpus, and going through it with a task: here, on every core, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

import joblib

from condattn.classify.config import Recipe
from condattn.classify.suitability import unsuited_lexicons, with_language
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.progress import Watcher
from condattn.core.wording import folded, listed
from condattn.corpus.config import CorpusFile
from condattn.data.records import Lexicon
from condattn.files.text_stream import Block, TextStream
from condattn.runs.executing import workers
from condattn.text.entries import notes_on_files
from condattn.text.languages import ENGLISH
from condattn.text.tokenizer import Tokenizer

T = TypeVar("T")
SMALL_BYTES = 4 * 2**20  # workers would take longer to start than such a file takes to read
_BLOCKS_A_WORKER = 16
_CHARACTERS_FOR_A_GUESS = 500


class Notices:
    """Each is passed on once, and kept for the report."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.notes: list[str] = []
        self.warnings: list[str] = []

    def note(self, *notes: str) -> None:
        for note in (each for each in notes if each not in self.notes):
            self.notes.append(note)
            self.watcher.note(note)

    def warn(self, *warnings: str) -> None:
        for warning in (each for each in warnings if each not in self.warnings):
            self.warnings.append(warning)
            self.watcher.warn(warning)


class Source(Notices):
    def __init__(self, file: CorpusFile, watcher: Watcher, jobs: int | None = None, scheduler: str | None = None):
        super().__init__(watcher)
        self.file = file
        self._jobs = jobs
        self._scheduler = scheduler
        self.stream = TextStream(file.path, file.text_column, file)
        self.name = self.stream.path.name
        self.note(*self.stream.notes)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        texts = self.stream.cells(self.stream.text_column)
        notes: list[str] = []
        language = self.file.language or (ENGLISH if sum(map(len, texts)) < _CHARACTERS_FOR_A_GUESS else None)
        recipe = with_language(Recipe(language=language, match=self.file.match), texts, notes)
        self.note(*notes)
        return recipe.reading.tokenizer

    def check(self, lexicons: Sequence[Lexicon], columns: Sequence[str] = ()) -> None:
        """Says how they suit these texts, and refuses `columns` that none of them has."""
        self.note(*notes_on_files(lexicons, self.tokenizer))
        self.warn(*unsuited_lexicons(lexicons, self.tokenizer.language))
        known = [column for lexicon in lexicons for column in lexicon.columns]
        if strays := [column for column in columns if folded(column) not in map(folded, known)]:
            raise UserError(
                f"No lexicon has the column {strays[0]!r}. Give {mention('column')} one of: {listed(known, 30)}."
            )

    def map(self, task: Callable[[list[str]], T], doing: str, is_slow: bool = False) -> Iterator[tuple[Block, T]]:
        """Each block with what the task makes of its texts, in the file's order."""
        self.watcher.stage(doing)
        is_small = self.stream.size < SMALL_BYTES / (20 if is_slow else 1)
        jobs = self._jobs or (1 if is_small else joblib.cpu_count())
        here = ((block, task(block.texts)) for block in self.stream)
        for block, result in here if jobs == 1 and not self._scheduler else self._in_workers(task, jobs):
            yield block, result
            self.watcher.stage(doing, block.share)

    def _in_workers(self, task: Callable[[list[str]], T], jobs: int) -> Iterator[tuple[Block, T]]:
        """In rounds, since joblib would read on however slowly the results are taken."""
        blocks = enumerate(self.stream)
        sent: dict[int, Block] = {}
        done: dict[int, T] = {}
        due = 0  # the position of the block to give next

        def order(position: int, block: Block) -> object:
            sent[position] = block
            return joblib.delayed(_numbered)(position, task, block.texts)

        with workers(jobs, self._scheduler) as pool:
            size = _BLOCKS_A_WORKER * pool.n_jobs
            for first in blocks:
                for position, result in pool([order(*each) for each in chain([first], islice(blocks, size - 1))]):
                    done[position] = result
                    while due in done:
                        yield sent.pop(due), done.pop(due)
                        due += 1


def _numbered(position: int, task: Callable[[list[str]], T], texts: list[str]) -> tuple[int, T]:
    return position, task(texts)
