import csv
import errno
import io
import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, TINY, write_reviews

import condattn
from condattn import archive
from condattn.classify.config import Config
from condattn.classify.data import prepare
from condattn.classify.inputs import read_inputs
from condattn.classify.record import read_record
from condattn.core import checkpoint, limits, model_store
from condattn.core.storage import size_on_disk
from condattn.kinds import summaries

FIXTURES = ROOT / "tests" / "fixtures"

FILES = ("config.json", "run.json", "weights.safetensors", "lexicons.json", "words.json", "vectors.safetensors")


@pytest.mark.slow
def test_a_model_outlives_the_files_it_was_trained_on(tmp_path, home):
    (sources := tmp_path / "sources").mkdir()
    files = write_reviews(sources)
    with files["lexicons"][0].open("a") as lexicon, files["vectors"].open("a") as vectors:
        lexicon.write("splendid,4\n")
        vectors.write("sofa 1 1 1 1 1 1\n")
    folder, text = condattn.train(**files, **TINY, out=tmp_path / "m").checkpoint, ["good splendid sofa"]
    (before,) = condattn.load(folder).predict(text)
    shutil.rmtree(sources)
    shutil.rmtree(home)
    assert condattn.load(folder.rename(tmp_path / "moved")).predict(text) == [before]
    assert (before.in_lexicon, before.unknown) == ((True, True, False), (False, True, False))


@pytest.mark.parametrize(
    "file",
    [
        "format-1/expected-web-text.json",
        "wordllama/expected.json",
        *(f"format-{n}/expected.json" for n in (1, 2, 3, 4, 5)),
    ],
)
def test_checkpoints_and_records_of_every_format_still_open(file):
    expected, folder = json.loads((FIXTURES / file).read_text()), (FIXTURES / file).with_name("checkpoint")
    (prediction,) = condattn.load(folder).predict([expected["text"]])
    assert list(prediction.tokens) == expected["tokens"]
    assert prediction.label == expected.get("label", prediction.likeliest)
    assert prediction.attention == pytest.approx(expected["attention"], abs=1e-5)
    assert prediction.probabilities == pytest.approx(expected["probabilities"], abs=1e-5)
    stored = json.loads((folder / "run.json").read_text())
    assert read_record(folder / "run.json").score == stored["test"][stored["metric"]]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("fault", ["truncated", "missing"])
def test_a_damaged_checkpoint_gets_one_message(own_model, cli, name, fault):
    file = own_model / name
    file.write_bytes(file.read_bytes()[:40]) if fault == "truncated" else file.unlink()
    assert cli("predict", own_model, "good").refused(name, "again")


@pytest.mark.parametrize("field", ["format_version", "pipeline_version"])
def test_a_newer_checkpoint_asks_for_an_upgrade(own_model, cli, field):
    config = own_model / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {field: 99}))
    assert cli("predict", own_model, "good").refused("99", "Upgrade")


def test_a_full_disk_leaves_no_half_written_model(files, cli, home, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(checkpoint, "write_json", full)
    assert cli("train", "--data", files["data"], "--epochs=1", "--hidden-size=4", "--variant=baseline").refused(
        "No space"
    )
    assert list((home / "checkpoints").iterdir()) == []


@pytest.mark.parametrize("text", ["good", "the cat the dog", "👨‍👩‍👧 <b> $5-$10", "これは ペン です", "good " * 300])
def test_predictions_are_parallel_to_tokens_whatever_their_neighbours(tiny, text):
    model = condattn.load(tiny())
    (alone,), (_, among, _) = model.predict([text]), model.predict(["bad " * 40, text, ""])
    assert len(alone.tokens) == len(alone.attention) == len(alone.gate) == len(alone.spans)
    assert sum(alone.attention) == pytest.approx(1, abs=1e-5) == sum(alone.probabilities.values())
    assert among.attention == pytest.approx(alone.attention, abs=1e-6)
    assert among.probabilities == pytest.approx(alone.probabilities, abs=1e-6)


def test_cutting_is_said_and_an_empty_text_gets_no_label(tiny):
    long, empty = condattn.load(tiny()).predict(["good " * 600, " "])
    assert (len(long.tokens), long.tokens_cut) == (512, 88)
    assert "88 tokens were not read" in long._repr_html_()
    assert (empty.label, empty.probabilities, empty.tokens) == (None, {}, ())


def test_a_file_of_texts_keeps_every_row_in_order(tiny, cli, tmp_path):
    texts = ["good", "", "=1+1", *(f"bad {'film ' * (row % 7)}{row}" for row in range(600))]
    (tmp_path / "in.txt").write_text("\n".join(texts) + "\n")
    lines = cli("predict", tiny(), "--input", tmp_path / "in.txt", "--json").out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts
    rows = list(csv.DictReader(io.StringIO(cli("predict", tiny(), "--input", tmp_path / "in.txt").out)))
    assert [row["text"] for row in rows] == ["good", "", "'=1+1", *texts[3:]]
    assert [row["label"] or None for row in rows] == [json.loads(line)["label"] for line in lines]


def test_predicting_a_file_says_what_it_guessed(tiny, cli, tmp_path):
    (tmp_path / "in.csv").write_bytes("id,remark\n1,a good café\n2,so very bad\n".encode("cp1252"))
    stderr = cli("predict", tiny(), "--input", tmp_path / "in.csv").err
    assert "Windows-1252" in stderr and "'remark' as the text" in stderr
    assert not cli("predict", tiny(), "--input", tmp_path / "in.csv", "--encoding=cp1252", "--text-column=remark").err


def test_export_import_rename_delete(own_model, cli, tmp_path, home):
    assert cli("models", "export", "mine", tmp_path / "mine.zip", "--yes").err == ""
    assert cli("models", "import", tmp_path / "mine.zip").out == "Imported as mine-2\n"
    assert cli("models", "rename", "mine-2", "mine").refused("already here")
    assert cli("models", "rename", "mine-2", "../x").out == "Renamed to x\n"
    assert condattn.load("x").predict(["so good"]) == condattn.load(own_model).predict(["so good"])
    assert cli("models", "delete", "x", "--yes").status == 0
    assert list((home / "checkpoints").iterdir()) == [own_model]
    assert cli("models", "delete", tmp_path, "--yes").refused("not among")


def test_a_shipped_model_cannot_be_deleted(tiny, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("condattn.core.paths.BUNDLE", tmp_path.resolve())
    shipped = shutil.copytree(tiny(), tmp_path / "checkpoints" / model_store.SHIPPED[0])
    assert cli("models", "delete", model_store.SHIPPED[0], "--yes").refused("ships with")
    assert shipped.is_dir()


def test_an_import_takes_a_models_own_files_alone(tiny, tmp_path, home):
    with zipfile.ZipFile(tmp_path / "odd.zip", "w") as packed:
        for file in tiny().iterdir():
            packed.write(file, f"../up/{file.name}")
        packed.writestr("../../stray.py", "print()")
    folder = archive.import_model(tmp_path / "odd.zip", "../../odd")
    assert folder == home / "checkpoints" / "odd"
    assert sorted(file.name for file in folder.iterdir()) == sorted([".imported", *FILES])
    assert not [*tmp_path.rglob("stray.py"), *tmp_path.rglob("up")]


def test_bad_zips_are_refused_and_leave_nothing(own_model, cli, tmp_path, home, monkeypatch):
    archive.export_model(own_model, tmp_path / "whole.zip", confirmed=True)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "whole.zip").read_bytes()[:500])
    assert cli("models", "import", tmp_path / "cut.zip").refused("not a readable zip")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert cli("models", "import", tmp_path / "whole.zip").refused("unpacks to more")
    assert list((home / "checkpoints").iterdir()) == [own_model]


def test_export_warns_of_a_lexicon_that_may_not_be_passed_on(files, cli, tmp_path):
    cli("resources", "add", "emolex", files["lexicons"][0])
    folder = condattn.train(**files | {"lexicons": ["emolex"]}, **TINY).checkpoint
    assert "emolex, whose terms forbid" in cli("models", "export", folder, tmp_path / "m.zip").err


@pytest.mark.parametrize(
    "name", [name for name in model_store.SHIPPED if not name.startswith(("align", "qa", "caption"))]
)
def test_shipped_models_are_small_and_made_with_the_defaults(name):
    record = condattn.load(name).record
    assert size_on_disk(ROOT / "checkpoints" / name) < 4_500_000
    chosen = ["dataset", "variant", "max_rows", "phrases", "precision"]
    if name in model_store.OPENING:
        chosen += ["balanced_sample", "lexicons", "codebook", "input_gain"]
    own = {setting: getattr(record.config, setting) for setting in chosen}
    assert "/" not in record.command
    rows = record.rows["train"]
    assert record.config.settled(rows) == Config(**own, members=5, language="en").settled(rows)
    assert record.score > 1.5 * record.references[record.target.CONSTANT]


@pytest.mark.parametrize("name", ["sst5-baseline", "sst5-gate-emb-conc", "sst5-guided"])
def test_the_shipped_sentiment_models_are_sensible_on_unseen_reviews(name):
    reviews = {  # model-written
        "A wonderful film with a brilliant cast.": "positive",
        "One of the most moving dramas I have seen in years.": "positive",
        "Great headphones, comfortable and beautifully made.": "positive",
        "I love this camera, it takes excellent pictures.": "positive",
        "A boring, badly written mess.": "negative",
        "The jokes fall flat and the ending makes no sense.": "negative",
        "Terrible vacuum cleaner, a complete waste of money.": "negative",
        "The zip broke after a week and the fabric feels cheap.": "negative",
    }
    labels = [each.label.removeprefix("very ") for each in condattn.load(name).predict(reviews)]
    assert labels == list(reviews.values())


def test_added_resources_of_format_1_still_open(home):
    shutil.copytree(FIXTURES / "format-1" / "added", home / "added")
    found = prepare(read_inputs(Config("reviews", lexicons=("words",), vectors="toy-vectors"))).fingerprints
    assert found.items() >= read_record(FIXTURES / "format-1" / "checkpoint" / "run.json").fingerprints.items()


@pytest.mark.parametrize("change", [{"curves": []}, {"test": {"confusion": "none"}}, {"config": 3}])
def test_a_record_that_parses_but_makes_no_sense_is_set_aside(own_model, change):
    record = own_model / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | change))
    models, broken = summaries()
    assert "damaged" in broken[own_model]
    assert [model.name for model in models] == list(model_store.SHIPPED)


def test_predicting_a_data_frame_and_missing_values(tiny):
    model, frame = condattn.load(tiny()), pd.DataFrame({"id": [1, 2, 3], "Text": ["so good", np.nan, None]})
    for texts in (frame, frame[["Text"]], frame["Text"]):
        assert [(each.text, each.label is None) for each in model.predict(texts)] == [
            ("so good", False),
            ("", True),
            ("", True),
        ]
    with pytest.raises(ValueError, match=r"one column .* 'id', 'review'"):
        model.predict(frame.rename(columns={"Text": "review"}))


def test_predictions_keep_a_files_other_columns(tiny, cli, tmp_path):
    (tmp_path / "in.csv").write_text("id,text,label\n007,so good,old\n")
    (row,) = csv.DictReader(io.StringIO(cli("predict", tiny(), "--input", tmp_path / "in.csv").out))
    assert (list(row)[:2], row["id"], row["label (input)"]) == (["text", "label"], "007", "old")
    assert cli("predict", tiny(), "--input", tmp_path / "in.csv", "--json").json["columns"]["id"] == "007"


def test_a_checkpoint_names_its_kind_and_its_tokeniser_and_needs_neither(own_model, cli):
    path = own_model / "config.json"
    config = json.loads(path.read_text())
    assert (config.pop("kind"), config.pop("tokenizer")) == ("classifier", "english")
    path.write_text(json.dumps(config))
    assert cli("predict", "mine", "good").status == 0
    for unknown in ({"kind": "oracle"}, {"tokenizer": "oracle"}):
        path.write_text(json.dumps(config | unknown))
        with pytest.raises(ValueError, match=r"'oracle'.* Upgrade"):
            condattn.load("mine")
