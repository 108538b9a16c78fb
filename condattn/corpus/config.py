"""What can be said about a corpus and about each thing that is asked of it."""

from dataclasses import MISSING, dataclass
from typing import ClassVar

from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import check, setting
from condattn.data.targets import TARGETS, TASKS_HELP
from condattn.files.dates import DATE_ORDERS, PERIODS, strptime_format
from condattn.files.grid import TableFormat
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources.catalogue import DEFAULT_VECTORS
from condattn.text.languages import EXACT, MATCHES

UNCERTAIN, RANDOM = PICKS = ("uncertain", "random")
_LEXICON = "A lexicon's name or file. Repeatable."
_MODEL = "A checkpoint folder, or a name from `condattn models list`."
_COLUMN = "Only this column of the lexicon. Repeatable."
_VECTORS = "Word vectors, by name or from a file."


@dataclass(frozen=True)
class CorpusFile(TableFormat):
    path: str = setting(MISSING, "The corpus: a table, or a .txt with one text on each line.", "FILE", name="input")
    text_column: str | None = setting(None, "The column of texts.", "C")
    language: str | None = setting(None, "The texts' language, such as en, de or zh. Default: a guess.", "CODE")
    match: str = setting(EXACT, "Whether a word also matches the entries with its stem or lemma.", choices=MATCHES)


@dataclass(frozen=True)
class LabelledFormat(TableFormat):
    PREFIX: ClassVar[str] = "data_"

    text_column: str | None = setting(None, "The labelled file's column of texts, if it is named otherwise.", "C")


@dataclass(frozen=True)
class _Checked:
    def __post_init__(self) -> None:
        check(self)


@dataclass(frozen=True)
class LabelFiles(_Checked):
    data: tuple[str, ...] = setting((), "A random sample of the texts, labelled. Repeat it for a filled sheet.", "FILE")
    label_column: str | None = setting(None, "The labelled file's column of labels.", "C")
    coder_column: tuple[str, ...] = setting(
        (), "The column of coders' names. If each coder has a column, list them: A,B.", "C"
    )
    labels: str | None = setting(None, "The first file's labels, if in a file of their own.", "FILE")
    task: str | None = setting(None, TASKS_HELP, choices=TARGETS)


@dataclass(frozen=True)
class ModelConfig(_Checked):
    model: str | None = setting(None, f"{_MODEL} Default: a linear model of the labelled rows.", "M")
    lexicons: tuple[str, ...] = setting(
        (), "A word list for the linear model. Default for English: vader and afinn.", "L"
    )
    codebook: str | None = setting(None, "What the classes mean, for the linear model to start from.", "FILE|names")
    vectors: str = setting(DEFAULT_VECTORS, _VECTORS, "V")


@dataclass(frozen=True)
class Grouping(_Checked):
    by: str | None = setting(None, "Give shares for each value of this column.", "COLUMN")
    every: str | None = setting(None, "Give shares for each day, week, month or year.", choices=PERIODS)
    date_column: str | None = setting(None, "Default: the column of dates, if there is just one.", "C")
    date_order: str | None = setting(None, "Whether 03/04/05 starts with day, month or year.", choices=DATE_ORDERS)
    date_format: str | None = setting(None, "How dates are written, such as dd/mm/yy or %d/%m/%y.", "FORMAT")

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.date_column or self.date_order or self.date_format) and not self.every:
            raise UserError(f"Dates count only with a period. Set {mention('every')} to day, week, month or year.")
        if self.date_format and self.date_order:
            raise UserError(f"A format says the order too. Give {mention('date-format')} or {mention('date-order')}.")
        if self.date_format:
            strptime_format(self.date_format)  # which refuses a wrong one


@dataclass(frozen=True)
class RegressConfig(_Checked):
    outcome: str | None = setting(None, "The class or label to explain. A rating needs none.", "LABEL")
    on: tuple[str, ...] = setting((), "The corpus's columns to explain it by: numbers or categories.", "COLUMN...")
    reference: tuple[str, ...] = setting(
        (), "The value that a column's others are compared with. Default: the commonest.", "COLUMN=VALUE"
    )


@dataclass(frozen=True)
class AgreementConfig(_Checked):
    codebook: str | None = setting(None, "A codebook. All its classes count, even those that no coder gave.", "FILE")


@dataclass(frozen=True)
class ReportConfig(_Checked):
    sampling: str | None = setting(None, "How the labelled rows were drawn, in your words, for the report.", "TEXT")


@dataclass(frozen=True)
class ScoreConfig(_Checked):
    lexicons: tuple[str, ...] = setting((), _LEXICON, "L")
    columns: tuple[str, ...] = setting((), _COLUMN, "C")
    model: str | None = setting(None, f"{_MODEL} Its predictions stand beside the scores.", "M")
    negation: bool = setting(True, "Whether a negator before an entry changes how it counts.")


@dataclass(frozen=True)
class FindConfig(_Checked):
    patterns: tuple[str, ...] = setting((), "Words or phrases, in which * stands for any letters.")
    lexicons: tuple[str, ...] = setting((), _LEXICON, "L")
    columns: tuple[str, ...] = setting((), _COLUMN, "C")
    width: int = setting(60, "How many characters to show on each side.", "N", least=0)


@dataclass(frozen=True)
class NextConfig(_Checked):
    rows: int = setting(100, "How many rows to pick.", "N", least=1, most=5_000)
    pick: str = setting(UNCERTAIN, "Uncertain rows train a model. Only random ones correct shares.", choices=PICKS)
    seed: int | None = setting(
        None, "To draw the same random rows again. Default: new ones.", "N", least=0, most=2**32 - 1
    )


@dataclass(frozen=True)
class GrowConfig(_Checked):
    seeds: tuple[str, ...] = setting((), "Words to start from, in place of a lexicon.")
    lexicon: str | None = setting(None, "The lexicon to grow, by name or from a file.", "L")
    columns: tuple[str, ...] = setting((), _COLUMN, "C")
    add: tuple[str, ...] = setting((), "A word of your own. Repeatable.", "WORD[:COLUMN][=VALUE]")
    top: int = setting(50, "How many words to suggest.", "N", least=1, most=5_000)
    min_count: int = setting(2, "How often a word must occur.", "N", least=1)
    vectors: str = setting(DEFAULT_VECTORS, _VECTORS, "V")


SETTINGS: dict[str, tuple[type, ...]] = {
    "score": (ScoreConfig, LexiconFormat),
    "find": (FindConfig, LexiconFormat),
    "shares": (LabelFiles, LabelledFormat, Grouping, ModelConfig, LexiconFormat, ReportConfig),
    "regress": (RegressConfig, LabelFiles, LabelledFormat, Grouping, ModelConfig, LexiconFormat, ReportConfig),
    "agreement": (LabelFiles, LabelledFormat, AgreementConfig),
    "next": (NextConfig, LabelFiles, LabelledFormat, ModelConfig, LexiconFormat),
    "grow": (GrowConfig, LexiconFormat),
}
