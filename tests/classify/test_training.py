import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from conftest import TINY, flags_for
from openpyxl import Workbook
from sklearn import metrics

import condattn
from condattn.classify.config import Config, Recipe
from condattn.classify.fitting import fit
from condattn.classify.inputs import read_inputs
from condattn.classify.record import read_record
from condattn.classify.run import train_and_save
from condattn.classify.scores import ClassScores
from condattn.core import hardware
from condattn.core.errors import UserError
from condattn.core.hardware import choose_hardware
from condattn.core.progress import Watcher
from condattn.data.knowledge import Knowledge
from condattn.nn.epochs import training_batches
from condattn.resources.library import load_lexicon


def weights_of(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_the_simple_references(tiny):
    references = read_record(tiny() / "run.json").references
    assert references["majority class"] == pytest.approx(1 / 3, abs=0.02)
    assert references["TF-IDF logistic regression"] > 0.8


def test_fitting_in_memory_learns_from_the_lexicon_and_writes_nothing(home):
    texts = [f"it was {word}" for word in "good great superb lovely fine bad awful dull vile poor".split()]  # noqa: SIM905
    model = fit(
        texts,
        [1] * 5 + [0] * 5,
        Knowledge((load_lexicon("afinn"),)),
        Recipe(variant="guided", hidden_size=8, epochs=10),
    )
    assert [each.label for each in model.predict(["outstanding", "catastrophic"])] == ["1", "0"]
    assert not list(home.rglob("*"))
    with pytest.raises(UserError, match="two classes"):
        fit(texts, [1] * 10, Knowledge())


def test_one_seed_gives_one_result_and_the_recorded_command_repeats_it(tiny, cli, tmp_path):
    state = torch.get_rng_state()
    command = shlex.split(read_record(tiny() / "run.json").command)
    assert cli(*command[1:], "--out", tmp_path / "again").status == 0
    assert weights_of(tmp_path / "again") == weights_of(tiny()) != weights_of(tiny(seed=1))
    assert torch.equal(state, torch.get_rng_state())


def test_training_stops_early_and_keeps_the_best_epoch(files, tmp_path):
    settings = {**files, **TINY, "learning_rate": 0.5, "patience_steps": 6, "batch_size": 64}  # two steps an epoch
    long = condattn.train(**settings | {"epochs": 50}, out=tmp_path / "long")
    curves = read_record(long.checkpoint / "run.json").curves
    assert len(curves) == long.best_epoch + 3 < 50
    assert curves[long.best_epoch - 1].validation_loss == min(report.validation_loss for report in curves[2:])
    short = condattn.train(**settings | {"epochs": long.best_epoch}, out=tmp_path / "short")
    assert weights_of(short.checkpoint) == weights_of(long.checkpoint)


@pytest.mark.parametrize("model", [{}, {"variant": "guided", "encoder": "bilstm"}, {"encoder": "conv"}])
def test_bf16_trains_too(files, tmp_path, model):
    trained = condattn.train(
        **files, **TINY | {"epochs": 25}, **model, precision="bf16", device="cpu", out=tmp_path / "m"
    )
    assert read_record(trained.checkpoint / "run.json").hardware.precision == "bf16"
    assert trained.test["accuracy"] > 0.8


def test_only_condattns_own_processes_are_tuned(files, cli, monkeypatch):
    calls = []
    monkeypatch.setattr(
        hardware.ctypes, "CDLL", lambda _: SimpleNamespace(mallopt=lambda *setting: calls.append(setting))
    )
    monkeypatch.setattr(hardware.platform, "libc_ver", lambda: ("glibc", ""))
    monkeypatch.setattr(hardware, "os", SimpleNamespace(environ={"LRU_CACHE_CAPACITY": "500"}))
    condattn.train(**files, **TINY | {"epochs": 1}, precision="bf16", device="cpu")
    assert not calls and hardware.os.environ == {"LRU_CACHE_CAPACITY": "500"}
    assert cli("train", *flags_for(files), "--epochs=1", "--precision=bf16", "--device=cpu").status == 0
    assert calls and hardware.os.environ == {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "500"}


@pytest.mark.parametrize(("capabilities", "precision"), [({"avx512_bf16": True}, "bf16"), ({"avx2": True}, "fp32")])
def test_bf16_is_chosen_only_where_the_cpu_has_it(monkeypatch, capabilities, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert choose_hardware("cpu").precision == precision


def test_batches_hold_every_row_once_with_little_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 60, 2000)
    batches = training_batches(lengths, 64, random)
    assert sorted(np.concatenate(batches)) == list(range(2000))
    assert max(map(len, batches)) <= 64
    assert sum(len(rows) * lengths[rows].max() for rows in batches) < 1.2 * lengths.sum()


def test_sizes_follow_the_rows_unless_they_are_given_and_a_record_holds_them(tiny):
    recipes = [Recipe().settled(rows) for rows in (0, 500, 5000, 50_000, 5_000_000)]
    for name, sign in {"hidden_size": 1, "epochs": -1, "embedding_dropout": -1, "word_dropout": -1}.items():
        values = [getattr(recipe, name) for recipe in recipes]
        assert values == sorted(values, reverse=sign < 0) and values[1] != values[3] and min(values) > 0, name
    assert Recipe(word_dropout=0.0).settled(500).word_dropout == 0
    assert recipes[1].settled(50_000) == recipes[1]
    assert read_record(tiny() / "run.json").config.word_dropout == Recipe().settled(100).word_dropout


@pytest.mark.parametrize("used", [3, 2])
def test_scores_match_scikit_learn(used):
    truth, predicted = np.random.default_rng(0).integers(0, used, (2, 50))
    scores = ClassScores.of(truth, predicted, 3)
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert scores["macro_f1"] == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    own = scores.summary(["negative", "neutral", "positive"])
    options = {"average": "macro", "zero_division": 0}
    assert own["average_recall"] == pytest.approx(metrics.recall_score(truth, predicted, labels=[0, 1, 2], **options))
    assert own["f1_positive_negative"] == pytest.approx(metrics.f1_score(truth, predicted, labels=[0, 2], **options))


def test_train_json_and_default_names_never_overwrite(files, cli, home):
    first, second = (cli("train", *flags_for(files), "--json").json for _ in range(2))
    assert [first["checkpoint"], second["checkpoint"]] == [
        str(home / "checkpoints" / name) for name in ("reviews-gate-emb-conc", "reviews-gate-emb-conc-2")
    ]
    assert first["labels"] == ["negative", "positive"]
    assert sum(first["rows"][part] for part in ("train", "validation", "test")) == 120
    assert cli("train", *flags_for(files), "--out", first["checkpoint"]).refused("already exists")


def test_a_baseline_ignores_lexicons(files, cli):
    assert cli("train", *flags_for(files), "--variant=baseline", "--lexicon=absent.txt").status == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--dataset=sst5"], ["sst5", "resources get sst5"]),
        (["--dataset=sst6"], ["sst6", "sst5"]),
        (["--dataset=starter", "--variant=gates"], ["gates", "gate+emb.conc."]),
        (["--dataset=starter", "--lexicon=absent.txt"], ["absent.txt", "afinn"]),
        (["--dataset=starter", "--vectors=spacy-lg", "--variant=baseline"], ["resources add spacy-lg"]),
        (["--dataset=starter", "--epochs=0"], ["epochs is 0", "at least 1"]),
        (["--dataset=starter", "--device=tpu"], ["tpu", "cuda"]),
        (["--dataset=starter", "--encoder=bilstm", "--hidden-size=1"], ["bilstm", "at least 2"]),
        (["--dataset=starter", "--phrases"], ["sst5", "--phrases"]),
        (["--data=absent.csv"], ["absent.csv"]),
        ([], ["--dataset", "--data"]),
    ],
)
def test_mistakes_get_one_message(cli, no_downloads, flags, words):
    result = cli("train", *flags)
    assert result.refused(*words)
    assert len(result.err.splitlines()) == 1


def test_unknown_settings_are_refused():
    with pytest.raises(UserError, match="'epoch'"):
        condattn.train("starter", epoch=3)
    assert Config("starter", lexicons="afinn").lexicons == ("afinn",)


def test_python_warns_of_unlabelled_rows_and_takes_every_file_setting(files, tmp_path):
    book = Workbook()
    rows = [line.split(",") for line in files["data"].read_text().splitlines()[1:]]
    for row in [("text", "label", "part"), *((*row, "train") for row in rows), ("no label here", None, "train")]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    (tmp_path / "test.csv").write_text("text,label\nso very good indeed,positive\nso very bad indeed,negative\n")
    (tmp_path / "lists.csv").write_text("up;down\ngood;bad\n")
    data = {
        "data": tmp_path / "book.xlsx",
        "sheet": "Sheet",
        "split_column": "part",
        "test_data": tmp_path / "test.csv",
    }
    with pytest.warns(UserWarning, match="Skipped 1 row of book.xlsx: no label"):
        trained = condattn.train(**data, lexicons=tmp_path / "lists.csv", lexicon_layout="lists", **TINY)
    checkpoint = condattn.load(trained.checkpoint)
    assert trained.rows["test"] == 2 and list(checkpoint.features.lexicons[0].scales) == ["up", "down"]
    assert "--lexicon-layout=lists" in checkpoint.record.command


def test_a_lexicon_that_matches_nothing_is_warned_of(files, cli, tmp_path):
    (tmp_path / "german.txt").write_text("herrlich\nfurchtbar\n")
    result = cli("train", "--data", files["data"], "--lexicon", tmp_path / "german.txt", "--epochs=1")
    assert "Warning: The lexicon 'german' matches no word" in result.err


def test_an_unwritable_folder_is_refused_before_training(files, cli):
    result = cli("train", *flags_for(files), "--out=/proc/model")
    assert result.refused("Cannot write", "--out") and "epoch" not in result.err


def test_a_model_is_not_lost_if_its_folder_fails_after_training(files, tmp_path, home):
    class Spoiler(Watcher):
        def epoch(self, report):
            if report.epoch == 1:
                (tmp_path / "drive").rmdir()
                (tmp_path / "drive").touch()

    trained = train_and_save(read_inputs(Config.of(files | TINY)), tmp_path / "drive/model", Spoiler())
    assert trained.checkpoint.parent == home / "checkpoints" and condattn.load(trained.checkpoint)


def test_a_run_needs_no_file_once_its_inputs_are_read(files, tmp_path):
    data = Path(shutil.copy(files["data"], tmp_path))
    words = Path(shutil.copy(files["lexicons"][0], tmp_path))
    codebook = tmp_path / "codebook.csv"
    codebook.write_text("class,keywords\npositive,great\nnegative,awful\n")
    inputs = read_inputs(Config.of(files | TINY | {"data": data, "lexicons": [words], "codebook": codebook}))
    for file in (data, words, codebook):
        file.unlink()
    trained = train_and_save(inputs, tmp_path / "model", Watcher())
    assert read_record(trained.checkpoint / "run.json").lexicons == [words.stem, "codebook"]
