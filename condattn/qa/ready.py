"""An extractive reader that others have trained, from the Hugging Face Hub or a folder."""

import re
import threading
from collections.abc import Sequence
from typing import Any

import torch

from condattn.core.errors import UserError
from condattn.qa.answers import Answered, Reader, probabilities, stitched
from condattn.resources.encoders import EncoderFiles, load_part
from condattn.text.tokens import Token
from condattn.text.transformer import like_lengths

_WINDOW = 384  # pieces, as such readers are trained with


class ReadyReader(Reader):
    def __init__(self, files: EncoderFiles, device: str = "cpu") -> None:
        self.files = files
        self._device = device
        self._tokenizing = threading.Lock()
        config = load_part(files, "AutoConfig")
        if not any(name.endswith("ForQuestionAnswering") for name in config.architectures or ()):
            raise UserError(f"{files.name!r} was not trained to answer questions. Choose an extractive reader.")
        self._tokenizer = load_part(files, "AutoTokenizer")
        model = load_part(files, "AutoModelForQuestionAnswering", use_safetensors=True, dtype=torch.float32)
        self.model = model.to(device).eval()
        self._window = min(_WINDOW, getattr(config, "max_position_embeddings", _WINDOW + 2) - 2)

    @torch.inference_mode()
    def _read(self, pairs: Sequence[tuple[str, str]]) -> list[Answered]:
        found = [self._windows(*pair) for pair in pairs]
        names = self._tokenizer.model_input_names
        inputs = [{name: each[name][at] for name in names} for each in found for at in range(len(each["input_ids"]))]
        logits: dict[int, torch.Tensor] = {}
        for batch in like_lengths([each["input_ids"] for each in inputs]):
            with self._tokenizing:
                padded = self._tokenizer.pad([inputs[row] for row in batch], padding_side="right", return_tensors="pt")
            output = self.model(**padded.to(self._device))
            logits |= dict(zip(batch, torch.stack([output.start_logits, output.end_logits], dim=2).cpu(), strict=True))

        answered = []
        rows_of_logits = (logits[row] for row in range(len(inputs)))
        for (passage, _), each in zip(pairs, found, strict=True):
            spans: list[tuple[int, int]] = []
            parts = []
            for at, offsets in enumerate(each["offset_mapping"]):
                inside = [piece for piece, side in enumerate(each.sequence_ids(at)) if side == 1]
                first = max(len(spans) - self._window // 3, 0)
                spans[first:] = [offsets[piece] for piece in inside]
                parts.append((first, next(rows_of_logits)[inside].numpy()))
            whole = stitched(parts)
            tokens = [Token(passage[start:end], start, end) for start, end in spans]
            answered.append(Answered(passage, tokens, probabilities(whole[:, 0]), probabilities(whole[:, 1])))
        return answered

    def _windows(self, passage: str, question: str) -> Any:
        passage, question = (re.sub("[\ud800-\udfff]", " ", text) for text in (passage, question))
        with self._tokenizing:
            pieces = self._tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
            if len(pieces) > (most := self._window // 4):
                question = question[: pieces[most][0]]
            return self._tokenizer(
                [question.strip()],
                [passage],
                truncation="only_second",
                max_length=self._window,
                stride=self._window // 3,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
                split_special_tokens=True,
            )
