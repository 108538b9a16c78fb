"""A pretrained Transformer's states, pooled from its pieces to our tokens."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from condattn.core.errors import UserError
from condattn.core.progress import Progress
from condattn.core.storage import fingerprint
from condattn.resources.encoders import EncoderFiles, load_part
from condattn.text.corpus import Splitting, TokenizedTexts
from condattn.text.embedder import Embedder
from condattn.text.languages import UNSPACED
from condattn.text.repair import repair
from condattn.text.state_cache import cached_states
from condattn.text.tokens import Token, Tokenized

LAYERS_AVERAGED = 4
_LONGEST_WINDOW = 512
_LARGEST_HALF = torch.finfo(torch.float16).max
_PIECES_PER_BATCH = 512  # small, so that a batch's texts are of like length


class Windows(NamedTuple):
    """Texts as an encoder's pieces. One that is longer than the encoder can read is cut into windows that overlap."""

    ids: list[list[int]]
    texts: list[int]  # which text each is from
    spans: list[list[tuple[int, int]]]  # of its pieces, in that text as it was typed


class PretrainedEncoder(Embedder):
    is_contextual = True

    def __init__(self, files: EncoderFiles, device: str = "cpu") -> None:
        self.files = files
        self.device = device
        self.fingerprint = fingerprint([files.revision, LAYERS_AVERAGED])
        self._averaged = LAYERS_AVERAGED
        self._tokenizing = threading.Lock()  # a fast tokenizer cannot be used from two threads at once

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_encoder, (self.files, "cpu")  # which every machine has

    @cached_property
    def dimensions(self) -> int:
        return int(load_part(self.files, "AutoConfig").hidden_size)

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = load_part(self.files, "AutoTokenizer")
        if not tokenizer.is_fast or load_part(self.files, "AutoConfig").is_encoder_decoder:
            raise UserError(f"{self.files.name!r} is not a single Transformer with a fast tokenizer. Choose another.")
        # Without its files, a tokenizer is built with its special tokens alone, and every word is then unknown.
        if len(tokenizer) < 2 * len(tokenizer.all_special_tokens) + 2:
            raise UserError(f"{self.files.name!r} lacks its tokenizer's files, such as tokenizer.json. Add them.")
        return tokenizer

    @cached_property
    def _model(self) -> Any:
        model = load_part(self.files, "AutoModel", use_safetensors=True, dtype=torch.float32)
        return model.to(self.device).eval().requires_grad_(False)

    def embed(self, texts: Sequence[Tokenized], corpus: TokenizedTexts) -> np.ndarray:
        return self.states(texts) if texts else np.zeros((0, self.dimensions), np.float16)

    def embed_dataset(
        self, texts: Sequence[str], reading: Splitting, corpus: TokenizedTexts, bf16: bool, progress: Progress
    ) -> np.ndarray:
        key = [self.fingerprint, bf16]
        shape = (int(corpus.offsets[-1]), self.dimensions)
        return cached_states(partial(self.states, bf16=bf16), key, shape, texts, corpus.offsets, reading, progress)

    def save(self, folder: Path, words: set[str]) -> dict[str, Any]:
        return {"kind": "transformer", "name": self.files.name, "revision": self.files.revision}

    def suits(self, language: str, common_words: Sequence[str]) -> bool:
        """An encoder has one piece for each common word of the languages that it has learned."""
        if len(common_words) < 100:
            return True
        with self._tokenizing:
            pieces = self._tokenizer([f" {word}" for word in common_words], add_special_tokens=False)["input_ids"]
        whole = (
            self._tokenizer.unk_token_id not in ids and len(ids) <= (len(word) + 1 if language in UNSPACED else 1)
            for word, ids in zip(common_words, pieces, strict=True)
        )
        return sum(whole) > 0.6 * len(common_words)

    def versions(self) -> dict[str, str]:
        return {"transformers": version("transformers"), "encoder": self.files.revision}

    @torch.inference_mode()
    def states(self, texts: Sequence[Tokenized], bf16: bool = False) -> np.ndarray:
        """[tokens, dimensions] in half precision, text after text. The encoder reads the texts, not the tokens."""
        windows = self.windows(texts)
        with torch.autocast(self.device, torch.bfloat16, enabled=bf16):
            return in_half(self.pooled(texts, windows, lambda batch: self.run([windows.ids[at] for at in batch])))

    def pooled(self, texts: Sequence[Tokenized], windows: Windows, run: Callable[[list[int]], Tensor]) -> Tensor:
        """[tokens, dimensions]. `run` gives the last layers of the windows at some positions."""
        sums = [torch.zeros(len(text.tokens), self.dimensions) for text in texts]
        counts = [torch.zeros(len(text.tokens), 1) for text in texts]
        for batch in like_lengths(windows.ids):
            for window, states in zip(batch, run(batch).mean(dim=0), strict=True):
                text = windows.texts[window]
                spans = windows.spans[window]
                shares = alignment(texts[text].tokens, spans)
                with torch.autocast("cpu", enabled=False):
                    sums[text] = sums[text] + shares @ states[: len(spans)]
                counts[text] += shares.sum(dim=1, keepdim=True)
        return torch.cat(sums) / torch.cat(counts).clamp(min=1)

    def pieces(self, texts: Sequence[str], longest: int | None = None) -> Any:
        """The tokenizer's own result, with a row for each window of at most `longest` pieces."""
        positions = getattr(self._model.config, "max_position_embeddings", _LONGEST_WINDOW) - 2  # RoBERTa skips two
        limits = (longest, positions) if longest else (self._tokenizer.model_max_length, positions, _LONGEST_WINDOW)
        window = min(limit for limit in limits if limit > 0)  # XLNet writes -1 for none
        with self._tokenizing:
            return self._tokenizer(
                [re.sub("[\ud800-\udfff]", " ", text) for text in texts],
                truncation=True,
                max_length=window,
                stride=window // 8,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
                split_special_tokens=True,  # a typed "<s>" or "[SEP]" is text
            )

    def windows(self, texts: Sequence[Tokenized]) -> Windows:
        repaired = [repair(text.text, text.pipeline) for text in texts]
        found = self.pieces([each.text for each in repaired])
        owners = found["overflow_to_sample_mapping"]
        spans = zip(owners, found["offset_mapping"], strict=True)
        typed = [[repaired[text].typed_span(*span) for span in each] for text, each in spans]
        return Windows(found["input_ids"], owners, typed)

    def run(self, windows: list[list[int]], model: Any = None) -> Tensor:
        """The last layers [layers, windows, pieces, dimensions]."""
        rows = [torch.tensor(ids) for ids in windows]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self._tokenizer.pad_token_id or 0)
        mask = torch.arange(ids.shape[1]) < torch.tensor([[len(row)] for row in rows])
        output = (model or self._model)(
            ids.to(self.device), attention_mask=mask.long().to(self.device), output_hidden_states=True
        )
        return torch.stack(output.hidden_states[-self._averaged :]).float().cpu()


def like_lengths(windows: list[list[int]]) -> Iterator[list[int]]:
    """The windows' positions, in batches."""
    pieces = list(map(len, windows))
    # GPT-2 and its kin add no pieces of their own, so an empty text has none.
    waiting = sorted(filter(pieces.__getitem__, range(len(pieces))), key=pieces.__getitem__, reverse=True)
    while waiting:
        size = max(_PIECES_PER_BATCH // pieces[waiting[0]], 1)
        batch = waiting[:size]
        waiting = waiting[size:]
        yield batch


def in_half(states: Tensor) -> np.ndarray:
    return states.clamp(-_LARGEST_HALF, _LARGEST_HALF).half().numpy()


def alignment(tokens: Sequence[Token], pieces: Sequence[tuple[int, int]]) -> torch.Tensor:
    """[tokens, pieces]: 1 where the two share a character. An inserted tag takes the piece that opens the text."""
    ours = torch.tensor([(token.start, token.end) for token in tokens], dtype=torch.long).view(-1, 2)
    theirs = torch.tensor(pieces).view(-1, 2)
    shares = torch.minimum(ours[:, 1:], theirs[:, 1]) > torch.maximum(ours[:, :1], theirs[:, 0])
    shares[ours[:, 0] == ours[:, 1], 0] = True
    return shares.float()


@lru_cache(maxsize=2)
def shared_encoder(files: EncoderFiles, device: str) -> PretrainedEncoder:
    """Models on one encoder share its half gigabyte."""
    return PretrainedEncoder(files, device)
