"""Finding a pretrained Transformer's files, in a folder or on the Hugging Face Hub."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from condattn.core.errors import UserError, missing_extra
from condattn.core.model_store import model_folders
from condattn.core.progress import Progress, no_progress
from condattn.core.storage import fingerprint, sha256_by_line_ending

LSTM = "lstm"
# Those that are trained here, over word vectors, with their names in prose. Any other is a pretrained Transformer.
OWN_ENCODERS = {LSTM: "LSTM", "bilstm": "two-way LSTM", "conv": "convolution"}
TOP, LORA, ALL = TUNED_PARTS = ("top", "lora", "all")
# Hub name and megabytes to download.
SUGGESTED = {
    "FacebookAI/roberta-base": 499,
    "sentence-transformers/all-mpnet-base-v2": 438,
    "sentence-transformers/all-MiniLM-L6-v2": 91,
}
# Settings, vocabularies and weights only: never a pickle, and never the repository's code.
_FILES = ["config.json", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt", "model*.safetensors*"]
_FETCHED = [*_FILES, "*.model", "added_tokens.json", "preprocessor_config.json"]  # stored fingerprints rest on _FILES


@dataclass(frozen=True)
class EncoderFiles:
    name: str  # a Hub name, or an absolute path
    revision: str  # a Hub commit, or a fingerprint of the folder's files
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return find_encoder, (self.name, self.revision)  # another machine has its cache elsewhere


def require_transformers() -> None:
    if find_spec("transformers") is None:
        raise missing_extra("A Transformer encoder", "transformers")


def find_encoder(name: str, revision: str | None = None, progress: Progress = no_progress) -> EncoderFiles:
    require_transformers()
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name, revision, _FETCHED, progress)
        return EncoderFiles(name, folder.name, folder)
    files = sorted(_model_files(folder))
    by_line_ending = zip(*map(sha256_by_line_ending, files), strict=True)
    found = [
        fingerprint([(file.name, each) for file, each in zip(files, hashes, strict=True)]) for hashes in by_line_ending
    ]
    if not found:
        raise UserError(f"{folder} holds no Transformer. Give the folder with its config.json and safetensors weights.")
    if revision not in (None, *found):
        raise UserError(f"The encoder in {folder} is not the one this model was trained on. Put the original back.")
    return EncoderFiles(str(folder.resolve()), revision or found[0], folder)


def with_files(files: EncoderFiles, patterns: list[str]) -> Path:
    """Its folder, with these files too. Fetched apart, since offline the Hub's client refuses a copy that lacks any."""
    return files.folder if Path(files.name).is_dir() else _from_hub(files.name, files.revision, patterns, no_progress)


def names_pretrained(value: str) -> bool:
    """Whether it is a Hugging Face model's folder or name, and none of our checkpoints."""
    if (folder := Path(value).expanduser()).is_dir():
        return any(folder.glob("model*.safetensors"))
    is_ours = value in {model.name for model in model_folders()}
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", value)) and not is_ours and not folder.parent.is_dir()


def load_part(files: EncoderFiles, loader: str, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, loader).from_pretrained(files.folder, trust_remote_code=False, **options)
    except Exception as error:  # a foreign model can fail in any way
        raise UserError(
            f"Could not load the encoder {files.name!r}: {str(error).partition(chr(10))[0]} "
            "Choose one with safetensors weights that needs no code of its own."
        ) from error


def _model_files(folder: Path) -> Iterator[Path]:
    for pattern in _FILES:
        yield from folder.glob(pattern)


def _from_hub(name: str, revision: str | None, patterns: list[str], progress: Progress) -> Path:
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Relay(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO()})  # it would end each bar with a blank line

        def display(self, *args: Any, **kwargs: Any) -> None:
            if self.unit == "B" and self.total:
                progress(min(self.n / self.total, 1))

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, tqdm_class=Relay))
    except Exception as error:  # the client raises errors of its own, of httpx and of the system
        raise UserError(_why_not_fetched(name, error)) from error


def _why_not_fetched(name: str, error: Exception) -> str:
    from huggingface_hub import errors

    match error:
        case errors.GatedRepoError():
            return f"The encoder {name!r} has terms to accept. Do so at huggingface.co and log in, or choose another."
        case errors.HFValidationError() | errors.RepositoryNotFoundError() | errors.RevisionNotFoundError():
            return f"Found no encoder {name!r}, either on this computer or at huggingface.co. Check the name."
        case OSError(strerror=str(cause)):
            return f"Could not download the encoder {name!r}: {cause}. Try again once that is mended."
    return (
        f"The encoder {name!r} has to be downloaded once, and huggingface.co did not answer. Check the internet "
        "connection, and try again."
    )
