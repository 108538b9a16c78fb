"""Nothing of a user's is overwritten, left behind, or open to others."""

import os
import signal
import stat
import subprocess
import sys
import uuid
from pathlib import Path

import pandas as pd
import pytest
from conftest import TINY

import condattn
from condattn.core import model_store, paths
from condattn.core.progress import Watcher
from condattn.core.storage import stored_by_content, write_json
from condattn.corpus import report
from condattn.jobs.dependants import delete_unused_uploads, keep_upload
from condattn.resources import library
from condattn.text.corpus import Reading, cached_corpus
from condattn.text.tokenizer import Tokenizer

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has neither these permissions nor these signals")


def is_private(folder):
    return stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("command", [["score", "--lexicon=afinn"], ["grow", "good"], ["next", "--pick=random"]])
def test_a_sheet_that_is_there_is_not_replaced(command, files, save, cli):
    sheet = save("text,label\nfine,good\n", "filled.csv")
    assert cli("corpus", *command, "--input", files["data"], "--out", sheet).refused("filled.csv is already there")
    assert sheet.read_text() == "text,label\nfine,good\n"


@pytest.mark.parametrize("fails", ["writing", "replacing"])
def test_a_report_that_fails_leaves_the_earlier_one_whole(fails, tmp_path, monkeypatch):
    earlier = {"report.html": "old", "shares.json": "old"}
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    replace = Path.replace

    def refuse_the_last(source, target):
        if source == tmp_path / "shares.json":
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse_the_last)
    with pytest.raises(OSError), report._replacing_together(tmp_path) as drafts:
        for name in ("report.html", "shares.csv", "shares.json"):
            (drafts / name).write_text("new")
        if fails == "writing":
            raise OSError
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == earlier


@pytest.mark.parametrize("given_as", ["frame", "file"])
def test_training_leaves_no_word_of_the_rows_but_in_the_model(given_as, files, tmp_path, home):
    frame = pd.read_csv(files["data"]).assign(text=lambda rows: rows["text"] + " zebra", id=uuid.uuid4())
    frame.to_csv(tmp_path / "private.csv")
    data = frame if given_as == "frame" else tmp_path / "private.csv"
    condattn.train(data, lexicons={"zebra": 1}, vectors=files["vectors"], **TINY, out=tmp_path / "model")
    assert not [file for file in home.rglob("*") if file.is_file() and b"zebra" in file.read_bytes()]


def test_an_upload_from_which_nothing_was_made_goes_after_a_week(home):
    fresh, unused, used = (keep_upload(f"{name}.csv", name.encode()) for name in ("fresh", "unused", "used"))
    unmarked = stored_by_content(paths.uploads(), "data.jsonl", b"a frame, as the last release kept it")
    write_json(home / "studies/mine/study.json", {"config": {"data": {"path": str(used)}}})
    for file in (unused, used, unmarked):
        for each in file.parent.iterdir():
            os.utime(each, (0, 0))
    delete_unused_uploads()
    assert [file.exists() for file in (fresh, unused, used, unmarked)] == [True, False, True, True]


def test_a_published_datasets_tokens_are_still_cached(home):
    cached_corpus(library.load_dataset("starter").test.texts, Reading(Tokenizer(), 512))
    assert list(home.glob("cache/tokens/*/words.json"))


@posix
def test_a_new_home_is_private(home):
    assert is_private(paths.home())


@posix
def test_in_a_clone_only_the_users_own_folders_are_closed(home, monkeypatch):
    for folder in (home, home / "uploads", home / "docs", home / "checkpoints"):
        folder.mkdir()
        folder.chmod(0o755)
    monkeypatch.setattr(paths, "BUNDLE", home.resolve())
    model = model_store.keep(Path.mkdir, None, "mine", Watcher())
    assert all(map(is_private, [model, home / "uploads", home / "cache", home / "jobs"]))
    assert not any(map(is_private, [home, home / "docs", home / "checkpoints"]))


@posix
def test_a_process_that_is_terminated_deletes_its_draft(tmp_path):
    program = """
import os, pathlib, signal
from condattn.core.ending import clean_up_when_stopped
from condattn.core.storage import atomic
signal.signal(signal.SIGHUP, signal.SIG_IGN)  # as nohup does
signal.signal(signal.SIGTERM, signal.SIG_DFL)
clean_up_when_stopped()
with atomic(pathlib.Path(os.environ["OUT"])) as draft:
    draft.write_text("private")
    signal.raise_signal(signal.SIGHUP)
    signal.raise_signal(signal.SIGTERM)
"""
    ended = subprocess.run([sys.executable, "-c", program], env=os.environ | {"OUT": str(tmp_path / "out.csv")})
    assert ended.returncode == 128 + signal.SIGTERM and not list(tmp_path.iterdir())
