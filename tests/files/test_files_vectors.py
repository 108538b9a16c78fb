import gzip
import io
import zipfile

import numpy as np
import pytest

from condattn.core import limits, paths, storage
from condattn.core.errors import UserError
from condattn.files import vector_file
from condattn.files.vector_file import read_vectors
from condattn.files.vector_store import open_vectors, store_vectors

VECTORS = {"the": [0.5, -1.0], "café": [0.25, 2.0], "a\xa0b": [1.5, 0.0], "7": [3.0, 4.0]}
GLOVE = "".join(f"{word} {x} {y}\n" for word, (x, y) in VECTORS.items()).encode()


def binary(ending):
    rows = (word.encode() + b" " + np.array(vector, "<f4").tobytes() + ending for word, vector in VECTORS.items())
    return b"4 2\n" + b"".join(rows)


def zipped(*names):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, GLOVE)
    return stream.getvalue()


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("CONDATTN_HOME", str(tmp_path / "home"))
    return tmp_path / "mine.vec"


def contents(table):
    return dict(zip(table.words, table.matrix.tolist(), strict=True))


FORMS = {
    "glove": GLOVE,
    "fasttext": b"4 2\n" + GLOVE.replace(b"\n", b" \n"),
    "windows": b"\xef\xbb\xbf4 2\r\n" + GLOVE.replace(b"\n", b"\r\n"),
    "binary": binary(b""),
    "binary with line ends": binary(b"\n"),
    "gzip": gzip.compress(binary(b"\n")),
    "zip": zipped("README", "wiki.bin", "wiki.vec", "__MACOSX/._wiki.vec"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(path, form):
    path.write_bytes(FORMS[form])
    shares = []
    table = read_vectors(path, shares.append)
    assert contents(table) == VECTORS
    assert isinstance(table.matrix, np.memmap) and table.matrix.dtype == np.float16
    assert shares == sorted(shares) and shares[-1] == 1


def test_words_may_hold_spaces_and_the_first_duplicate_stays(path):
    path.write_bytes(b"windows 7 1 2\n. . . 3 4\nof 5 6\nof 7 8\n")
    table = read_vectors(path)
    assert contents(table) == {"windows 7": [1, 2], ". . .": [3, 4], "of": [5, 6]}
    assert table.notes == ("Dropped 1 row of words seen before.",)


def test_a_large_file_is_hashed_and_converted_once_until_it_changes(path, monkeypatch):
    monkeypatch.setattr(vector_file, "_REMEMBERED_BYTES", 0)
    path.write_bytes(GLOVE)
    first = read_vectors(path)
    with monkeypatch.context() as patch:
        patch.delattr(storage, "file_sha256")
        patch.delattr(vector_file, "store_vectors")
        assert read_vectors(path).fingerprint == first.fingerprint
    path.write_bytes(b"new 1 2\n")
    assert read_vectors(path).words == ["new"]


REFUSALS = {
    "Line 3": b"a 1 2\nb 1 2\nc 1\n",
    "Line 2": b"2 2\na 0.1 0.2 0.3\n",
    "'b' holds NaN": b"a 1 2\nb nan 2\n",
    "65,504": b"a 1e6 2\n",
    "breaks off at word 4": binary(b"")[:-1],
    "cut short": gzip.compress(GLOVE)[:-12],
    "damaged": zipped("a.vec")[:-30],
    "'50d.txt', '100d.txt'": zipped("50d.txt", "100d.txt"),
    "dimensions": b"1 5000\n",
    "fastText model": b"\xba\x16\x4f\x2f\x0c\0\0\0",
    "no word vectors": b"just some words\n",
    "line endings": GLOVE.replace(b"\n", b"\r"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause_and_leaves_nothing(path, message):
    path.write_bytes(REFUSALS[message])
    with pytest.raises(UserError, match=message):
        read_vectors(path)
    assert not any(child.is_dir() for child in paths.cache("vectors").iterdir())


def test_the_limit_counts_unpacked_bytes(path, monkeypatch):
    monkeypatch.setattr(limits, "VECTOR_BYTES", 1_000)
    path.write_bytes(gzip.compress(GLOVE * 100))
    with pytest.raises(UserError, match="limit"):
        read_vectors(path)


def test_a_stored_folder_can_move_and_knows_its_format(tmp_path):
    store_vectors(tmp_path / "old", ((word, np.array(vector)) for word, vector in VECTORS.items()))
    folder = (tmp_path / "old").rename(tmp_path / "new")
    assert contents(open_vectors(folder)) == VECTORS
    storage.write_json(folder / "vectors.json", {"format": 99})
    with pytest.raises(UserError, match="format 99"):
        open_vectors(folder)
