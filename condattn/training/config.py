"""Everything that decides a run."""

import math
import shlex
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from condattn.errors import UserError, unknown
from condattn.model.variants import DEFAULT_VARIANT, GUIDED, variant_named
from condattn.resources.encoders import LSTM
from condattn.resources.files.dataset_file import DataFile
from condattn.text.corpus import Reading
from condattn.text.tokenizer import PIPELINE_VERSION

DEFAULT_LEXICONS = ("afinn", "vader", "empath")
MAIN, SHUFFLED, WITHOUT = "main", "shuffled", "without "  # arms; the last is followed by a lexicon's name

# What a stored run or experiment means by lacking a setting: how things were before the setting existed.
EARLIER_SETTINGS: dict[str, Any] = {
    "word_dropout": 0.0,
    "lexicon_scale": 1.0,
    "weight_decay": 0.0,
    "gate_rate": 1.0,
    "average_weights": False,
    "pipeline": 1,
    "phrases": False,
}

_CHOICES = {
    "stop_on": ("metric", "loss"),
    "device": ("auto", "cpu", "cuda", "mps"),
    "precision": ("auto", "fp32", "bf16"),
}
_RANGES = {
    "seed": (0, 2**32 - 1),
    "epochs": (1, math.inf),
    "patience_steps": (1, math.inf),
    "batch_size": (1, math.inf),
    "hidden_size": (1, 4096),
    "max_tokens": (1, 4096),
    "learning_rate": (1e-8, 1),
    "clip_norm": (1e-8, math.inf),
    "noise": (0, 10),
    "dropout": (0, 0.95),
    "embedding_dropout": (0, 0.95),
    "word_dropout": (0, 0.95),
    "lexicon_scale": (1, 100),
    "weight_decay": (0, 10),
    "gate_rate": (0.01, 100),
    "pipeline": (1, PIPELINE_VERSION),
}


@dataclass(frozen=True)
class Config:
    dataset: str | None = None
    data: DataFile | None = None
    variant: str = DEFAULT_VARIANT
    arm: str = MAIN
    seed: int = 0
    encoder: str = LSTM
    vectors: str = "wordllama"
    lexicons: tuple[str, ...] = DEFAULT_LEXICONS
    phrases: bool = False  # whether sst5's labelled phrases join its training sentences
    # From the paper.
    noise: float = 0.1
    dropout: float = 0.2
    # Our choices; docs/method.md says how they were made.
    hidden_size: int = 128
    batch_size: int = 32
    clip_norm: float = 5.0
    learning_rate: float = 0.005
    gate_rate: float = 10.0  # times `learning_rate`
    weight_decay: float = 0.03
    average_weights: bool = True
    epochs: int = 50
    patience_steps: int = 150
    stop_on: str = "metric"
    embedding_dropout: float = 0.2
    word_dropout: float = 0.0
    lexicon_scale: float = 15.0
    normalise_vectors: bool = False
    class_weights: bool | None = None  # None: see `weights_of_classes`
    pipeline: int = PIPELINE_VERSION
    max_tokens: int = 512
    device: str = "auto"
    precision: str = "auto"

    def __post_init__(self) -> None:
        object.__setattr__(self, "variant", variant_named(self.variant).name)
        lexicons = [self.lexicons] if isinstance(self.lexicons, str | Path) else self.lexicons
        object.__setattr__(self, "lexicons", tuple(dict.fromkeys(map(str, lexicons))))
        object.__setattr__(self, "vectors", str(self.vectors))
        object.__setattr__(self, "encoder", str(self.encoder))
        if (self.dataset is None) == (self.data is None):
            raise UserError("Give either a dataset's name (--dataset starter) or a file (--data FILE).")
        if self.phrases and self.dataset != "sst5":
            raise UserError("Only sst5 has labelled phrases. Leave out --phrases, or give --dataset sst5.")
        if self.encoder == "bilstm" and self.hidden_size < 2:
            raise UserError(f"hidden_size is {self.hidden_size}, and bilstm needs at least 2: one for each way.")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise unknown(name, getattr(self, name), choices)
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
                raise UserError(f"{name} is {getattr(self, name)}, and must be {allowed}.")

    @property
    def source(self) -> str | DataFile:
        return self.data or self.dataset or ""

    @property
    def reading(self) -> Reading:
        return Reading(self.pipeline, self.max_tokens)

    @property
    def command(self) -> str:
        return shlex.join(["condattn", "train", *self.flags()])

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Config":
        names = [field.name for field in fields(cls)]
        if strays := sorted(stored.keys() - names):
            raise unknown("setting", strays[0], names)
        return cls(**{**stored, "data": DataFile(**stored["data"]) if stored.get("data") else None})

    def flags(self) -> list[str]:
        """The command-line flags that give this config; a value left at its default needs none."""
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        changed = {field.name: settings[field.name] for field in fields(self) if settings[field.name] != field.default}
        data = asdict(changed.pop("data")) if self.data else {}
        data = {{"path": "data", "test_path": "test_data"}.get(name, name): value for name, value in data.items()}
        flags = [f"--lexicon={lexicon}" for lexicon in changed.pop("lexicons", ())]
        for name, value in reversed({**data, **changed}.items()):
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                flags.insert(0, f"--{flag}" if value else f"--no-{flag}")
            elif value is not None:
                flags.insert(0, f"--{flag}={value}")  # joined, so that a value that starts with - stays a value
        return flags


def model_name(variant: str, arm: str) -> str:
    name = f"{GUIDED} (ours)" if variant == GUIDED else variant
    return name if arm == MAIN else f"{name}, {arm}"
