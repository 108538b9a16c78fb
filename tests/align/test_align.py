import csv
import json
import re
import shutil

import numpy as np
import pytest
import torch
from conftest import ROOT, show, wait_for

import condattn
from condattn.align import translation, vecmap
from condattn.align.config import AlignConfig
from condattn.align.run import align
from condattn.align.spaces import Space, hubness, nearest, normalised
from condattn.align.translation import translate_lexicon
from condattn.core.progress import Watcher
from condattn.core.storage import size_on_disk
from condattn.data.records import Lexicon, VectorTable
from condattn.files.dataset_file import DataFile
from condattn.files.dictionary_file import read_dictionary
from condattn.files.lexicon_layout import LexiconFormat
from condattn.jobs.job import all_jobs
from condattn.resources import library

WORDS, WIDTH = 400, 24


def write_vectors(path, words, matrix):
    path.write_text("".join(f"{w} {' '.join(f'{v:.4f}' for v in row)}\n" for w, row in zip(words, matrix, strict=True)))
    return str(path)


def two_languages(folder, shared=0, related=True, words=WORDS, width=WIDTH, seed=0):
    """The second is the first turned, shuffled and blurred. `s7` is `t7`, and the first `shared` are spelled alike."""
    random = np.random.default_rng(seed)
    x, other = (random.normal(size=(words, width)) * np.linspace(2, 0.5, width) for _ in range(2))
    turn, order = np.linalg.qr(random.normal(size=(width, width)))[0], random.permutation(words)
    z = ((x if related else other) + 0.02 * random.normal(size=x.shape)) @ turn
    names = [[f"{'w' if row < shared else side}{row}" for row in range(words)] for side in "st"]
    (folder / "test.txt").write_text("".join(f"s{row} t{row}\n" for row in range(words // 2, words)) + "absent t1\n")
    (folder / "seeds.tsv").write_text("".join(f"S{row}\tT{row}\n" for row in [*range(40), words - 1]))
    return [
        write_vectors(folder / "s.vec", names[0], x),
        write_vectors(folder / "t.vec", np.array(names[1])[order], z[order]),
    ]


@pytest.fixture
def aligned(tmp_path, cli):
    assert cli("align", *two_languages(tmp_path, shared=30), "--patience=2", "--out", tmp_path / "a").status == 0
    return tmp_path / "a"


@pytest.fixture(scope="module")
def shipped():
    return condattn.load(ROOT / "checkpoints" / "align-en-de")


def all_positive(*words):
    return Lexicon("mine", ("v",), words, np.ones((len(words), 1), np.float32))


@pytest.mark.parametrize("start", ["identical", "unsupervised", "seeds.tsv"])
def test_a_known_rotation_and_permutation_are_recovered(tmp_path, cli, monkeypatch, start):
    monkeypatch.chdir(tmp_path)
    sides = two_languages(tmp_path, shared=30 * (start == "identical"))
    result = cli("align", *sides, "--start", start, "--test-dictionary=test.txt", "--patience=3", "--json")
    assert (result.json["converged"], result.json["precision_at_1"], result.json["coverage"]) == (True, 1, 200 / 201)
    assert ("Left 1 pair out" in result.err) == (start == "seeds.tsv")
    lines = cli("translate", result.json["checkpoint"], "S300", "nothing", "--json").out.splitlines()
    assert [(each["word"], each["translations"][:1]) for each in map(json.loads, lines)] == [
        ("S300", ["t300"]),
        ("nothing", []),
    ]
    assert cli("translate", result.json["checkpoint"], "t300", "--reverse", "--top=1").out == "t300: s300\n"


@pytest.mark.parametrize(("words", "width"), [(300, 10), (400, 24), (100, 32)])
def test_unrelated_vectors_are_said_not_to_converge(tmp_path, words, width):
    sides = two_languages(tmp_path, related=False, words=words, width=width)
    _, record = align(AlignConfig(*sides, "unsupervised", patience=5), Watcher())
    assert not record.converged and "failed to converge" in record.verdict and record.precision_at_1 is None


def test_csls_and_induction_equal_the_formula():
    x, z = (normalised(torch.randn(size, 8, generator=torch.Generator().manual_seed(size))) for size in (60, 90))
    cosines = (x @ z.T).numpy()
    near_x, near_z = np.sort(cosines)[:, -10:].mean(axis=1), np.sort(cosines.T)[:, -10:].mean(axis=1)
    csls = 2 * cosines - near_x[:, None] - near_z
    assert nearest(x, z, hubness(z, x))[:, 0].tolist() == csls.argmax(axis=1).tolist()
    step = vecmap.induce(x, z)
    backwards = [[source, target] for target, source in enumerate(csls.argmax(axis=0))]
    assert step.dictionary.tolist() == [*map(list, enumerate(csls.argmax(axis=1))), *backwards]
    assert step.objective == pytest.approx((cosines.max(axis=1).mean() + cosines.max(axis=0).mean()) / 2)
    draws = [vecmap.induce(x, z, 0.2, torch.Generator().manual_seed(seed)).dictionary for seed in range(20)]
    assert 0.15 < (torch.stack(draws) == step.dictionary).all(dim=2).float().mean() < 0.25


def test_the_last_step_undoes_a_rotation_of_stretched_vectors():
    torch.manual_seed(0)
    x = torch.randn(200, 6) * torch.arange(1, 7)
    z = x @ torch.linalg.qr(torch.randn(6, 6))[0]
    to_x, to_z = vecmap.reweighted(x, z, torch.arange(200).repeat(2, 1).T)
    assert torch.allclose(x @ to_x, z @ to_z, atol=1e-3)
    assert torch.allclose((x @ to_x).norm(dim=1), x.norm(dim=1), atol=1e-3)  # de-whitened


def test_a_space_keeps_one_spelling_of_a_word_and_one_word_of_a_vector():
    matrix = np.array([[1, 0], [0, 1], [2, 1], [0, 1], [0, 0], [1, 3]], np.float16)
    assert Space.of(VectorTable([",", "Haus", "haus", "hause", "leer", "baum"], matrix, ""), 9).words == [
        "haus",
        "baum",
    ]


def test_what_cannot_be_aligned_is_refused(tmp_path, cli):
    source, target = two_languages(tmp_path)
    words = [f"s{row}" for row in range(60)]
    narrow = write_vectors(tmp_path / "narrow.vec", words, np.arange(180).reshape(60, 3))
    few = write_vectors(tmp_path / "few.vec", words[:9], np.eye(9, WIDTH))
    (tmp_path / "none.txt").write_text("cat katze\ndog hund\n")
    assert cli("align", source, narrow).refused("24 dimensions", "have 3")
    assert cli("align", source, few).refused("few.vec", "too few words")
    assert cli("align", source, target).refused("no word in common", "unsupervised")
    assert cli("align", "wordllama", target).refused("no list of words")
    for flag in ("--start", "--test-dictionary"):
        assert cli("align", source, target, flag, tmp_path / "none.txt").refused("none.txt has no pair")
    assert cli("align", target, source, "--start", tmp_path / "seeds.tsv").refused("Swap")
    test = tmp_path / "test.txt"
    assert cli("align", source, target, "--start", test, "--test-dictionary", test).refused("also a test word")
    assert cli("translate", "sst5-guided", "good").refused("no alignment")
    assert cli("predict", "align-en-de", "good").refused("no classifier")


@pytest.mark.parametrize(
    "text",
    [
        "cat Katze\nhouse  Häuser\n",
        "My words\n\ncat;Katze\n;\nhouse;Häuser\n",
        ",cat,Katze,0.9\n,house,Häuser,1\n",
        "1,cat,Katze,noun\n2,,Hund,noun\n3,house,Häuser,noun\n",
        "cat\tKatze\r\nhouse\tHäuser",
    ],
)
def test_a_dictionary_reads_alike_however_it_is_saved(tmp_path, text):
    (tmp_path / "d.txt").write_text(text, encoding="utf-8")
    assert read_dictionary(tmp_path / "d.txt")[0] == [("cat", "Katze"), ("house", "Häuser")]


def test_a_translated_lexicon_reads_back_with_its_columns_and_terms(aligned, tmp_path, cli):
    (tmp_path / "own.csv").write_text("word,confidence,joy\ns100,2,0\ns101,0,-1.5\n=),1,1\nunknown,1,1\n")
    shown = cli("translate", aligned, "--lexicon", tmp_path / "own.csv", "--out", tmp_path / "t.csv").out
    assert re.search(r"t101 +s101 +[\d.]+ +joy -1.5", shown)
    header, *rows = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert header == ["word", "confidence", "joy", "source", "confidence", "terms"]
    assert {row[0]: row[3] for row in rows} == {"t100": "s100", "t101": "s101", "'=)": "'=)"}
    read = library.load_lexicon(str(tmp_path / "t.csv"))
    assert (read.columns, read.shareable) == (("confidence", "joy"), True)
    assert dict(zip(read.words, read.values.tolist(), strict=True)) == {"t100": [2, 0], "t101": [0, -1.5], "=)": [1, 1]}
    (tmp_path / "moved.csv").write_text("Terms;note;Source;joy;word;confidence\nMIT;fine;s1;2;t1;0,5\n")
    assert library.load_lexicon(str(tmp_path / "moved.csv")).columns == ("joy",)
    assert cli("translate", aligned, "--lexicon=afinn", "--out", tmp_path / "t.csv").refused("nothing is overwritten")
    assert cli("translate", aligned, "--lexicon=afinn", "--out", tmp_path / "u.csv").refused("No word of afinn")

    cli("resources", "add", "semeval15", tmp_path / "own.csv")
    cli("translate", aligned, "--lexicon=semeval15", "--out", tmp_path / "u.csv")
    assert "research only" in (tmp_path / "u.csv").read_text()
    assert not library.load_lexicon(str(tmp_path / "u.csv")).shareable


def test_neighbours_that_disagree_lower_the_confidence(shipped):
    def confidence(wonderful):
        values = np.array([[2], [2], [wonderful], [wonderful]], np.float32)
        lexicon = Lexicon("mine", ("v",), ("fantastic", "great", "wonderful", "awesome"), values)
        translated = translate_lexicon(shipped, lexicon, ["en", "de"])
        return translated.confidences[translated.words.index("tolle")]

    assert confidence(2) > confidence(0) > confidence(-2)


@pytest.mark.parametrize("languages", [["en", "de"], ["en", None], [None, "de"]])
def test_one_sides_list_keeps_function_words_and_negators_out(shipped, languages):
    lexicon = all_positive("yes", "like", "never", "without", "because", "love")
    words = translate_lexicon(shipped, lexicon, languages).above(0.4).words
    assert "liebe" in words and not {"nein", "wie", "nie", "ohne", "weil"} & set(words)


def test_a_lexicon_of_function_words_gives_no_entry(shipped):
    assert translate_lexicon(shipped, all_positive("because"), ["en", "de"]).words == []


def test_a_common_word_must_be_among_its_sources_translations(shipped, monkeypatch):
    assert {"gut", "guten"} <= set(translate_lexicon(shipped, all_positive("good"), ["en", "de"]).words)
    monkeypatch.setattr(translation, "_WAYS_BACK", 1)
    words = translate_lexicon(shipped, all_positive("good"), ["en", "de"]).words
    common = [word for word in words if shipped.target.rows[word] < 2000]
    assert common == shipped.translate(["good"], 1)[0] and len(words) > 1


def test_the_shipped_alignment_is_small_and_translates_vader_as_the_manual_says(shipped, cli, tmp_path):
    assert size_on_disk(ROOT / "checkpoints" / "align-en-de") < 10_000_000
    assert shipped.translate(["water", "Fear"], 1) == [["wasser"], ["angst"]]
    result = cli("translate", "align-en-de", "--lexicon=vader", "--out", tmp_path / "de.csv", "--json").json
    read = library.load_lexicon(str(tmp_path / "de.csv"))
    valences = dict(zip(read.words, read.values[:, 0], strict=True))
    assert all(valences[word] > 0 for word in ("gut", "toll", "nett", "wunderbar"))
    assert all(valences[word] < 0 for word in ("leider", "schrecklich", "krieg"))
    assert not {"die", "war", "er", "ihn", "nein", "wie", "mir", "gar", "keine", "dessen"} & valences.keys()
    assert not {"wollen", "musste", "sodass", "geil"} & valences.keys()
    ranks = [shipped.target.rows[each["word"]] for each in result["commonest"]]
    assert len(ranks) == 30 and ranks == sorted(ranks) and result["commonest"][0]["values"] == {"valence": 2.2}
    manual = (ROOT / "docs" / "languages.md").read_text(encoding="utf-8")
    stated = re.search(r"from 0.4\*\* \| ([\d,]+)", manual)[1].replace(",", "")
    assert result["entries"] == pytest.approx(int(stated), abs=5)  # a few lie on the limit, and processors round apart


def test_an_alignment_is_exported_imported_and_checked(aligned, cli, tmp_path):
    assert cli("models", "export", aligned, tmp_path / "mine.zip").status == 0
    assert cli("models", "import", tmp_path / "mine.zip").status == 0
    assert condattn.load("mine").translate("s99", 1) == [["t99"]]
    assert "not scored" in str(show("library").dataframe[0].value.to_dict())
    (aligned / "words.json").write_text("{}")
    assert cli("translate", aligned, "s99").refused("words.json")


def test_an_alignment_of_format_1_still_opens(home):
    shutil.copytree(ROOT / "tests" / "fixtures" / "alignment-format-1", home / "checkpoints" / "old")
    assert condattn.load("old").translate(["s50"], 1) == [["t50"]]
    assert not show("translate", alignment="old").error


def test_the_page_keeps_a_review_and_adds_the_lexicon_with_its_terms():
    page = show("translate", translate_tab="Translate a lexicon", **{"translated lexicon": "afinn"})
    (edits,) = (value for key, value in page.session_state.items() if key.startswith("edits "))
    edits |= {"krieg": {"keep": False}, "angst": {"0": -4.5}}
    page.session_state["translate_tab"] = "Translate a lexicon"
    next(button for button in page.button if button.label == "Add to the library").click().run()
    added = library.load_lexicon("afinn-de")
    valences = dict(zip(added.words, added.values[:, 0], strict=True))
    assert (added.columns, valences["angst"], "krieg" in valences) == (("valence",), -4.5, False)
    assert "ODbL" in library.resources("lexicon")[-1].terms


@pytest.mark.slow
def test_the_page_aligns_as_a_job(tmp_path):
    source, target = two_languages(tmp_path, shared=350)
    for name, path in (("one", source), ("other", target)):
        library.add(name, DataFile(path), LexiconFormat())
    state = {"translate_tab": "Align your own", "source vectors": "one", "target vectors": "other"}
    page = show("translate", **state)
    page.session_state["translate_tab"] = "Align your own"
    next(button for button in page.button if button.label == "Align").click().run()
    (job,) = all_jobs()
    wait_for(lambda: job.state() != "running")
    assert job.progress()[0].objectives and "It converged" in show("translate", **state).success[0].value
