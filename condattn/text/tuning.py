"""A Transformer with weights of its own: all of them, its top layers', or LoRA adapters."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from condattn.core.errors import UserError, missing_extra
from condattn.core.mentions import mention
from condattn.core.progress import Progress, no_progress
from condattn.core.storage import from_plain, to_plain
from condattn.resources.encoders import ALL, LORA, EncoderFiles
from condattn.text.corpus import Reading, cached_corpus
from condattn.text.encoding import Encoded, no_features
from condattn.text.state_cache import cached_states
from condattn.text.tokens import Tokenized
from condattn.text.transformer import LAYERS_AVERAGED, PretrainedEncoder, in_half, like_lengths, shared_encoder

_WEIGHTS = "encoder.safetensors"  # in a checkpoint
_LORA_RANK = 8
_TEXTS_FOR_STANDARDISING = 128


@dataclass(frozen=True)
class Tuning:
    part: str  # one of `encoders.TUNED_PARTS`
    layers: int | None  # from the top; None for all


class TunedEncoder(PretrainedEncoder):
    """It shares every weight that it does not change with the pretrained one."""

    def __init__(self, base: PretrainedEncoder, tuning: Tuning) -> None:
        super().__init__(base.files, base.device)
        self.tuning = tuning
        self._tokenizer = base._tokenizer
        self._tokenizing = base._tokenizing
        self._stack_name, stack = _stack_of(base._model, base.files)
        self.frozen_layers = 0 if tuning.part == ALL else max(len(stack) - (tuning.layers or len(stack)), 0)
        self._averaged = min(LAYERS_AVERAGED, len(stack) - self.frozen_layers)
        tuned = base._model if tuning.part == ALL else stack[self.frozen_layers :]
        own = list(tuned.parameters()) if tuning.part != LORA else []
        self._model = _sharing(base._model, own)
        changed = self._model if tuning.part == ALL else self._stack[self.frozen_layers :]
        if tuning.part == LORA:
            _add_adapters(self._model, changed)
        else:
            changed.requires_grad_()
        self.weights = {name: weight for name, weight in self._model.named_parameters() if weight.requires_grad}

    def __reduce__(self) -> tuple[Any, ...]:
        return restored, (self.files, self.tuning, self._as_saved())

    @property
    def _stack(self) -> Any:
        return self._model.get_submodule(self._stack_name)

    def _as_saved(self) -> bytes:
        return safetensors.torch.save({name: weight.detach().cpu().half() for name, weight in self.weights.items()})

    @torch.no_grad()
    def round_as_saved(self) -> None:
        for weight in self.weights.values():
            weight.copy_(weight.half())

    def save(self, folder: Path, words: set[str]) -> dict[str, Any]:
        (folder / _WEIGHTS).write_bytes(self._as_saved())
        return super().save(folder, words) | {"tuning": to_plain(self.tuning)}

    def versions(self) -> dict[str, str]:
        return super().versions() | ({"peft": version("peft")} if self.tuning.part == LORA else {})


def stored_encoder(folder: Path, files: EncoderFiles, tuning: dict[str, Any]) -> TunedEncoder:
    return restored(files, from_plain(Tuning, tuning), (folder / _WEIGHTS).read_bytes())


@torch.no_grad()
def restored(files: EncoderFiles, tuning: Tuning, saved: bytes) -> TunedEncoder:
    encoder = TunedEncoder(shared_encoder(files, "cpu"), tuning)
    weights = safetensors.torch.load(saved)
    for name, weight in encoder.weights.items():
        weight.copy_(weights[name])
    return encoder


def _stack_of(model: Any, files: EncoderFiles) -> tuple[str, Any]:
    for name, module in model.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == model.config.num_hidden_layers:
            return name, module
    raise UserError(f"The encoder {files.name!r} has no plain stack of layers to fine-tune. Choose another.")


def _sharing(model: Any, own: Iterable[Tensor] = ()) -> Any:
    """A copy with modules of its own, and the same weights but for those named."""
    shared = {id(weight): weight for weight in model.parameters()}
    for weight in own:
        del shared[id(weight)]
    return copy.deepcopy(model, shared)


def _add_adapters(model: Any, layers: nn.Module) -> None:
    try:
        import peft
    except ImportError as error:
        raise missing_extra("LoRA", "transformers") from error
    linear = {each for each in layers.modules() if type(each).__name__ in ("Linear", "Conv1D")}  # the latter is GPT-2's
    targets = [name for name, module in model.named_modules() if module in linear]
    peft.inject_adapter_in_model(
        peft.LoraConfig(r=_LORA_RANK, lora_alpha=2 * _LORA_RANK, target_modules=targets), model
    )


class _Reached(Exception):
    """Ends a pass at the first layer that is tuned, and carries that layer's input."""


def _stop(layer: nn.Module, inputs: tuple[Any, ...]) -> None:
    raise _Reached(inputs[0])


class Learner(nn.Module):
    """A tuned encoder in training. What its frozen layers make of each text is worked out once, and kept on disk."""

    def __init__(self, encoder: TunedEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self._lower = torch.empty(0)
        self.top = _sharing(encoder._model)
        if frozen := encoder.frozen_layers:
            bottom = _sharing(encoder._model)
            bottom.get_submodule(encoder._stack_name)[frozen].register_forward_pre_hook(_stop)
            self._run_bottom = partial(encoder.run, model=bottom)
            stack = self.top.get_submodule(encoder._stack_name)
            del stack[:frozen]
            stack[0].register_forward_pre_hook(lambda layer, inputs: (self._lower, *inputs[1:]))
            self._check_shortcut()

    @torch.no_grad()
    def _check_shortcut(self) -> None:
        windows = [[1, 2, 3, 4], [4, 3]]
        with suppress(RuntimeError, TypeError, IndexError, ValueError):
            cut = self._above(dict(enumerate(self._below(windows))), windows, [0, 1])
            if torch.allclose(cut[:, 0], self.encoder.run(windows)[:, 0], atol=1e-3):
                return
        raise UserError(
            f"The top layers of {self.encoder.files.name!r} do not run on their own. Set {mention('tune')} to all."
        )

    def _below(self, windows: list[list[int]]) -> Tensor:
        try:
            self._run_bottom(windows)
        except _Reached as reached:
            return reached.args[0].cpu()
        raise ValueError("The tuned layers were never reached.")

    def _above(self, lower: Any, windows: list[list[int]], batch: list[int]) -> Tensor:
        if lower:
            padded = nn.utils.rnn.pad_sequence([lower[window] for window in batch], batch_first=True)
            self._lower = padded.to(self.encoder.device, torch.float32)
        return self.encoder.run([windows[window] for window in batch], model=self.top)

    @torch.no_grad()
    def lower_states(self, texts: Sequence[Tokenized]) -> np.ndarray:
        """[pieces, dimensions] in half precision, window after window."""
        windows = self.encoder.windows(texts).ids
        states = [torch.empty(0, self.encoder.dimensions)] * len(windows)
        for batch in like_lengths(windows):
            for window, found in zip(batch, self._below([windows[window] for window in batch]), strict=True):
                states[window] = found[: len(windows[window])]
        return in_half(torch.cat(states))

    def forward(self, texts: Sequence[Tokenized], lower: np.ndarray) -> Tensor:
        """[tokens, dimensions], from what `lower_states` gave for these texts."""
        windows = self.encoder.windows(texts)
        by_window = torch.from_numpy(lower).split(list(map(len, windows.ids))) if self.encoder.frozen_layers else None
        return self.encoder.pooled(texts, windows, partial(self._above, by_window, windows.ids))


@dataclass(frozen=True, eq=False)
class Tunable(Encoded):
    """Texts whose vectors are worked out anew for each batch. `vectors` holds the frozen layers' states."""

    learner: Learner
    texts: Sequence[str]
    reading: Reading
    pieces: np.ndarray  # [texts, 2]: where each text's rows of `vectors` start and end

    @classmethod
    def of(
        cls, texts: Sequence[str], reading: Reading, learner: Learner, progress: Progress = no_progress
    ) -> "Tunable":
        """As yet without features."""
        corpus = cached_corpus(texts, reading)
        encoder = learner.encoder
        offsets = np.zeros(len(texts) + 1, np.int64)
        if encoder.frozen_layers and texts:
            windows = encoder.windows(list(map(reading.tokens, texts)))
            offsets[1:] = np.bincount(windows.texts, list(map(len, windows.ids)), len(texts)).cumsum()
        key = [encoder.fingerprint, "below", encoder.frozen_layers]
        shape = (int(offsets[-1]), encoder.dimensions)
        lower = cached_states(learner.lower_states, key, shape, texts, offsets, reading, progress)
        pieces = np.stack([offsets[:-1], offsets[1:]], axis=1)
        lexicon, lexicon_ids = no_features(corpus)
        return cls(
            corpus=corpus,
            vectors=lower,
            contextual=True,
            lexicon=lexicon,
            lexicon_ids=lexicon_ids,
            learner=learner,
            texts=texts,
            reading=reading,
            pieces=pieces,
        )

    def take(self, rows: np.ndarray) -> "Tunable":
        taken = Encoded.take(replace(self, contextual=False), rows)
        own = {"texts": [self.texts[row] for row in rows], "pieces": self.pieces[rows]}
        return replace(self, corpus=taken.corpus, lexicon_ids=taken.lexicon_ids, **own)

    def _vectors_of(self, rows: np.ndarray, tokens: np.ndarray) -> Tensor:
        lower = np.concatenate([self.vectors[start:end] for start, end in self.pieces[rows]])
        return self.learner([self.reading.tokens(self.texts[row]) for row in rows], lower)

    @torch.no_grad()
    def sample(self) -> Tensor:
        rows = np.flatnonzero(self.corpus.lengths)
        return self.batch(rows[:: len(rows) // _TEXTS_FOR_STANDARDISING + 1]).vectors
