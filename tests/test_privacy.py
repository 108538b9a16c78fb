"""A name, a path and a private lexicon are planted, and looked for in all that others get."""

import io
import json
import shutil
import zipfile

import pytest
from conftest import ROOT, TINY, show, write_reviews
from helpers.pages import TABS, messages
from streamlit.elements.widgets.button import ButtonMixin

import condattn
from condattn import archive
from condattn.core import file_names
from condattn.files.dataset_file import DataFile
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources import library
from condattn.text.held_words import private_lexicons

NAME, FOLDER, ENTRY, COLUMN, SCORE = "zebulon", "clients of quenby", "wond?rful film", "churnrisk", "7.37"
SENTENCE = "a wonderful film"
LOOKING_UP = {"library_tab": "Look up a word", "lookup": SENTENCE}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The owner's home, which lies in the private folder too."""
    folder = tmp_path_factory.mktemp("owner") / FOLDER
    folder.mkdir()
    files = write_reviews(folder)
    files["data"].write_text(files["data"].read_text().replace("cast", NAME.title()))
    files["vectors"].write_text(files["vectors"].read_text().replace("cast", NAME))
    files["lexicons"][0].write_text(f"word,{COLUMN}\n{ENTRY},{SCORE}\ngood,{SCORE}\nbad,-4\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONDATTN_HOME", str(home := folder / "home"))
        library.add("inhouse", DataFile(str(files["lexicons"][0])), LexiconFormat(), "lexicon")
        for name, settings in {
            "plain": {"data": files["data"]},
            "own-vectors": {"data": files["data"], "vectors": files["vectors"]},
            "own-list": {"data": files["data"], "lexicons": files["lexicons"]},
            "own-list-on-starter": {"dataset": "starter", "lexicons": ["afinn", "inhouse"], "epochs": 1},
        }.items():
            condattn.train(**TINY | {"lexicons": ["afinn"]} | settings, out=home / "checkpoints" / name)
        condattn.experiment(**files, **TINY, variants=["baseline", "gate"], seeds=2, jobs=1)
    shutil.copytree(ROOT / "tests/fixtures/study-format-2/checkpoint", home / "checkpoints/tf-idf")
    shutil.copytree(home / "checkpoints/plain", home / "checkpoints/damaged")
    (home / "checkpoints/damaged/run.json").write_text("{")
    (home / "experiments/reviews/runs/damaged.json").write_text("{")
    shutil.rmtree(home / "experiments/reviews/checkpoints/reviews-gate-seed0")  # so that its command is shown
    return home


@pytest.fixture(autouse=True)
def home(planted, monkeypatch):
    monkeypatch.setenv("CONDATTN_HOME", str(planted))
    return planted


def secrets_in(text):
    return {secret for secret in (NAME, "quenby", ENTRY, COLUMN) if secret in text.lower().replace("\\", "")}


@pytest.fixture
def sent(monkeypatch):
    """Gives all that a page sends to the browser, hidden or not, and its downloads."""
    downloads, button = [], ButtonMixin._download_button

    def noting(self, label, data, *arguments, **options):
        if not (options.get("file_name") or "").endswith((".png", ".pdf", ".zip")):
            downloads.append(str(data() if callable(data) else data))
        return button(self, label, data, *arguments, **options)

    def by(page, **state):
        downloads.clear()
        app = show(page, **state)
        return " ".join([*(str(getattr(each, "proto", "")) for each in app._tree), *downloads, str(app.query_params)])

    monkeypatch.setattr(ButtonMixin, "_download_button", noting)
    return by


def comparing(tab, model="own-list", **state):
    return {"task": "reviews", "models": ["plain", model], "text": SENTENCE, "tab": tab, **state}


OWN_EXPERIMENT = {"experiments": ["reviews"]}
VIEWS = [
    ("results", OWN_EXPERIMENT),
    *((page, {key: tab}) for page, (key, tabs) in TABS.items() for tab in tabs),
    *(("compare", comparing(tab)) for tab in TABS["compare"][1]),
    *(("examples", {"task": task}) for task in ("reviews", "starter")),
    ("compare", comparing("What if", edit_word="wonderful")),
    ("library", LOOKING_UP),
    ("translate", {"translate_tab": "Translate a lexicon", "translated lexicon": "inhouse"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "state"), VIEWS, ids=[f"{page} {' '.join(map(str, s.values()))}" for page, s in VIEWS]
)
def test_no_read_only_page_holds_a_secret(page, state, sent, no_downloads, few_texts_measured, monkeypatch):
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    assert not secrets_in(sent(page, **state))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "state", "secret"),
    [
        ("results", OWN_EXPERIMENT, "quenby"),
        ("examples", {"task": "reviews"}, NAME),
        ("library", LOOKING_UP, ENTRY),
        ("compare", comparing("Why"), COLUMN),
    ],
)
def test_the_owner_sees_them(page, state, secret, sent, no_downloads):
    assert secret in secrets_in(sent(page, **state))


@pytest.mark.slow
def test_share_models_shows_a_lexicon_and_still_no_path(sent, no_downloads, monkeypatch):
    monkeypatch.setenv("CONDATTN_READ_ONLY", "1")
    assert "leaves out 1 private lexicon" in messages(show("library", library_tab="Look up a word"))
    monkeypatch.setenv("CONDATTN_SHARE_MODELS", "1")
    assert SCORE in sent("compare", **comparing("Why"))
    assert secrets_in(sent("library", **LOOKING_UP)) == {ENTRY, COLUMN}
    assert "--data=reviews.csv" in (results := sent("results", **OWN_EXPERIMENT)) and not secrets_in(results)
    assert not show("library", **{"picked model": "own-vectors"}).get("download_button")  # it holds words of the rows


def unpacked(file):
    with zipfile.ZipFile(file) as packed:
        return {name: packed.read(name).decode("latin-1") for name in packed.namelist()}


def test_a_default_export_holds_no_secret_and_predicts_the_same(cli, tmp_path, home, monkeypatch):
    assert "quenby" in (home / "checkpoints/plain/run.json").read_text()
    assert cli("models", "export", "plain", tmp_path / "gift.zip").status == 0
    files = unpacked(tmp_path / "gift.zip")
    assert not secrets_in(" ".join(files.values()))
    assert "--data=reviews.csv" in json.loads(files["run.json"])["command"]
    before = condattn.load("plain").predict(SENTENCE)
    monkeypatch.setenv("CONDATTN_HOME", str(tmp_path / "another home"))
    assert condattn.load(archive.import_model(tmp_path / "gift.zip", "gift")).predict(SENTENCE) == before


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("own-vectors", "your vectors"),
        ("own-list", "every entry and score of 'words'"),
        ("own-list-on-starter", "every entry and score of 'inhouse'"),
        ("tf-idf", "TF-IDF's vocabulary"),
    ],
)
def test_what_a_model_cannot_do_without_is_exported_only_when_confirmed(model, cause, cli, tmp_path):
    assert cli("models", "export", model, tmp_path / "m.zip").refused(cause, "--yes")
    assert not (tmp_path / "m.zip").exists()
    assert cli("models", "export", model, tmp_path / "m.zip", "--yes").status == 0
    assert "quenby" not in " ".join(unpacked(tmp_path / "m.zip").values())

    app = show("library", **{"picked model": model})
    assert cause in messages(app) and not app.get("download_button")
    assert app.checkbox[0].check().run().get("download_button")


def test_a_file_with_a_public_lexicons_name_is_private(files, tmp_path):
    own = shutil.copy(files["lexicons"][0], tmp_path / "afinn.csv")
    folder = condattn.train(**files | {"lexicons": [own, "vader"]}, **TINY, out=tmp_path / "m").checkpoint
    assert private_lexicons(folder) == ["afinn"]


def test_every_shipped_model_is_exported_unasked():
    assert not [folder.name for folder in (ROOT / "checkpoints").glob("*/") if archive.private_contents(folder)]


def test_a_model_of_the_first_release_is_exported_and_imported(tmp_path, monkeypatch):
    monkeypatch.setenv("CONDATTN_HOME", str(tmp_path))
    archive.export_model(old := ROOT / "tests/fixtures/format-1/checkpoint", packed := io.BytesIO(), confirmed=True)
    assert condattn.load(archive.import_model(packed, "old")).predict(SENTENCE) == condattn.load(old).predict(SENTENCE)


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("/home/ana/my data/a b.csv", "a b.csv"),
        (r"C:\Users\Ana\a.csv", "a.csv"),
        (r"\\server\share\a.csv", "a.csv"),
        ("~/encoder", "encoder"),
        ("clients/a.csv", "a.csv"),
        ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"),
        ("gate+emb.conc.", "gate+emb.conc."),
    ],
)
def test_a_path_from_any_platform_becomes_its_files_name(value, name):
    assert file_names.of(value) == name


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("/home/ana b/m/run.json is damaged. Copy it again.", "run.json is damaged. Copy it again."),
        (r"Copy 'C:\Users\Ana B\a.csv' to /srv/x/b.csv.", "Copy 'a.csv' to b.csv."),
        ("See https://a.org/b, or 1 / 2 of it.", "See https://a.org/b, or 1 / 2 of it."),
    ],
)
def test_a_message_keeps_all_but_its_folders(message, shown):
    assert file_names.in_message(message) == shown
