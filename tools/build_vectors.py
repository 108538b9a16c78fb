"""Builds `condattn-en`, the default word vectors.

    python -m tools.build_vectors [SPACY_MODEL]

It downloads its three sources, or takes en_core_web_lg 3.8.0 from the wheel or folder that is given. Stored models know
the vectors by their hash, and another machine may round otherwise. So ship a changed table under a new name.
"""

import sys
import unicodedata
from itertools import islice
from pathlib import Path

import numpy as np
import pooch
import regex
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from safetensors.numpy import save
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from condattn.core import paths
from condattn.core.storage import write_json
from condattn.resources import library
from condattn.resources.catalogue import DEFAULT_VECTORS
from condattn.text.piece_vectors import CONTINUING, PIECES, TABLE, byte_piece
from condattn.text.tokenizer import TAGS
from condattn.text.word_vectors import TableVectors

ROBERTA = "FacebookAI/roberta-base"
ROBERTA_REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
MPNET = "sentence-transformers/all-mpnet-base-v2"
MPNET_REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"
SPACY = (
    "https://github.com/explosion/spacy-models/releases/download/en_core_web_lg-3.8.0/"
    "en_core_web_lg-3.8.0-py3-none-any.whl",
    "293e9547a655b25499198ab15a525b05b9407a75f10255e405e8c3854329ab63",
)
DIMENSIONS = 256
SPACY_WORDS = 66_000
COMMON_WORDS = 12_000  # whose variance the reduction keeps


class InputEmbeddings:
    def __init__(self, name: str, revision: str) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json", revision=revision))
        self.tokenizer.no_padding()
        with safe_open(hf_hub_download(name, "model.safetensors", revision=revision), "np") as file:
            table = file.get_tensor(next(key for key in file.keys() if "word_embeddings" in key))  # noqa: SIM118
        self.table = table - table.mean(axis=0)

    def of_pieces(self, pieces: list[str]) -> np.ndarray:
        return np.asarray(self.table[list(map(self.tokenizer.token_to_id, pieces))])

    def of_texts(self, texts: list[str]) -> np.ndarray:
        encoded = self.tokenizer.encode_batch(texts, add_special_tokens=False)
        return np.stack([self.table[each.ids].sum(axis=0) for each in encoded])


def joined(*parts: np.ndarray) -> np.ndarray:
    return np.hstack([normalize(part.astype(np.float32)) for part in parts])


def main(spacy_model: Path) -> None:
    roberta = InputEmbeddings(ROBERTA, ROBERTA_REVISION)
    mpnet = InputEmbeddings(MPNET, MPNET_REVISION)
    spacy = TableVectors(library.vectors_at(spacy_model))
    vocabulary = [piece for piece in sorted(mpnet.tokenizer.get_vocab()) if not regex.fullmatch(r"\[.+\]|<.+>", piece)]
    endings = [piece for piece in vocabulary if piece.startswith(CONTINUING)]
    emoji = [each for each in map(chr, range(0x2000, 0x20000)) if regex.match(r"\p{Emoji}", each)]
    frequent = dict.fromkeys(word.lower() for word in spacy.table.words if regex.fullmatch(r"'?\p{Latin}+", word))
    whole = (piece for piece in vocabulary if not piece.startswith(CONTINUING))
    words = list(dict.fromkeys([*islice(frequent, SPACY_WORDS), *whole, *emoji, *sorted(TAGS)]))

    # The encoders have no pieces for most emoji, but know the words in their names.
    spelled = [unicodedata.name(word, word).lower() if word in emoji else word for word in words]
    of_words = joined(roberta.of_texts([f" {word}" for word in spelled]), mpnet.of_texts(spelled), spacy.matrix(words))
    of_endings = joined(
        roberta.of_texts([each.removeprefix(CONTINUING) for each in endings]),
        mpnet.of_pieces(endings),
        np.zeros((len(endings), spacy.dimensions)),
    )
    of_bytes = np.zeros((256, of_words.shape[1]), np.float32)
    of_bytes[:, : roberta.table.shape[1]] = joined(roberta.of_pieces([bytes_to_unicode()[n] for n in range(256)]))

    common = of_words[:COMMON_WORDS]
    axes = np.linalg.eigh(np.cov(common.T))[1][:, -DIMENSIONS:]
    # A random rotation spreads the variance evenly, so that dropout and rounding cost each dimension alike.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    vectors = normalize((np.vstack([of_words, of_endings, of_bytes]) - common.mean(axis=0)) @ (axes @ rotation))
    # Steps of an eighth of a deviation lose nothing that matters, and compress well.
    rounded = np.round(vectors * 8 * DIMENSIONS**0.5).astype(np.int8)

    folder = paths.package_file("condattn", f"resources/{DEFAULT_VECTORS}")
    write_json(folder / PIECES, [*words, *endings, *map(byte_piece, range(256))])
    (folder / TABLE).write_bytes(save({"vectors": rounded}))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else pooch.retrieve(*SPACY)))
