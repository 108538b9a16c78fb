"""What a model is given beside its texts: the paper's external knowledge."""

from dataclasses import dataclass

from condattn.data.codebook import Codebook
from condattn.data.records import Lexicon


@dataclass(frozen=True)
class Knowledge:
    lexicons: tuple[Lexicon, ...] = ()
    codebook: Codebook | None = None  # None also where the classes' names are to stand in for one
