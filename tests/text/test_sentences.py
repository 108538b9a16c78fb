import errno
import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from helpers.encoders import transformers, write_encoder
from huggingface_hub import errors

from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.resources.encoders import find_encoder
from condattn.resources.pooling import Pooling, read_pooling
from condattn.studies.config import StudyConfig
from condattn.studies.inputs import read_study_inputs
from condattn.studies.runner import _choose_encoder, begin
from condattn.text.sentences import SentenceEncoder
from condattn.text.tokenizer import Tokenizer
from condattn.text.transformer import PretrainedEncoder

pytestmark = pytest.mark.slow
TEXTS = ["the film was good and the cast was quite superb", "a dull plot"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("plain"), "WordPiece")


@pytest.fixture
def described(plain, tmp_path):
    def described(pooling, transformer=None, model=None):
        folder = shutil.copytree(plain, tmp_path / "described")
        (folder / "1_Pooling").mkdir()
        for name, content in {
            "modules.json": [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}],
            "1_Pooling/config.json": pooling,
            "sentence_bert_config.json": transformer or {},
            "config_sentence_transformers.json": model or {},
        }.items():
            (folder / name).write_text(json.dumps(content))
        return folder

    return described


def ours(folder):
    files = find_encoder(str(folder))
    return SentenceEncoder(PretrainedEncoder(files), read_pooling(files))


def vectors(encoder):
    return encoder.vectors(list(map(Tokenizer(), TEXTS)))


@torch.no_grad()
def by_hand(folder, pool, prompt="", length=None):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    ids = (tokenizer(prompt + text, truncation=bool(length), max_length=length)["input_ids"] for text in TEXTS)
    rows = np.array([pool(model(torch.tensor([each])).last_hidden_state[0].numpy()) for each in ids])
    return pytest.approx(rows / np.linalg.norm(rows, axis=1, keepdims=True), abs=1e-5)


@pytest.mark.parametrize(
    ("pooling_file", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode_mean_tokens": True}, lambda states: states.mean(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
        ({"pooling_mode": "weightedmean"}, lambda states: np.average(states, 0, range(1, len(states) + 1))),
        (
            {"pooling_mode": ["max", "mean_sqrt_len_tokens"]},
            lambda states: np.concatenate([states.max(0), states.sum(0) / np.sqrt(len(states))]),
        ),
    ],
)
def test_an_encoder_pools_and_cuts_as_its_files_say(described, pooling_file, pool):
    folder = described(pooling_file, {"max_seq_length": 8})
    assert vectors(ours(folder)) == by_hand(folder, pool, length=8)


@pytest.mark.parametrize(
    ("model", "include", "prompt", "start"),
    [
        ({"prompts": {"query": "so it "}, "default_prompt_name": "query"}, True, "so it ", 0),
        ({"prompts": {"query": "so it "}, "default_prompt_name": "query"}, False, "so it ", 3),
        ({"prompts": {"query": "so it ", "Classification": "very "}}, True, "very ", 0),
        ({"prompts": {"query": "so it "}, "default_prompt_name": None}, True, "", 0),
    ],
)
def test_an_encoder_gets_its_prompt(described, model, include, prompt, start):
    folder = described({"pooling_mode": "mean", "include_prompt": include}, model=model)
    assert vectors(ours(folder)) == by_hand(folder, lambda states: states[start:].mean(0), prompt)


def test_what_was_stored_without_a_pooling_keeps_the_mean(described, plain):
    folder = described({"pooling_mode": "cls"}, {"max_seq_length": 8})
    stored = {"kind": "transformer", "name": str(folder), "revision": find_encoder(str(plain)).revision}
    assert vectors(SentenceEncoder.from_json(stored)) == by_hand(folder, lambda states: states.mean(0))
    assert ours(plain).pooling == Pooling() and ours(folder).fingerprint != ours(plain).fingerprint


def test_a_study_and_its_models_keep_the_pooling(described, files, tmp_path):
    folder = described({"pooling_mode": "cls"}, {"max_seq_length": 8})
    study = begin(
        read_study_inputs(StudyConfig.of(files | {"sentence_encoder": folder})), tmp_path / "study", Watcher()
    )
    _choose_encoder(study, Watcher())
    saved = json.loads(json.dumps(SentenceEncoder.from_json(study.read("encoder")).to_json()))
    assert SentenceEncoder.from_json(saved).pooling == Pooling(("cls",), max_length=8)


def test_an_unknown_pooling_is_refused(described):
    with pytest.raises(UserError, match="attentive"):
        ours(described({"pooling_mode": "attentive"}))


def test_a_pickled_encoder_is_found_anew_and_runs_on_the_cpu(plain, tmp_path, monkeypatch):
    here, there = (shutil.copytree(plain, tmp_path / cache / "abc123") for cache in ("first-cache", "second-cache"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **options: here)
    pickled = pickle.dumps(PretrainedEncoder(find_encoder("some/encoder"), "cuda"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **options: there)
    assert b"first-cache" not in pickled
    assert (pickle.loads(pickled).files.folder, pickle.loads(pickled).device) == (there, "cpu")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (errors.LocalEntryNotFoundError("outgoing traffic has been disabled"), "Check the internet connection"),
        (errors.HFValidationError("Repo id must be"), "Check the name"),
        (OSError(errno.ENOSPC, "No space left on device"), "No space left on device"),
    ],
)
def test_a_failed_download_says_why_in_plain_words(monkeypatch, error, message):
    def fail(name, **options):
        raise error

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    with pytest.raises(UserError, match=message) as refusal:
        find_encoder("some/encoder")
    assert "folder" not in str(refusal.value) and "Error" not in str(refusal.value)
