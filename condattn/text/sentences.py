"""One vector for each text, from a pretrained Transformer's last layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from condattn.core.storage import fingerprint, from_plain, to_plain
from condattn.resources.encoders import find_encoder
from condattn.resources.pooling import Pooling
from condattn.text.repair import repair
from condattn.text.tokens import Tokenized
from condattn.text.transformer import PretrainedEncoder, like_lengths, shared_encoder


@dataclass(frozen=True)
class SentenceEncoder:
    transformer: PretrainedEncoder
    pooling: Pooling

    @classmethod
    def from_json(cls, stored: dict[str, Any], device: str = "cpu") -> "SentenceEncoder":
        transformer = shared_encoder(find_encoder(stored["name"], stored["revision"]), device)
        return cls(transformer, from_plain(Pooling, stored.get("pooling", {})))

    def to_json(self) -> dict[str, Any]:
        files = self.transformer.files
        return {"name": files.name, "revision": files.revision, "pooling": to_plain(self.pooling)}

    @property
    def fingerprint(self) -> str:
        return fingerprint([self.transformer.fingerprint, self.pooling])

    @torch.inference_mode()
    def vectors(self, texts: Sequence[Tokenized]) -> np.ndarray:
        """[texts, modes × dimensions], of unit length."""
        pooling = self.pooling
        transformer = self.transformer
        prompted = [pooling.prompt + repair(text.text, text.pipeline).text for text in texts]
        found = transformer.pieces(
            [each.lower() if pooling.lower_case else each for each in prompted], pooling.max_length
        )
        windows = found["input_ids"]
        owners = found["overflow_to_sample_mapping"]
        if pooling.max_length:  # its makers cut a text there
            windows = [windows[at] for at in np.unique(owners, return_index=True)[1]]
            owners = range(len(texts))
        start = self._first_pooled()
        sums = torch.zeros(len(texts), len(pooling.modes) * transformer.dimensions)
        for batch in like_lengths(windows):
            for window, padded in zip(batch, transformer.run([windows[at] for at in batch])[-1], strict=True):
                states = padded[: len(windows[window])]
                pooled = [_pooled(states, min(start, len(states) - 1), mode) for mode in pooling.modes]
                sums[owners[window]] += len(states) * torch.cat(pooled)
        return torch.nn.functional.normalize(sums).numpy()

    def _first_pooled(self) -> int:
        if self.pooling.include_prompt or not self.pooling.prompt:
            return 0
        prompt = self.transformer.pieces([self.pooling.prompt])
        is_closed = prompt.sequence_ids(0)[-1] is None  # by a piece such as [SEP], which follows the text
        return len(prompt["input_ids"][0]) - is_closed


def _pooled(states: Tensor, start: int, mode: str) -> Tensor:
    """[pieces, dimensions] to [dimensions], as in sentence-transformers' `Pooling`."""
    kept = states[start:]
    positions = torch.arange(start + 1.0, len(states) + 1)
    match mode:
        case "cls":
            return kept[0]
        case "lasttoken":
            return kept[-1]
        case "max":
            return kept.amax(dim=0)
        case "weightedmean":
            return positions @ kept / positions.sum()
        case "mean_sqrt_len_tokens":
            return kept.sum(dim=0) / len(kept) ** 0.5
    return kept.mean(dim=0)
