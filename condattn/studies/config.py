"""What a study is asked to do, and the models that it tries. All of this is fixed before any row is scored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from condattn.classify.config import DEFAULT_LEXICONS, Config
from condattn.classify.variants import DEFAULT_VARIANT, GUIDED
from condattn.core import escaping, file_names, settings
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import setting
from condattn.core.storage import from_plain
from condattn.files.dataset_file import DataFile

COUNTING = "counting"
TF_IDF = "tf-idf"
ENCODER = "encoder"
NETWORK = "network"
TUNED = "fine-tuned"
BEST = "best"  # in place of a model: whichever does best
JUDGES = (BEST, TF_IDF, ENCODER, NETWORK)
WITHOUT = "without"
WITH = "with"
SHUFFLED = "shuffled"
FOLDS = 5
NO_ENCODER = "none"
# Of a run's settings, those that a study leaves to its user.
FROM_CONFIG = ("dataset", "lexicons", "codebook", "language", "match", "vectors", "seed", "device")


@dataclass(frozen=True)
class ModelSpec:
    """One model, tried with and without the lexicon."""

    key: str
    name: str
    network: Mapping[str, Any] | None = None  # its recipe; None for a linear model
    needs_encoder: bool = False


_SMALL = {"encoder": "conv", "hidden_size": 64, "patience_steps": 75}
MODELS = {
    model.key: model
    for model in (
        ModelSpec(COUNTING, "counting lexicon words"),
        ModelSpec(TF_IDF, "word and character TF-IDF"),
        ModelSpec(ENCODER, "sentence encoder", needs_encoder=True),
        ModelSpec(NETWORK, "guided attention, small network", _SMALL | {"variant": GUIDED}),
        ModelSpec("lstm", "guided attention, LSTM", {"variant": GUIDED}),
        ModelSpec("paper", "the paper's gate+emb.conc., LSTM", {"variant": DEFAULT_VARIANT}),
        ModelSpec("encoder-network", "guided attention, sentence encoder", {"variant": GUIDED}, needs_encoder=True),
        ModelSpec(
            TUNED, "guided attention, fine-tuned encoder", {"variant": GUIDED, "fine_tune": True}, needs_encoder=True
        ),
    )
}


class Effort(NamedTuple):
    models: tuple[str, ...]
    repeats: int  # of the cross-validation, for the linear models and the judged one
    network_repeats: int
    curve_repeats: int


_QUICK = (COUNTING, TF_IDF, ENCODER, NETWORK)
EFFORTS = {
    "quick": Effort(_QUICK, repeats=4, network_repeats=1, curve_repeats=2),
    "thorough": Effort((*_QUICK, "lstm", "paper", "encoder-network"), repeats=10, network_repeats=2, curve_repeats=4),
}
_FINALIST_REPEATS = 2  # on five folds alone, the verdict's interval would be two fifths wider than on ten


@dataclass(frozen=True)
class StudyConfig:
    base: Config  # the data, the lexicons, the vectors, the seed and the device
    effort: str = setting("quick", "thorough repeats more, and adds larger networks.", choices=tuple(EFFORTS))
    judge: str = setting(
        BEST,
        "Which model the verdict is about. best compares the best with the lexicon and the best without.",
        choices=JUDGES,
    )
    group_column: str | None = setting(
        None, "Keep rows with the same value in this column, such as an author, in one fold.", "C"
    )
    sentence_encoder: str | None = setting(None, "Default: one that suits the texts' language.", "HUB_ID|DIR|none")
    max_rows: int | None = setting(None, "Study a random sample of this many rows.", "N", least=1)
    texts: bool = setting(True, "Whether the report may quote your rows, and their uncommon words.")
    fine_tune: bool = setting(False, "In a thorough study, also fine-tune the sentence encoder.")

    def __post_init__(self) -> None:
        settings.check(self)
        if self.group_column and not self.base.data:
            raise UserError(f"A named dataset has no groups. Leave out {mention('group-column')}, or give a file.")
        if (self.judge, self.sentence_encoder) == (ENCODER, NO_ENCODER):
            raise UserError(
                f"The verdict cannot be about a sentence encoder when there is none. Change {mention('judge')}."
            )
        if self.fine_tune and (self.effort == "quick" or self.sentence_encoder == NO_ENCODER):
            raise UserError(
                f"Fine-tuning takes a thorough study with a sentence encoder. Set {mention('effort')} to thorough."
            )

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "StudyConfig":
        """From the flags of `condattn study`, or the arguments of `condattn.study`."""
        own = settings.declared(cls)
        if strays := sorted(values.keys() & set(not_offered())):
            raise UserError(f"A study chooses {strays[0]!r} itself. Leave it out, or use `train` or `experiment`.")
        base = Config.of({name: value for name, value in values.items() if name not in own})
        if base.codebook and values.get("lexicons") is None:  # the question is then about the codebook
            base = replace(base, lexicons=())
        return settings.built(cls, values, base=base)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "StudyConfig":
        return from_plain(cls, stored | {"base": Config.from_json(stored["base"])})

    @property
    def command(self) -> str:
        """With files by name alone, since reports and checkpoints are passed on."""
        flags = self.base.flags
        if self.base.codebook and self.base.lexicons == DEFAULT_LEXICONS:
            flags += [f"--lexicon={name}" for name in DEFAULT_LEXICONS]
        words = ["condattn", "study", *flags, *settings.flags_of(self), "--out=study"]
        return file_names.in_command(escaping.shell(words))

    @property
    def models(self) -> list[ModelSpec]:
        models = [MODELS[key] for key in EFFORTS[self.effort].models]
        return [*models, MODELS[TUNED]] if self.fine_tune else models

    def repeats_of(self, model: ModelSpec, is_finalist: bool) -> int:
        effort = EFFORTS[self.effort]
        if not model.network or model.key == self.judge:
            return effort.repeats
        if is_finalist:
            return max(effort.network_repeats, min(_FINALIST_REPEATS, effort.repeats))
        return effort.network_repeats


def not_offered() -> list[str]:
    """The settings of a single run that a study has no use for."""
    of_runs = [name for name in settings.declared(Config) if name not in (*FROM_CONFIG, "fine_tune", "max_rows")]
    return of_runs + [
        name for name in settings.declared(DataFile) if name.startswith(("test_", "split_", "rationale_"))
    ]
