"""Named sets of settings. A run's record holds the settings themselves, and never a preset's name."""

from collections.abc import Mapping
from typing import Any

from condattn.classify.variants import BASELINE
from condattn.core.errors import UserError, unknown
from condattn.core.mentions import mention
from condattn.resources import library
from condattn.resources.catalogue import CATALOGUE
from condattn.resources.encoders import LSTM, OWN_ENCODERS

PAPER = "paper"
PAPER_DATASETS = ("sst5", "sent17", "psychexp", "irony18", "scv1", "scv2")
PRESET_HELP = "paper: the paper's settings, without our additions. Other flags override it."

_STATED_IN_THE_PAPER = {
    "encoder": LSTM,
    "hidden_size": 300,
    "noise": 0.1,
    "dropout": 0.2,
    "batch_size": 64,
    "clip_norm": 0.5,
    "lexicons": ("empath", "bing_liu", "afinn", "mpqa", "semeval15", "emolex"),  # Empath stands in for LIWC
    "vectors": "spacy-lg",  # the nearest that we have to its fastText
}
_OUR_ADDITIONS_OFF = {
    "embedding_dropout": 0.0,
    "word_dropout": 0.0,
    "lexicon_dropout": 0.0,
    "weight_decay": 0.0,
    "average_weights": False,
    "gate_rate": 1.0,
    "attention_rate": 1.0,
    "lexicon_scale": 1.0,
    "input_gain": 1.0,
    "start_as_baseline": False,
    "calibrate": False,
    "codebook": "none",
    "class_weights": False,
    "pipeline": 1,  # single words, with no negation and no repair of the text
}
_WHERE_THE_PAPER_IS_SILENT = {
    "learning_rate": 0.001,  # Adam's default
    "stop_on": "metric",
    "patience": 5,
    "patience_steps": 150,  # five epochs of a small dataset end before the gate has learned
    "epochs": 50,
}
PRESETS: dict[str, dict[str, Any]] = {PAPER: _STATED_IN_THE_PAPER | _OUR_ADDITIONS_OFF | _WHERE_THE_PAPER_IS_SILENT}


def with_preset(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that were given, and those of their `preset` for the rest. A value of None was not given."""
    values = dict(given)
    name = values.pop("preset", None)
    if name is None:
        return values
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    taken = {setting: value for setting, value in PRESETS[name].items() if values.get(setting) is None}
    values |= taken
    needed = []
    if "vectors" in taken and values["encoder"] in OWN_ENCODERS:
        needed.append(taken["vectors"])
    if "lexicons" in taken and values.get("variant") != BASELINE:
        needed += taken["lexicons"]
    _require(name, needed)
    return values


def datasets_for(given: Mapping[str, Any]) -> list[str | None]:
    """Those of an experiment that names none. None stands for the user's own file."""
    if given.get("preset") == PAPER and given.get("data") is None:
        return list(PAPER_DATASETS)
    return [None]


def _require(preset: str, names: list[str]) -> None:
    missing = [CATALOGUE[name] for name in names if not library.location(CATALOGUE[name])]
    if missing:
        remedies = " ".join(f"{resource.name}: {resource.how_to_get.rstrip('.')}." for resource in missing)
        raise UserError(
            f"The preset {preset!r} uses resources that are not on this machine yet. {remedies} "
            f"Or choose others, with {mention('vectors')} and {mention('lexicon')}."
        )
