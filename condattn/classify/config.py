"""Everything that decides a run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from condattn.classify.presets import with_preset
from condattn.classify.variants import (
    ALL_VARIANTS,
    DEFAULT_VARIANT,
    GUIDED,
    OTHER_VARIANTS,
    PAPER_VARIANTS,
    variant_named,
)
from condattn.core import escaping, paths, settings
from condattn.core.errors import UserError, unknown
from condattn.core.mentions import mention
from condattn.core.migrations import EARLIER_DATA, EARLIER_SETTINGS, is_stored_command
from condattn.core.settings import setting
from condattn.core.storage import from_plain
from condattn.data.codebook import NAMES, NO_CODEBOOK
from condattn.data.targets import CLASSES, LABELS
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.text_file import UnlabelledFormat
from condattn.resources import library
from condattn.resources.catalogue import DEFAULT_VECTORS
from condattn.resources.encoders import ALL, LORA, LSTM, OWN_ENCODERS, SUGGESTED, TOP, TUNED_PARTS
from condattn.text.corpus import Reading
from condattn.text.languages import ENGLISH, EXACT, MATCHES, code_of
from condattn.text.tokenizer import PIPELINE_VERSION, Tokenizer

VARIANTS_HELP = (
    f"How the model uses lexicons: {', '.join(PAPER_VARIANTS)} (from the paper); "
    f"{', '.join(OTHER_VARIANTS)} (not from the paper)."
)
DEFAULT_LEXICONS = ("afinn", "vader", "empath")
IN_MEMORY = "in memory"  # as a dataset's name: the rows that an estimator was fitted on
# An experiment's arms.
MAIN = "main"
SHUFFLED = "shuffled"
WITHOUT = "without "  # followed by a lexicon's name

# Of how a model is fitted, beyond what settings say. Runs of two revisions never share an experiment.
REVISION = 2

_STEPS_UNVALIDATED = 200
_USUAL = next(iter(SUGGESTED))
TUNING_DEFAULTS: dict[str, dict[str, Any]] = {
    part: {"tune": part, "tuned_layers": layers, "encoder_rate": rate, "tuning_epochs": 3, "warm_up": 0.1}
    for part, layers, rate in ((TOP, 2, 2e-4), (LORA, None, 5e-4), (ALL, None, 2e-5))
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a classifier is built and fitted, on whatever data."""

    variant: str = setting(DEFAULT_VARIANT, VARIANTS_HELP, "V")
    conditioning: str | None = None  # the name of the user's own module
    seed: int = setting(0, "Fixes the random choices, so that a run can be repeated.", least=0, most=2**32 - 1)
    members: int = setting(
        1,
        "Train this many members, each with its own seed, and average them into one model.",
        "N",
        name="seeds",
        least=1,
        most=20,
    )
    encoder: str = setting(
        LSTM, "What reads the tokens. HUB_ID and DIR name a pretrained Transformer.", "lstm|bilstm|conv|HUB_ID|DIR"
    )
    vectors: str = setting(DEFAULT_VECTORS, "The word vectors. A Transformer does not use them.", "NAME|FILE")
    lexicons: tuple[str, ...] = setting(
        DEFAULT_LEXICONS, "A word list. Repeatable. Default: afinn, vader and empath.", "NAME|FILE"
    )
    lexicon_format: LexiconFormat | None = None  # of those that are files, and of a codebook's
    codebook: str | None = setting(
        None,
        "What the classes mean: a table of class, keywords and description. By default, train uses the classes' names.",
        "FILE|names|none",
    )
    language: str | None = setting(None, "The texts' language, such as en, de or zh. Default: a guess.", "CODE")
    match: str = setting(EXACT, "Whether a word also matches the entries with its stem or lemma.", choices=MATCHES)
    # docs/method.md says how these were chosen. `settled` fills in those that are left at None.
    revision: int = REVISION
    noise: float = setting(0.0, "The standard deviation of the noise that is added to word vectors.", least=0, most=10)
    dropout: float = setting(0.3, "Dropout on the encoder's states.", least=0, most=0.95)
    hidden_size: int | None = setting(
        None, "The width of the states. The default depends on the number of rows.", least=1, most=4096
    )
    batch_size: int = setting(32, "Texts in a step.", least=1)
    clip_norm: float = setting(5.0, "The largest norm of a gradient.", least=1e-8)
    learning_rate: float | None = setting(
        None, "AdamW's learning rate. The default depends on the number of rows.", least=1e-8, most=1
    )
    gate_rate: float = setting(
        10.0, "The gate's learning rate, as a multiple of --learning-rate.", least=0.01, most=100
    )
    attention_rate: float | None = setting(
        None,
        "The same multiple for the rest of attention. The default depends on the number of rows.",
        least=0.01,
        most=100,
    )
    start_as_baseline: bool = setting(True, "Start from the baseline's first weights, with even attention.")
    weight_decay: float = setting(0.03, "AdamW's weight decay.", least=0, most=10)
    average_weights: bool = setting(True, "Keep a running mean of the weights.")
    epochs: int | None = setting(
        None, "The most epochs to train. The best is kept. The default depends on the number of rows.", least=1
    )
    patience_steps: int = setting(100, "Stop after this many steps without a gain.", least=1)
    patience: int | None = setting(
        None, "Also wait this many epochs for a gain, and let any epoch be the best.", "N", least=1
    )
    stop_on: str = setting("loss", "What makes an epoch the best.", choices=("metric", "loss"))
    embedding_dropout: float | None = setting(
        None, "Dropout on the word vectors. The default depends on the number of rows.", least=0, most=0.95
    )
    word_dropout: float | None = setting(
        None, "Dropout of whole words. The default depends on the number of rows.", least=0, most=0.95
    )
    lexicon_dropout: float = setting(0.35, "Dropout of whole lexicon rows.", least=0, most=0.95)
    lexicon_scale: float = setting(
        10.0, "The largest value of a lexicon with one column, after scaling.", least=1, most=100
    )
    input_gain: float | None = setting(
        None,
        "Scales a lexicon row where it joins the word vector. The default depends on the number of rows.",
        least=0,
        most=10,
    )
    calibrate: bool = setting(True, "Fit a temperature and a bias for each class on the validation rows.")
    normalise_vectors: bool = setting(False, "Give all word vectors one length.")
    class_weights: bool | None = setting(
        None, "Let rare classes count as common ones do. Default: as suits the metric."
    )
    pipeline: int = setting(
        PIPELINE_VERSION,
        "The version of the rules for reading texts. Version 1 has no phrases or negation.",
        least=1,
        most=PIPELINE_VERSION,
    )
    max_tokens: int = setting(512, "A longer text is cut to this many tokens.", least=1, most=4096)
    fine_tune: bool = setting(False, "Train the Transformer too.")
    # Left at None, these take the values in TUNING_DEFAULTS.
    tune: str | None = setting(
        None, "What to fine-tune: the top layers (the default), LoRA adapters, or everything.", choices=TUNED_PARTS
    )
    tuned_layers: int | None = setting(
        None, "How many of the top layers to fine-tune. Default: 2, or all for lora.", "N", least=1
    )
    encoder_rate: float | None = setting(
        None, "The Transformer's learning rate. The default depends on --tune.", least=1e-8, most=1
    )
    tuning_epochs: int | None = setting(None, "The epochs of a run that fine-tunes. Default: 3.", "N", least=1)
    warm_up: float | None = setting(None, "The share of steps over which rates rise. Default: 0.1.", least=0, most=1)
    device: str = setting("auto", "auto takes a GPU if there is one.", choices=("auto", "cpu", "cuda", "mps"))
    precision: str = setting("auto", "auto takes bf16 on a CPU that has it.", choices=("auto", "fp32", "bf16"))

    def __post_init__(self) -> None:
        settings.check(self)
        object.__setattr__(self, "variant", variant_named(self.variant).name)
        object.__setattr__(self, "language", code_of(self.language) if self.language else None)
        if self.codebook in (NO_CODEBOOK, ""):
            object.__setattr__(self, "codebook", None)
        self._settle_tuning()
        if self.encoder == "bilstm" and self.hidden_size == 1:
            raise UserError(f"hidden_size is {self.hidden_size}, and bilstm needs at least 2: one for each way.")

    def _settle_tuning(self) -> None:
        """So that a record holds the values that were used, whatever later defaults are."""
        defaults = TUNING_DEFAULTS[self.tune or TOP]
        if not self.fine_tune:
            if given := [name for name in defaults if getattr(self, name) is not None]:
                raise UserError(f"{given[0]} is a setting of fine-tuning. Add {mention('fine-tune')}, or leave it out.")
            return
        if self.members > 1:
            raise UserError(
                f"Each seed would fine-tune an encoder of its own. "
                f"Leave out {mention('seeds')} or {mention('fine-tune')}."
            )
        if self.encoder in OWN_ENCODERS:
            raise UserError(
                f"Only a pretrained Transformer can be fine-tuned. Set {mention('encoder')} to one, such as {_USUAL}."
            )
        for name, value in defaults.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)

    def settled(self, rows: int, validated: bool = True) -> Self:
        """With what follows from the number of training rows, so that a record holds the values that were used."""
        plenty = min(max(math.log(max(rows, 1) / 1000, 30), 0), 1)  # 0 up to 1,000 rows, and 1 from 30,000
        # A Transformer's states are already made of many words, and need less.
        has_word_vectors = self.encoder in OWN_ENCODERS
        # With no rows to tell when to stop, all epochs are run.
        enough = math.inf if validated else math.ceil(_STEPS_UNVALIDATED / math.ceil(max(rows, 1) / self.batch_size))
        found = {
            "embedding_dropout": round(0.45 - 0.2 * plenty, 2) if has_word_vectors else 0.2,
            "word_dropout": round(0.3 - 0.25 * plenty, 2) if has_word_vectors else 0.0,
            "epochs": max(min(usual_epochs(rows), enough), self.tuning_epochs or 0),
            "hidden_size": 64 if rows < 20_000 else 128,
            "learning_rate": 0.007 if rows < 20_000 else 0.005,
            # With few rows, attention has few steps in which to learn.
            "attention_rate": by_rows(rows, with_few=3, with_many=1),
            # With many, a network that gets its lexicon values at full size learns its rows by them, and stops
            # before it has learned the vectors.
            "input_gain": by_rows(rows, with_few=0.4, with_many=0.05),
        }
        unset: dict[str, Any] = {name: value for name, value in found.items() if getattr(self, name) is None}
        return replace(self, revision=REVISION, **unset)

    @property
    def reading(self) -> Reading:
        return Reading(Tokenizer(self.pipeline, self.language or ENGLISH, self.match), self.max_tokens)

    @property
    def codebook_file(self) -> str | None:
        return None if self.codebook == NAMES else self.codebook

    @property
    def uses_lexicons(self) -> bool:
        return ALL_VARIANTS[self.variant].uses_lexicons


@dataclass(frozen=True)
class Config(Recipe):
    """A recipe, and the data of one run."""

    dataset: str | None = setting(None, "A dataset's name, from `condattn resources list`.", "NAME")
    data: DataFile | None = None
    arm: str = setting(MAIN, "To repeat one run of an experiment: main, shuffled (the control), or 'without LEXICON'.")
    max_rows: int | None = setting(None, "Learn from a random sample of this many training rows.", "N", least=10)
    balanced_sample: bool = setting(False, "With --max-rows: take the same number of rows from each class.")
    phrases: bool = setting(False, "For sst5: learn from its labelled phrases too.")
    unlabelled: str | None = setting(None, "Texts without labels, for a model with a codebook to learn from.", "FILE")
    unlabelled_format: UnlabelledFormat | None = None
    several_labels: bool = setting(False, "Let a text have several labels. Needed only when no row is labelled.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.unlabelled:
            self._check_unlabelled()
        if (self.dataset is None) == (self.data is None) and (self.data or not self.unlabelled):
            raise UserError(
                f"Give either a dataset's name ({mention('dataset')} starter) or a file ({mention('data')} FILE)."
                f" With no labels, give {mention('codebook')} FILE and {mention('unlabelled')} FILE."
            )
        if self.balanced_sample and not self.max_rows:
            raise UserError(f"A balanced sample needs a size. Give {mention('max-rows')}.")
        if self.phrases and self.dataset != "sst5":
            raise UserError(
                f"Only sst5 has labelled phrases. Leave out {mention('phrases')}, or give {mention('dataset')} sst5."
            )

    def _check_unlabelled(self) -> None:
        if not (self.codebook if self.source else self.codebook_file):
            raise UserError(f"Unlabelled texts teach nothing without a codebook. Give {mention('codebook')} a file.")
        if not (self.source or self.uses_lexicons):
            raise UserError(f"The baseline never sees a codebook, so it needs labels. Change {mention('variant')}.")
        if self.fine_tune:
            raise UserError(f"Fine-tuning needs labels. Leave out {mention('unlabelled')} or {mention('fine-tune')}.")

    @property
    def source(self) -> str | DataFile:
        return self.data or self.dataset or ""

    @property
    def without_codebook(self) -> "Config":
        """Unless that is all it has."""
        return replace(self, codebook=None, unlabelled=None) if self.source else self

    @property
    def model_name(self) -> str:
        return model_name(self.variant, self.arm)

    @property
    def title(self) -> str:
        """The model in plain words."""
        return model_name(ALL_VARIANTS[self.variant].plain_words, self.arm)

    def run_name(self, dataset: str) -> str:
        parts = (dataset, self.variant, self.arm != MAIN and self.arm, self.max_rows, f"seed{self.seed}")
        return "-".join(paths.slug(str(part)) for part in parts if part)

    @property
    def flags(self) -> list[str]:
        parts = (self.data, self, self.lexicon_format, self.unlabelled_format)
        return [flag for part in parts if part for flag in settings.flags_of(part)]

    @property
    def command(self) -> str:
        """It spells out what `for_training` would take otherwise."""
        flags = self.flags
        if self.uses_lexicons and not self.codebook:
            flags.append(f"--codebook={NO_CODEBOOK}")
        if self.codebook_file and self.variant == DEFAULT_VARIANT:
            flags.append(f"--variant={self.variant}")
        return escaping.shell(["condattn", "train", *flags])

    @classmethod
    def for_training(cls, values: Mapping[str, Any]) -> "Config":
        """`of`, with the defaults of one model: the classes' names as a codebook, and `guided` for one in a file."""
        values = with_preset(values)
        config = cls.of(values | {"codebook": NAMES} if values.get("codebook") is None else values)
        if values.get("codebook") is None and (is_stored_command(values) or not config.uses_lexicons):
            return replace(config, codebook=None)
        return replace(config, variant=GUIDED) if config.codebook_file and values.get("variant") is None else config

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Config":
        """From a command's flags, or the arguments of its function."""
        values = with_preset(values)
        names = [name for part in (DataFile, cls, LexiconFormat, UnlabelledFormat) for name in settings.declared(part)]
        if strays := sorted(values.keys() - names):
            raise unknown("setting", strays[0], [*names, "preset"])
        data = settings.built(DataFile, values) if values.get("data") else None
        if values.get("task") and values.get("dataset") and not data:
            library.check_task(values["dataset"], values["task"])
        options = settings.built(LexiconFormat, values)
        if values.get("unlabelled") and not (data or values.get("dataset")):
            values = _without_labels(values)
        of_unlabelled = settings.built(UnlabelledFormat, values)
        return settings.built(
            cls,
            values,
            data=data,
            lexicon_format=None if options == LexiconFormat() else options,
            unlabelled_format=None if of_unlabelled == UnlabelledFormat() else of_unlabelled,
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Config":
        """From any release's. A setting that this one does not know is refused, since it would change the run."""
        names = [field.name for field in fields(cls)]
        stored = EARLIER_SETTINGS | stored
        if strays := sorted(stored.keys() - names):
            raise unknown("setting", strays[0], names)
        if stored.get("data"):
            stored["data"] = EARLIER_DATA | stored["data"]
        return from_plain(cls, stored)


def _without_labels(values: dict[str, Any]) -> dict[str, Any]:
    """The unlabelled file is then the only one, so the flags of a labelled file are about it."""
    if values.get("task") not in (None, CLASSES, LABELS):
        raise unknown("task for a codebook", values["task"], [CLASSES, LABELS])
    taken = {
        name: values.get(name.removeprefix(UnlabelledFormat.PREFIX))
        for name in settings.declared(UnlabelledFormat)
        if values.get(name) is None
    }
    return values | taken | {"several_labels": values.get("several_labels") or values.get("task") == LABELS}


def by_rows(rows: int, with_few: float, with_many: float) -> float:
    """The first up to 200 training rows, and the second from 1,000."""
    plenty = min(max(math.log(max(rows, 1) / 200, 5), 0), 1)
    return round(with_few + plenty * (with_many - with_few), 2)


def usual_epochs(rows: int) -> int:
    return min(max(round(800 / math.sqrt(max(rows, 1))), 4), 100)


def model_name(variant: str, arm: str) -> str:
    name = f"{GUIDED} (ours)" if variant == GUIDED else variant
    return name if arm == MAIN else f"{name}, {arm}"
