import hashlib
import io
import json
import pickle
import re
import threading
import zipfile
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import msgpack
import numpy as np
import pytest
from conftest import show

from condattn.classify.config import Recipe
from condattn.classify.explain.coverage import coverage
from condattn.core.errors import UserError
from condattn.data.records import Dataset, Lexicon, Split
from condattn.data.targets import Classes
from condattn.files.dataset_file import DataFile
from condattn.files.spacy_model import string_key
from condattn.resources import datasets, downloads, library
from condattn.text.vector_choice import word_vectors


@pytest.mark.parametrize(
    ("name", "train", "validation", "test", "classes"),
    [
        ("sst5", 8544, 1101, 2210, 5),
        ("sent17", 44613, 4957, 12284, 3),
        ("psychexp", 900, 100, 6480, 7),
        ("irony18", 3451, 383, 784, 4),
        ("scv1", 800, 100, 1095, 2),
        ("scv2", 800, 100, 2360, 2),
        ("goemotions", 39555, 4946, 4968, 7),
        ("tweets_de", 1839, 324, 870, 3),
        ("tweet_spans", 19237, 2747, 5496, 3),
        ("phrasebank", 3393, 484, 969, 3),
    ],
)
def test_dataset_counts(real_data, name, train, validation, test, classes):
    dataset = library.load_dataset(name)
    assert [len(split) for split in dataset.splits.values()] == [train, validation, test]
    assert (
        set(dataset.train.labels) == set(dataset.test.labels) == set(range(classes)) == set(range(len(dataset.labels)))
    )
    texts = "\n".join(text for split in dataset.splits.values() for text in split.texts)
    assert not re.search(r"-LRB-|\\u[0-9a-f]{4}|&#8217;", texts)
    if name == "sent17":
        assert Counter(dataset.train.labels + dataset.validation.labels) == {0: 7723, 1: 22195, 2: 19652}
    if name == "scv1":
        assert "â€" not in texts


def test_no_irony_test_text_gives_its_label_away(real_data):
    leak = re.compile(r"#(irony|sarcasm|not)\b", re.IGNORECASE)
    gold = (real_data / "irony18/SemEval2018-T3_gold_test_taskB_emoji.txt").read_text(encoding="utf-8")
    assert len(leak.findall(gold)) >= 311
    test = library.load_dataset("irony18").test
    assert sum(label > 0 for label in test.labels) == 311
    assert not any(map(leak.search, test.texts))


@pytest.mark.parametrize(
    ("name", "words", "columns", "word", "row"),
    [
        ("afinn", 2477, 1, "superb", [5]),
        ("vader", 7506, 1, "good", [1.9]),
        ("empath", 7642, 194, None, None),
        ("bing_liu", 6786, 1, "envious", [0]),
        ("mpqa", 6886, 4, "lugubrious", [1, 0, 1, -1]),
        ("semeval15", 1515, 1, None, None),
        ("emolex", 14182, 10, "null", [0] * 10),
        ("sentiws", 34318, 1, "Abmachungen", [0.004]),
    ],
)
def test_lexicon_counts(request, name, words, columns, word, row):
    if name not in ("afinn", "vader", "empath"):
        request.getfixturevalue("real_data")
    lexicon = library.load_lexicon(name)
    assert (lexicon.name, len(lexicon.words), *lexicon.values.shape) == (name, words, words, columns)
    if word:
        assert lexicon.values[lexicon.words.index(word)].tolist() == pytest.approx(row)


def test_starter_is_balanced_and_has_no_text_twice():
    dataset = library.load_dataset("starter")
    assert [set(Counter(split.labels).values()) for split in dataset.splits.values()] == [{70}, {10}, {20}]
    assert len({text.lower() for split in dataset.splits.values() for text in split.texts}) == 700


def test_penn_tokens_and_tweet_escapes_are_undone():
    penn = r"It does n't `` work '' -LRB- and\/or it 's $ 5 -RRB- , ` really ' ."
    assert datasets.undo_penn(penn.split()) == "It doesn't \"work\" (and/or it's $5), 'really'."
    assert datasets.unescape_tweet(r'"He said \""no\""\u002c I\u2019d go &amp; see"') == 'He said "no", I’d go & see'
    assert datasets.unescape_tweet('"One" and "two"') == '"One" and "two"'


def test_a_dataset_pickle_may_hold_arrays_alone():
    with pytest.raises(pickle.UnpicklingError, match="Counter"):
        datasets._ArraysOnly(io.BytesIO(pickle.dumps(Counter()))).load()


@pytest.fixture
def served(tmp_path, monkeypatch, no_downloads):
    """bing_liu's two files, made up and on a loopback server."""
    folder = tmp_path / "served"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    files = {}
    for name, content in (("positive-words.txt", b"; note\nfine\n"), ("negative-words.txt", b"na\xefve\n")):
        (folder / name).write_bytes(content)
        files[name] = {
            "url": f"http://127.0.0.1:{server.server_port}/{name}",
            "sha256": hashlib.sha256(content).hexdigest(),
        }
    monkeypatch.setitem(downloads.sources(), "bing_liu", files)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield folder
    server.shutdown()
    server.server_close()


def test_get_downloads_checks_and_repairs(served, no_downloads, cli):
    assert cli("resources", "get", "bing_liu").status == 0
    assert library.load_lexicon("bing_liu").words == ("fine", "naïve")
    (no_downloads / "bing_liu/positive-words.txt").write_text("changed")
    with pytest.raises(UserError, match="not the published file"):
        library.load_lexicon("bing_liu")
    library.get("bing_liu")
    assert library.load_lexicon("bing_liu").words == ("fine", "naïve")


@pytest.mark.parametrize("fault", ["wrong", "absent"])
def test_a_failed_download_leaves_nothing_that_looks_whole(served, no_downloads, cli, fault):
    file = served / "negative-words.txt"
    file.write_text("other") if fault == "wrong" else file.unlink()
    assert cli("resources", "get", "bing_liu").refused("negative-words.txt")
    assert [path.name for path in (no_downloads / "bing_liu").iterdir()] == ["positive-words.txt"]
    assert "bing_liu" not in library.names_here("lexicon")


def test_a_failed_download_names_every_missing_file(served, no_downloads, cli):
    for file in served.iterdir():
        file.unlink()
    message = cli("resources", "get", "bing_liu").err
    assert all(source["url"] in message for source in downloads.sources()["bing_liu"].values())


@pytest.mark.slow
def test_one_damaged_lexicon_leaves_the_others_and_can_be_fetched_again(served, no_downloads, cli):
    (library.get("bing_liu") / "positive-words.txt").write_text("changed")
    found = cli("resources", "lookup", "fine", "--json")
    assert "afinn" in found.json["fine"] and "Left out bing_liu" in found.err
    assert "Left out bing" in show("library", library_tab="Look up a word").warning[0].value
    page = show("library", library_tab="Lexicons")
    next(button for button in page.button if button.label == "Download bing_liu").click().run()
    assert library.load_lexicon("bing_liu").words == ("fine", "naïve")


def test_a_users_own_resource_keeps_a_name_that_the_catalogue_has_since_taken(files, cli, no_downloads, monkeypatch):
    assert cli("resources", "add", "phrasebank", files["data"]).refused("belongs to a built-in dataset")
    with monkeypatch.context() as earlier:
        earlier.setattr(library, "CATALOGUE", {})
        assert cli("resources", "add", "phrasebank", files["data"]).status == 0
    assert library.load_dataset("phrasebank").labels == ("negative", "positive")
    assert not library.is_public("dataset", "phrasebank")
    assert library.load_dataset(library.rename("phrasebank", "mine")).labels == ("negative", "positive")
    assert not library.is_public("dataset", "phrasebank")  # its models still know it by that name


def test_list_says_what_is_here_and_how_to_get_the_rest(no_downloads, cli):
    listed = {row["name"]: row for row in cli("resources", "list", "--json").json}
    assert {name for name, row in listed.items() if row["here"]} == {
        "starter",
        "afinn",
        "vader",
        "empath",
        "wordllama",
        "condattn-en",
        "random-256",
    }
    assert "resources get sst5" in listed["sst5"]["how_to_get"]
    assert cli("resources", "get", "emolex").refused("saifmohammad.com", "resources add emolex")


def test_spacy_vectors_from_a_wheel_and_from_a_folder(tmp_path, cli):
    assert string_key("the") == 7425985699627899538  # as in spaCy's own models
    matrix, wheel = io.BytesIO(), tmp_path / "model.whl"
    np.save(matrix, np.array([[1, 2], [3, 4]], np.float32))
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("m/vocab/vectors", matrix.getvalue())
        archive.writestr("m/vocab/strings.json", json.dumps(["Paris", "extraordinary"]))
        archive.writestr("m/vocab/key2row", msgpack.packb({string_key("extraordinary"): 1, string_key("Paris"): 0}))
        archive.extractall(tmp_path / "unpacked")
    assert cli("resources", "add", "spacy-lg", tmp_path / "home").refused()
    for source in (wheel, tmp_path / "unpacked"):
        assert cli("resources", "add", "spacy-lg", source).status == 0
        found = word_vectors("spacy-lg").matrix(["paris", "extraordinary", "absent"])
        assert found.tolist() == [[1, 2], [3, 4], [0, 0]]
        assert cli("resources", "remove", "spacy-lg").status == 0
        assert cli("resources", "add", source.name, source, "--json").json["kind"] == "vectors"
        for value in (str(source), source.name):
            assert word_vectors(value).matrix(["paris"]).tolist() == [[1, 2]]


@pytest.mark.slow
def test_added_resources_keep_their_content_and_their_names_stay_text(files, cli, home, no_downloads):
    names = {"../x": files["data"], "<b>mine</b>": files["lexicons"][0], "my vectors": files["vectors"]}
    kinds = [cli("resources", "add", name, path, "--json").json["kind"] for name, path in names.items()]
    assert kinds == ["dataset", "lexicon", "vectors"]
    assert sorted(path.name for path in (home / "added").iterdir()) == ["b-mine-b", "my-vectors", "x"]
    assert library.load_dataset("../x").fingerprint == library.load_dataset(DataFile(str(files["data"]))).fingerprint
    assert cli("resources", "lookup", "AWFUL", "--json").json["awful"]["<b>mine</b>"] == {"score": -4}
    assert cli("resources", "add", "../x", files["data"]).refused("already here")
    assert cli("resources", "add", "afinn", files["lexicons"][0]).refused("built-in")


def test_inspect(files, cli):
    data = cli("resources", "inspect", "--data", files["data"], "--json").json
    assert (data["rows"], data["labels"]) == (120, {"negative": 60, "positive": 60})
    for flag, path, size in (("--lexicon", files["lexicons"][0], (8, 1)), ("--vectors", files["vectors"], (20, 6))):
        found = cli("resources", "inspect", flag, path, "--json").json
        assert (found["words"], found["columns"]) == size
    assert cli("resources", "inspect").refused("--data")


def test_coverage():
    train = Split(("good good film", "", "dull film", "the film"), (1, 1, 0, 0))
    lexicon = Lexicon("mine", ("listed",), ("good", "dull"), np.ones((2, 1), np.float32))
    found = coverage(lexicon, Dataset("d", Classes(("no", "yes")), train, train, train), Recipe().reading)
    assert (found.overall.tokens, found.overall.texts) == (3 / 7, 2 / 4)
    assert [(each.tokens, each.texts) for each in found.by_class.values()] == [(1 / 4, 1 / 2), (2 / 3, 1 / 2)]
    assert (found.matches, found.misses) == ([("good", 2), ("dull", 1)], [("film", 3)])


def test_ssts_phrases_are_the_short_ones_inside_the_training_sentences(tmp_path):
    (tmp_path / "train.txt").write_text("(3 (2 It) (3 (2 (2 is) (2 n't)) (0 bad)))\n(0 (2 It) (0 stinks))\n")
    phrases = datasets.read_sst_phrases(tmp_path)
    expected = {"It": 2, "is": 2, "n't": 2, "isn't": 2, "bad": 0, "isn't bad": 3, "stinks": 0}
    assert list(zip(phrases.texts, phrases.labels, strict=True)) == list(expected.items())
