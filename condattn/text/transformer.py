"""A frozen Transformer's states, pooled from its pieces to our tokens."""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

from condattn.core.errors import UserError
from condattn.core.progress import Progress
from condattn.core.storage import fingerprint
from condattn.resources.encoders import EncoderFiles
from condattn.text.corpus import Corpus, Reading
from condattn.text.embedder import Embedder
from condattn.text.repair import repair
from condattn.text.state_cache import cached_states
from condattn.text.tokenizer import PIPELINE_VERSION
from condattn.text.tokens import Token, Tokenized

_LAYERS_AVERAGED = 4
_LONGEST_WINDOW = 512
_LARGEST_HALF = torch.finfo(torch.float16).max
_PIECES_PER_BATCH = 512  # small, so that a batch's texts are of like length


class FrozenEncoder(Embedder):
    is_contextual = True

    def __init__(self, files: EncoderFiles, device: str = "cpu") -> None:
        self.files, self.device = files, device
        self.fingerprint = fingerprint([files.revision, _LAYERS_AVERAGED])
        self._tokenizing = threading.Lock()  # a fast tokenizer cannot be used from two threads at once

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_encoder, (self.files, self.device)

    @cached_property
    def dimensions(self) -> int:
        return int(self._load("AutoConfig").hidden_size)

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = self._load("AutoTokenizer")
        if not tokenizer.is_fast or self._load("AutoConfig").is_encoder_decoder:
            raise UserError(f"{self.files.name!r} is not a single Transformer with a fast tokenizer. Choose another.")
        # Without its files, a tokenizer is built with its special tokens alone, and every word is then unknown.
        if len(tokenizer) < 2 * len(tokenizer.all_special_tokens) + 2:
            raise UserError(f"{self.files.name!r} lacks its tokenizer's files, such as tokenizer.json. Add them.")
        return tokenizer

    @cached_property
    def _model(self) -> Any:
        return self._load("AutoModel", use_safetensors=True, dtype=torch.float32).to(self.device).eval()

    def _load(self, loader: str, **options: Any) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return getattr(transformers, loader).from_pretrained(self.files.folder, trust_remote_code=False, **options)
        except Exception as error:  # a foreign model can fail in any way
            raise UserError(
                f"Could not load the encoder {self.files.name!r}: {str(error).partition(chr(10))[0]} "
                "Choose one with safetensors weights that needs no code of its own."
            ) from error

    def embed(self, texts: Sequence[Tokenized], corpus: Corpus) -> np.ndarray:
        return self.states(texts)

    def embed_dataset(
        self, texts: Sequence[str], reading: Reading, corpus: Corpus, bf16: bool, progress: Progress
    ) -> np.ndarray:
        key, shape = [self.fingerprint, bf16], (int(corpus.offsets[-1]), self.dimensions)
        return cached_states(partial(self.states, bf16=bf16), key, shape, texts, corpus.offsets, reading, progress)

    def save(self, folder: Path, words: set[str]) -> dict[str, str]:
        return {"kind": "transformer", "name": self.files.name, "revision": self.files.revision}

    def versions(self) -> dict[str, str]:
        return {"transformers": version("transformers"), "encoder": self.files.revision}

    @torch.inference_mode()
    def states(self, texts: Sequence[Tokenized], bf16: bool = False) -> np.ndarray:
        """[tokens, dimensions] in half precision, text after text. The encoder reads the texts, not the tokens."""
        repaired = [repair(text.text, text.pipeline) for text in texts]
        windows = self._windows([each.text for each in repaired])
        sums = [torch.zeros(len(text.tokens), self.dimensions) for text in texts]
        counts = [torch.zeros(len(text.tokens), 1) for text in texts]
        for window, layers in self._hidden(windows["input_ids"], bf16):
            text = windows["overflow_to_sample_mapping"][window]
            spans = [repaired[text].typed_span(*span) for span in windows["offset_mapping"][window]]
            shares = alignment(texts[text].tokens, spans)
            sums[text] += shares @ layers.mean(dim=0)
            counts[text] += shares.sum(dim=1, keepdim=True)
        return (torch.cat(sums) / torch.cat(counts).clamp(min=1)).clamp(-_LARGEST_HALF, _LARGEST_HALF).half().numpy()

    @torch.inference_mode()
    def sentence_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, dimensions], of unit length: the mean of the last layer, as sentence encoders are trained to give."""
        windows = self._windows([repair(text, PIPELINE_VERSION).text for text in texts])
        sums = torch.zeros(len(texts), self.dimensions)
        for window, layers in self._hidden(windows["input_ids"], bf16=False):
            sums[windows["overflow_to_sample_mapping"][window]] += layers[-1].sum(dim=0)
        return torch.nn.functional.normalize(sums).numpy()

    def _hidden(self, windows: list[list[int]], bf16: bool) -> Iterator[tuple[int, torch.Tensor]]:
        """Each window's position, and its last layers [layers, pieces, dimensions]."""
        pieces = list(map(len, windows))
        # GPT-2 and its kin add no pieces of their own, so an empty text has none.
        waiting = sorted(filter(pieces.__getitem__, range(len(pieces))), key=pieces.__getitem__, reverse=True)
        while waiting:
            size = max(_PIECES_PER_BATCH // pieces[waiting[0]], 1)
            batch, waiting = waiting[:size], waiting[size:]
            layers = self._run([windows[window] for window in batch], bf16)
            yield from ((window, layers[:, row, : pieces[window]]) for row, window in enumerate(batch))

    def _windows(self, texts: Sequence[str]) -> Any:
        """A text past the encoder's window is read in overlapping windows."""
        positions = getattr(self._model.config, "max_position_embeddings", _LONGEST_WINDOW) - 2  # RoBERTa skips two
        limits = (self._tokenizer.model_max_length, positions, _LONGEST_WINDOW)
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

    def _run(self, windows: list[list[int]], bf16: bool) -> torch.Tensor:
        rows = [torch.tensor(ids) for ids in windows]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self._tokenizer.pad_token_id or 0)
        mask = torch.arange(ids.shape[1]) < torch.tensor([[len(row)] for row in rows])
        with torch.autocast(self.device, torch.bfloat16, enabled=bf16):
            output = self._model(
                ids.to(self.device), attention_mask=mask.long().to(self.device), output_hidden_states=True
            )
        return torch.stack(output.hidden_states[-_LAYERS_AVERAGED:]).float().cpu()


def alignment(tokens: Sequence[Token], pieces: Sequence[tuple[int, int]]) -> torch.Tensor:
    """[tokens, pieces]: 1 where the two share a character. An inserted tag takes the piece that opens the text."""
    ours = torch.tensor([(token.start, token.end) for token in tokens], dtype=torch.long).view(-1, 2)
    theirs = torch.tensor(pieces).view(-1, 2)
    shares = torch.minimum(ours[:, 1:], theirs[:, 1]) > torch.maximum(ours[:, :1], theirs[:, 0])
    shares[ours[:, 0] == ours[:, 1], 0] = True
    return shares.float()


@lru_cache(maxsize=2)
def shared_encoder(files: EncoderFiles, device: str) -> FrozenEncoder:
    """Models on one encoder share its half gigabyte."""
    return FrozenEncoder(files, device)
