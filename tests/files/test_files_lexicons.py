import os
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import ROOT
from openpyxl import Workbook

from condattn.core.errors import UserError
from condattn.core.paths import package_file
from condattn.files.lexicon_file import read_lexicon
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.licences import has_restricted_columns
from condattn.resources import added, library
from condattn.studies.folder import StudyFolder
from condattn.text.entries import match_to_tokens
from condattn.text.features import Features, export_warning, write_lexicons
from condattn.text.tokenizer import Tokenizer


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "mine.txt").write_bytes(text.encode())
        return read_lexicon(tmp_path / "mine.txt", LexiconFormat(**options))

    return read


def entries(lexicon):
    return dict(zip(lexicon.words, lexicon.values.tolist(), strict=True))


def real(pattern):
    folder = os.environ.get("CONDATTN_DATA")
    files = list(Path(folder).glob(pattern)) if folder else []
    return files[0] if files else pytest.skip(f"CONDATTN_DATA holds no {pattern}")


@pytest.mark.parametrize("top", ["", "word\n", ";;;;\n; A list, by me\n;\n\n", "# my list\n", "My own word list\n\n"])
def test_a_word_list(read, top):
    lexicon = read(top + "#happy\n;-)\nnull\nwell done\nword\n")
    assert lexicon.name == "mine"
    assert entries(lexicon) == {word: [1] for word in ("#happy", ";-)", "null", "well done", "word")}


@pytest.mark.parametrize(
    "text",
    [
        "good\t1.5\nnot good\t-2\nnan\t0.25\n",
        "1.5\tgood\n-2\tnot good\n0.25\tnan\n",
        "good 1.5\nnot good -2\nnan 0.25\n",
        "good 1,5\nnot good -2\nnan 0,25\n",
        "Begriff;Wert\ngood;1,5\nnot good;−2\nnan;0,25\n",
        "My scores\n\n,word,score,checked\n0,good,1.5,ok\n1,not good,(2),ok\n2,nan,.25,ok\n,Total,-0.25,\n",
    ],
)
def test_words_with_scores(read, text):
    assert entries(read(text)) == {"good": [1.5], "not good": [-2], "nan": [0.25]}


@pytest.mark.parametrize(
    "text",
    [
        "gift,joy\nghost,fear\nride,Joy\nride,fear\n",
        "category,word\njoy,gift\nfear,ghost\njoy;fear,ride\n",
        "word,joy,fear\ngift,1,0\nghost,,1\nride,1,1\n",
        "word,joy,fear\ngift,x,\nghost,,x\nride,x,x\n",
        "joy,fear\ngift,ghost\nride,ride\n",
        "term\temotion\tflag\ngift\tjoy\t1\ngift\tfear\t0\nghost\tfear\t1\nride\tjoy\t1\nride\tfear\t1\n",
        "A line of preamble, in prose.\n" * 28 + "gift\tjoy\t1\nghost\tfear\t1\nride\tjoy\t1\nride\tfear\t1\n",
        "%\n1\tjoy (Joy)\n02\tfear\n%\ngift\t1\nghost\t(1 2)1/2\nride\t01\t2\n",
    ],
)
def test_words_with_categories(read, text):
    lexicon = read(text)
    assert lexicon.columns == ("joy", "fear")
    assert entries(lexicon) == {"gift": [1, 0], "ghost": [0, 1], "ride": [1, 1]}


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in [("Title",), ("Word", "Score"), ("good", 1.5), ("bad", -2)]:
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    assert entries(read_lexicon(tmp_path / "mine.xlsx")) == {"good": [1.5], "bad": [-2]}


def test_stems_are_wildcards_and_emoticons_are_not(read):
    assert read("%\n1 joy\n%\nhapp* 1\n").wildcards
    assert read("happ*\nglad\n").wildcards
    assert not read(":*\nglad\n").wildcards


def test_what_was_merged_or_skipped_is_noted(read):
    lexicon = read("good;1\ngood;1,5\nbad;n/a\nsad;\nfine;1\n")
    assert entries(lexicon) == {"good": [1.25], "fine": [1]}
    for phrase in ("decimal commas", "no number: 3", "no score: 4", "1 duplicated word"):
        assert phrase in " ".join(lexicon.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("good,NaN\nbad,1\n", "Line 1 .* finite"),
        ("good,1\nbad,1e99\n", "Line 2 .* finite"),
        ("good\t1,234\nbad\t2\n", "decimals or thousands"),
        ("good,0,5\nbad,-1,5\n", "decimal comma"),
        ("word,score\ngood,0,5\nbad,-1\n", "more cells"),
        ("good,1\nbad,about 2\nfine,1\n", "plain number"),
        ("%\n1\tjoy\n%\ngift\t7\n", "category '7'"),
        ("; only a comment\n", "no entries"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_the_files_of_afinn_and_vader():
    afinn = entries(read_lexicon(package_file("afinn", "data/AFINN-111.txt")))
    vader = entries(read_lexicon(package_file("vaderSentiment", "vader_lexicon.txt")))
    assert (len(afinn), afinn["abandon"]) == (2477, [-2])
    assert (len(vader), vader["$:"]) == (7506, [-1.5])


def test_emolex():
    lexicon = read_lexicon(real("emolex/NRC*.txt"))
    assert lexicon.values.shape == (14182, 10)
    assert {"null", "true"} <= set(lexicon.words)


def test_semeval15():
    lexicon = read_lexicon(real("semeval15/SemEval*.txt"))
    assert lexicon.values.shape == (1515, 1)
    assert sum(word.startswith("#") for word in lexicon.words) == 323
    assert sum(" " in word for word in lexicon.words) == 254


def test_a_list_in_another_encoding_is_told_a_remedy_that_reaches_it(tmp_path, cli):
    path, remedy = tmp_path / "words.txt", "--lexicon-encoding"
    path.write_bytes("хорошо\nплохо\n".encode("cp1251"))
    with pytest.raises(UserError, match="`lexicon_encoding`"):
        read_lexicon(path)
    for flag in (remedy, "--encoding"):
        cli("resources", "add", flag.strip("-"), path, flag, "cp1251")
        assert library.load_lexicon(flag.strip("-")).words == ("хорошо", "плохо")
    path.write_bytes("świetny\nzły\n".encode("cp1250"))
    assert remedy in " ".join(read_lexicon(path).notes)


@pytest.mark.parametrize(
    "heads", [("positive", "negative"), ("Positive words", "Negative words"), ("joy", "anger", "uncertainty")]
)
def test_a_list_a_column(read, heads):
    rows = [("kind", "rude", "maybe"), ("yes", "no", "perhaps"), ("warm", "", "")]
    lexicon = read("".join(",".join(row[: len(heads)]) + "\n" for row in [heads, *rows]))
    assert lexicon.columns == heads
    assert [entries(lexicon)[word][:2] for word in ("yes", "no", "warm")] == [[1, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("layout", "columns", "words"),
    [
        ("lists", ("price", "taste"), {"cheap", "sweet", "dear", "sour"}),
        ("categories", ("taste", "sweet", "sour"), {"price", "cheap", "dear"}),
        ("lists-across", ("price", "cheap", "dear"), {"taste", "sweet", "sour"}),
        ("words", ("listed",), {"price", "taste", "cheap", "sweet", "dear", "sour"}),
    ],
)
def test_an_unclear_layout_is_asked_about(read, layout, columns, words):
    text = "price,taste\ncheap,sweet\ndear,sour\n"
    with pytest.raises(UserError, match=f"`lexicon_layout` to .*{layout}"):
        read(text)
    assert (read(text, layout=layout).columns, set(read(text, layout=layout).words)) == (columns, words)


def test_remarks_and_counts_are_no_features(read):
    rows = "gift,joy,seen\nride,joy,seen\nghost,fear,seen\n"
    assert read("word,category,Remarks\n" + rows).columns == ("joy", "fear")
    with pytest.raises(UserError, match=r"'Status' .* further categories, or remarks"):
        read("word,category,Status\n" + rows)
    assert read("word,category,Status\n" + rows, columns=["category"]).columns == ("joy", "fear")
    scored = "word,score,frequency\ngood,1,700\nbad,-1,650\nfine,1,20\n"
    assert read(scored).columns == ("score",)
    assert read(scored, columns=["frequency"]).columns == ("frequency",)


def test_a_first_entry_that_is_a_familiar_name_stays(read):
    assert read("gold\nsilver\n").words == ("gold", "silver")


def test_spellings_with_opposite_signs_do_not_cancel(read):
    lexicon = read("word,score\nSorgen,-3\nsorgen,1\nGood,2\ngood,3\n")
    assert entries(lexicon) == {"sorgen": [1], "Good": [2], "good": [3]}
    assert "Left out 'Sorgen'" in " ".join(lexicon.notes)


@pytest.mark.parametrize("odd", ["bull****", "covid19*", ":*"])
def test_one_odd_star_leaves_the_wildcards_on(read, odd):
    lexicon, _ = match_to_tokens(read(f"happ*\n{odd}\n"), Tokenizer())
    assert lexicon.row("happiest", Tokenizer()) and not lexicon.row("bulletin", Tokenizer())
    assert not read("happ*\nglad\n", wildcards=False).wildcards


def test_words_with_their_inflections(read):
    lexicon = read("Glück|NN\t0.5\tGlücks,Glückes\nmies|ADJX\t-0.25\nübel|ADJX\t-1\tüble\n")
    assert entries(lexicon) == {
        "Glück": [0.5],
        "Glücks": [0.5],
        "Glückes": [0.5],
        "mies": [-0.25],
        "übel": [-1],
        "üble": [-1],
    }


def test_a_master_dictionary_gives_its_categories_alone(read):
    lexicon = read(
        "Word,Word Count,Doc Count,Negative,Litigious,Modal,Syllables\n"
        "THE,900,90,0,0,0,1\nLOSS,80,8,2009,0,0,1\nCRITICAL,70,7,-2020,0,0,3\nMIGHT,60,6,0,0,3,1\nSUE,5,5,2011,2009,0,1\n"
    )
    assert lexicon.columns == ("Negative", "Litigious", "Weak modal")
    assert entries(lexicon) == {"LOSS": [1, 0, 0], "SUE": [1, 1, 0], "MIGHT": [0, 0, 1]}


def test_the_files_of_loughran_mcdonald_and_sentiws():
    master = read_lexicon(real("loughran_mcdonald/LM.csv"))
    assert master.values.sum(axis=0).tolist()[:2] == [2355, 354] and "THE" not in master.words
    assert entries(read_lexicon(real("sentiws/*Negative.txt")))["Abbrüche"] == pytest.approx([-0.0048])


DICX = "DicTerm,number,mine\nhapp*,,X\nseven,X,\nsad,,X\n"
EMOLEX = "".join(
    f"gift\t{name}\t1\n"
    for name in "anger anticipation disgust fear joy negative positive sadness surprise trust".split()  # noqa: SIM905
)


def test_a_dicx(read):
    assert (read(DICX).columns, read(DICX).wildcards, entries(read(DICX))["seven"]) == (
        ("number", "mine"),
        True,
        [1, 0],
    )


@pytest.mark.parametrize(
    ("text", "shareable"), [(DICX, False), (EMOLEX, False), ("%\n1 joy\n%\ngift 1\n", False), ("good\n", True)]
)
def test_restricted_lexicons_are_known_by_content(tmp_path, cli, text, shareable):
    (path := tmp_path / "harmless.txt").write_text(text)
    assert cli("resources", "add", "harmless", path).status == 0
    assert [library.load_lexicon(name).shareable for name in (str(path), "harmless")] == [shareable] * 2


def test_empath_is_not_emolex(tmp_path, save):
    empath = library.load_lexicon("empath")
    assert empath.shareable and has_restricted_columns([*empath.columns, "positive", "negative"], 10)

    # As the first release stored a translation: in its file, as a resource, in a model and in a study.
    terms, ones = "empath (Fast et al. 2016): MIT", [1] * len(empath.columns)
    rows = [[word, *ones, word, 0.9, f"{terms}; not to be passed on"] for word in ("good", "dull")]
    path = save([["word", *empath.columns, "source", "confidence", "terms"], *rows], "translated.csv")
    marked = replace(read_lexicon(path), shareable=False, terms=rows[0][-1])
    with added.adding("kept", "lexicon", [path], False, marked.terms) as folder:
        added.store_lexicon(folder, marked)
    added.store_lexicon(tmp_path / "lexicons" / "0", marked)
    stored = StudyFolder(ROOT / "tests/fixtures/study-format-1").read("study")
    (study := StudyFolder(tmp_path)).write("study", stored | {"lexicons": [["translated", False]]})
    for lexicon in (read_lexicon(path), library.load_lexicon("kept"), *study.lexicons):
        assert (lexicon.shareable, lexicon.terms) == (True, terms)
    assert library.resources("lexicon")[-1].terms == terms
    write_lexicons(tmp_path, Features.of([marked], Tokenizer()).lexicons)
    assert export_warning(tmp_path) is None


def test_semeval15_is_known_under_any_name(tmp_path):
    (tmp_path / "harmless.txt").write_bytes(real("semeval15/SemEval*.txt").read_bytes())
    assert not library.load_lexicon(str(tmp_path / "harmless.txt")).shareable


TREES = {
    "yml": "# moods\nup:\n  - glad\n  - no\ndown:\n  low:\n    - sad*\n    - fed up\n",
    "yaml": "up: [glad, no]\ndown: {low: ['sad*', fed up]}\n",
    "cat": "up\r\n\tglad (1)\r\n\tno (1)\r\ndown\r\n\tlow\r\n\t\tsad* (1)\r\n\t\tfed_up (1)\r\n",
}


@pytest.mark.parametrize(("form", "suffix"), [*((form, form) for form in TREES), ("yml", "txt"), ("cat", "txt")])
def test_categories_that_nest(tmp_path, form, suffix):
    (path := tmp_path / f"moods.{suffix}").write_bytes(TREES[form].encode())
    lexicon = read_lexicon(path)
    assert (lexicon.columns, lexicon.wildcards, lexicon.shareable) == (("up", "down.low"), True, True)
    assert entries(lexicon) == {"glad": [1, 0], "no": [1, 0], "sad*": [0, 1], "fed up": [0, 1]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("up:\n  - glad\n  - *ly\n", "Line 3 of moods.yml is not valid YAML"),
        ("glad: up\nsad: down\n", "may be a word or a category"),
        ("up: &a [glad, *a]\n", "alias"),
    ],
)
def test_unclear_yaml_is_refused(tmp_path, text, message):
    (tmp_path / "moods.yml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_lexicon(tmp_path / "moods.yml")


@pytest.mark.parametrize("top", ["word,category\n", "Wort,category\n", ""])
@pytest.mark.parametrize("score", ["", ",0.5"])
def test_categories_are_not_taken_for_lost_words(read, top, score):
    top = top.replace("\n", ",score\n") if score else top
    with pytest.raises(UserError, match="look like categories"):
        read(top + f",joy{score}\n,fear{score}\n" * 3)


@pytest.mark.parametrize("top", ["", "term\tscore\tnumPos\tnumNeg\n"])
def test_counts_after_a_score_are_left_out(read, top):
    lexicon = read(top + "#sunny\t2.5\t310\t4\nrain\t-1.25\t12\t96\nso so\t0\t7\t7\n")
    assert entries(lexicon) == {"#sunny": [2.5], "rain": [-1.25], "so so": [0]}
    assert "Left out" in " ".join(lexicon.notes)


@pytest.mark.parametrize("text", ["word,score\nsunny,2\nrain,-1", "sunny\t2\nrain\t-1"])
def test_a_code_fence_is_no_entry(read, text):
    assert entries(read(f"```text\n{text}\n```\n")) == {"sunny": [2], "rain": [-1]}


def test_several_scores_without_a_header_all_stay(read):
    assert entries(read("sunny\t2.5\t3\nrain\t-1.25\t1\n")) == {"sunny": [2.5, 3], "rain": [-1.25, 1]}


@pytest.mark.parametrize(
    "names", [("English Word", "German Word"), ("English (en)", "German (de)"), ("word", "German-de")]
)
def test_a_translated_lexicon_is_read_by_its_translations(read, names):
    text = "{}\tjoy\tfear\t{}\ngift\t1\t0\tGeschenk\nghost\t0\t1\tGeist\neerie\t0\t1\tNO TRANSLATION\n".format(*names)
    assert entries(read(text)) == {"Geschenk": [1, 0], "Geist": [0, 1]}
    assert entries(read(text, word_column=names[0])) == {"gift": [1, 0], "ghost": [0, 1], "eerie": [0, 1]}


def test_one_of_several_languages_has_to_be_chosen(read):
    text = "English Word,joy,fear,French,German\ngift,1,0,cadeau,Geschenk\nghost,0,1,fantôme,Geist\n"
    with pytest.raises(UserError, match=r"several languages.*'French', 'German'"):
        read(text)
    assert entries(read(text, word_column="French")) == {"cadeau": [1, 0], "fantôme": [0, 1]}
