"""What the classes mean, as a person would tell a coder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from condattn.data.class_names import class_identity
from condattn.data.records import Lexicon

# What a setting may say in place of a file.
NAMES = "names"
NO_CODEBOOK = "none"


@dataclass(frozen=True)
class Code:
    """One class."""

    name: str
    keywords: tuple[str, ...] = ()  # as a lexicon's entries: words, phrases and wildcards
    description: str = ""


@dataclass(frozen=True)
class Codebook:
    codes: tuple[Code, ...]
    notes: tuple[str, ...] = ()  # what the reader merged or skipped
    shareable: bool = True  # False if it comes from a licensed lexicon
    is_lexicon: bool = False  # then its columns need not all be classes

    @classmethod
    def of_names(cls, names: Iterable[str]) -> "Codebook":
        return cls(tuple(map(Code, names)))

    @classmethod
    def of_lexicon(cls, lexicon: Lexicon) -> "Codebook":
        """A column's keywords are the entries with at least half of its largest value."""
        codes = []
        for name, values in zip(lexicon.columns, lexicon.values.T, strict=True):
            is_keyword = (values > 0) & (values >= values.max() / 2)
            codes.append(Code(name, tuple(lexicon.words[row] for row in is_keyword.nonzero()[0])))
        return cls(tuple(codes), lexicon.notes, lexicon.shareable, is_lexicon=True)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(code.name for code in self.codes)

    def beyond(self, classes: Sequence[str]) -> list[str]:
        """Its classes that are not among these, however they are spelled."""
        known = set(map(class_identity, classes))
        return [name for name in self.names if class_identity(name) not in known]

    def for_classes(self, classes: Sequence[str]) -> "Codebook":
        """With these classes, in their order and spelling. One that it lacks has its name alone."""
        codes = {class_identity(code.name): code for code in self.codes}
        return replace(
            self, codes=tuple(replace(codes.get(class_identity(name), Code(name)), name=name) for name in classes)
        )
