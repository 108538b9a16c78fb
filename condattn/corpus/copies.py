"""Which row of the corpus a labelled row is. A text may stand there many times, as a retweet does."""

from collections.abc import Mapping, Sequence

import numpy as np

from condattn.corpus.labelled import LabelledSample, identity
from condattn.data.class_names import class_identity
from condattn.files.text_stream import Block

Cells = Mapping[str, str]


class Copies:
    """Of the labelled texts, gathered while the corpus goes by."""

    def __init__(self, labelled: LabelledSample) -> None:
        self._labelled = labelled
        self._found: dict[bytes, dict[int, Cells]] = {identity(text): {} for text in labelled.texts}

    def add(self, block: Block) -> None:
        for row, text in enumerate(block.texts):
            if (copies := self._found.get(identity(text))) is not None:
                copies[block.numbers[row]] = {name: cells[row] for name, cells in block.others.items()}

    def place(self, rows: Sequence[int]) -> dict[int, tuple[int, Cells]]:
        """For each of these labelled rows that the corpus has, its number there and its other cells.

        That is the copy with its sheet's number, or else one with its file's cells, or else any, at random.
        """
        labelled = self._labelled
        free = {text: dict(copies) for text, copies in self._found.items()}
        placed = {}
        for row in rows:
            copies = free[identity(labelled.texts[row])]
            ids = {entry.row_id for entry in labelled.judgements.entries[row]}
            if numbered := [number for number in copies if str(number) in ids]:
                placed[row] = numbered[0], copies.pop(numbered[0])
        for row in rows:
            text = identity(labelled.texts[row])
            if row not in placed and (copies := free[text]):
                likeness = {number: self._cells_alike(row, cells) for number, cells in copies.items()}
                shuffled = np.random.default_rng(list(text)).permutation(list(copies)).tolist()
                number = max(shuffled, key=likeness.__getitem__)
                placed[row] = number, copies.pop(number)
        return placed

    def _cells_alike(self, row: int, cells: Cells) -> int:
        own = ((name, column[row]) for name, column in self._labelled.cells.items())
        return sum(cell is not None and class_identity(cell) == class_identity(cells[name]) for name, cell in own)
