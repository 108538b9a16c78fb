"""Windows, macOS and GPUs, as far as Linux without one can show them."""

import json
import pickle
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import torch
from conftest import ROOT, TINY
from packaging.requirements import Requirement

import condattn
from condattn.core import escaping, paths, storage
from condattn.core.hardware import choose_hardware, reproducible, why_not_the_gpu
from condattn.text import piece_vectors as vectors


def to_crlf(path):
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def test_a_checkpoint_opens_after_git_has_changed_its_line_endings(own_model):
    before = condattn.load(own_model).predict("a good film")
    for path in own_model.glob("*.json"):
        to_crlf(path)
    assert condattn.load(own_model).predict("a good film") == before


def test_git_is_told_to_leave_the_shipped_models_alone():
    if not (ROOT / ".git").exists():
        pytest.skip("this is no clone")
    answer = subprocess.check_output(["git", "check-attr", "text", "checkpoints/a/lexicons.json"], cwd=ROOT, text=True)
    assert answer.strip().endswith("unset")


def test_wordllamas_windows_wheel_has_the_same_fingerprint_and_its_old_one_holds(tmp_path, monkeypatch):
    weights, tokenizer = "weights/l2_supercat_256.safetensors", "tokenizers/l2_supercat_tokenizer_config.json"
    files = {weights: paths.package_file("wordllama", weights), tokenizer: tmp_path / "tokenizer.json"}
    to_crlf(Path(shutil.copy(paths.package_file("wordllama", tokenizer), files[tokenizer])))
    here = vectors.WordLlama().fingerprint
    monkeypatch.setattr(vectors, "package_file", lambda _, name: files[name])
    assert vectors.WordLlama().fingerprint == here

    model = Path(shutil.copytree(ROOT / "tests/fixtures/wordllama/checkpoint", tmp_path / "model"))
    config = json.loads((model / "config.json").read_text())
    config["embedder"]["fingerprint"] = storage.fingerprint([storage.file_sha256(path) for path in files.values()])
    assert config["embedder"]["fingerprint"] != here
    storage.write_json(model / "config.json", config)
    assert "positive" in condattn.load(model).predict("A wonderful film")[0].label


def test_a_file_that_is_being_read_is_replaced_a_moment_later(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    storage.write_json(tmp_path / "progress.json", [1])
    assert storage.read_json(tmp_path / "progress.json") == [1]


@pytest.fixture
def unusable_card(monkeypatch):
    """One that is listed, and fails once it is started."""

    def start(*arguments, **options):
        raise RuntimeError("no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    for module, name in (
        (torch.cuda, "_lazy_init"),
        (torch.cuda, "get_rng_state"),
        (torch.accelerator, "current_stream"),
    ):
        monkeypatch.setattr(module, name, start)


def test_the_cpu_never_starts_the_card(files, unusable_card):
    assert condattn.train(**files, **TINY, device="cpu").best_epoch


def test_auto_takes_the_cpu_where_the_card_is_unusable_and_says_so(unusable_card):
    hardware = choose_hardware("auto")
    assert hardware.device == "cpu" and "uses the CPU" in why_not_the_gpu("auto", hardware)[0]
    with pytest.raises(ValueError, match="`device`"):
        choose_hardware("cuda")


def test_training_is_exact_on_a_card_and_gives_back_the_callers_settings():
    cudnn, before = torch.backends.cudnn, torch.backends.cudnn.conv.fp32_precision
    cudnn.conv.fp32_precision = "ieee"  # and not the LSTM's, which `cudnn.flags` cannot bear
    try:
        with reproducible(0):
            assert (cudnn.rnn.fp32_precision, cudnn.deterministic) == ("ieee", True)
        assert (cudnn.rnn.fp32_precision, cudnn.conv.fp32_precision, cudnn.deterministic) == ("tf32", "ieee", False)
    finally:
        cudnn.conv.fp32_precision = before


def test_the_pins_admit_the_last_pytorch_for_macos_13():
    pins = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert "2.11.0" in next(pin for pin in pins if pin.name == "torch").specifier


@pytest.mark.parametrize("name", ["condattn-en", "wordllama"])
def test_the_included_vectors_pickle_by_name(name):
    included = vectors.included_vectors(name)
    included.matrix(["good"])
    assert len(pickled := pickle.dumps(included)) < 200 and pickle.loads(pickled) is included


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("--variant=gate+emb.conc.", "--variant=gate+emb.conc."),
        (r"--data=C:\my data\it's.csv", r'''"--data=C:\my data\it's.csv"'''),
        ("--data=R&D.csv", '"--data=R&D.csv"'),
        ("--encoder=C:\\bert\\", r'"--encoder=C:\bert\\"'),
        ('--text-column=a "b"', '"--text-column=a ""b"""'),
        ("%PATH%.csv", '""^%"PATH"^%".csv"'),
        ("", '""'),
    ],
)
def test_on_windows_a_word_is_quoted_for_cmd(word, quoted, monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    assert escaping.shell(["condattn", word]) == f"condattn {quoted}"


def test_every_printed_command_is_quoted_for_its_platform():
    sources = (ROOT / "condattn").rglob("*.py")
    assert [file.name for file in sources if re.search(r"shlex\.(join|quote)", file.read_text("utf-8"))] == [
        "escaping.py"
    ]
