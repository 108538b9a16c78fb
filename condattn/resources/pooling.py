"""How a sentence encoder's makers turn a text into one vector, as their files for sentence-transformers say."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condattn.core.errors import UserError
from condattn.core.storage import read_json
from condattn.resources.encoders import EncoderFiles, with_files

_MODULES = "modules.json"
_TRANSFORMER = "sentence_bert_config.json"
_MODEL = "config_sentence_transformers.json"
# Each mode, with the key that switches it on in the files of older releases.
_MODES = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
_E5 = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2)?")  # their prompt is in the model card alone


@dataclass(frozen=True)
class Pooling:
    """The defaults are for an encoder that says nothing, and for stored models that do."""

    modes: tuple[str, ...] = ("mean",)  # their vectors are joined
    prompt: str = ""
    include_prompt: bool = True
    max_length: int | None = None  # in pieces. Without one, a text is read to its end
    lower_case: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "modes", tuple(self.modes))
        if not (self.modes and set(self.modes) <= _MODES.keys()):
            raise ValueError(f"unknown pooling {self.modes}")


def read_pooling(files: EncoderFiles) -> Pooling:
    folder = with_files(files, [_MODULES, _TRANSFORMER, _MODEL, "*Pooling/config.json"])
    try:
        places = [each["path"] for each in _read(folder / _MODULES) if each["type"].endswith(".Pooling")]
        pooling = read_json(folder / places[0] / "config.json") if places else _read(folder / "1_Pooling/config.json")
        transformer = _read(folder / _TRANSFORMER)
        model = _read(folder / _MODEL)
        usual_prompt = "query: " if _E5.fullmatch(Path(files.name).name) else ""
        modes = pooling.get("pooling_mode") or [mode for mode, key in _MODES.items() if pooling.get(key)] or "mean"
        # Newer releases keep the length with the tokenizer.
        tokenizer = _read(folder / "tokenizer_config.json") if pooling else {}
        length = transformer.get("max_seq_length") or tokenizer.get("model_max_length")
        return Pooling(
            modes=(modes,) if isinstance(modes, str) else tuple(modes),
            prompt=_prompt(model) or usual_prompt,
            include_prompt=bool(pooling.get("include_prompt", True)),
            max_length=length and int(length),
            lower_case=bool(transformer.get("do_lower_case")),
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(
            f"Could not read how the encoder {files.name!r} pools a text: {error}. Get it again, or choose another."
        ) from error


def _prompt(model: dict[str, Any]) -> str:
    prompts = model.get("prompts") or {}
    for_classes = (prompt for name, prompt in prompts.items() if name.casefold() == "classification")
    return str(next(for_classes, prompts.get(model.get("default_prompt_name"))) or "")


def _read(path: Path) -> Any:
    return read_json(path) if path.is_file() else {}
