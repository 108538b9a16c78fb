"""Word vectors by name or from a file. Unlike `embedders`, this needs no PyTorch."""

from weakref import WeakValueDictionary

from condattn.core.progress import Progress, no_progress
from condattn.resources import library
from condattn.resources.catalogue import INCLUDED_VECTORS
from condattn.text.piece_vectors import included_vectors
from condattn.text.word_vectors import TableVectors, WordVectors

# A large table's index takes a hundred megabytes, so an experiment's datasets share one.
_in_use: WeakValueDictionary[str, TableVectors] = WeakValueDictionary()


def word_vectors(value: str, progress: Progress = no_progress) -> WordVectors:
    if value in INCLUDED_VECTORS:
        return included_vectors(value)
    table = library.load_vectors(value, progress)
    return _in_use.setdefault(table.fingerprint, TableVectors(table))
