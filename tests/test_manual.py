"""The manual's commands work, its links lead somewhere, and its tables are what the records give."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from conftest import ROOT
from markdown_it import MarkdownIt

from benchmarks import alignment, codebook, few_rows, tables
from condattn.cli import parser

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These train, download, serve or go through a whole corpus. The tutorial's test runs some, and others run the rest.
ONLY_PARSED = re.compile(
    r"app|study|revise|(qa |caption )?train|experiment|examples|align|corpus|translate .*--lexicon|resources get"
    r"|(predict|compare) hotel-model"
)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def parts_of(text, kind):
    """Those of one of markdown-it's types of token, such as `fence` or `link_open`."""
    blocks = MarkdownIt().enable("table").parse(text)
    return [part for block in blocks for part in (block, *(block.children or ())) if part.type == kind]


def commands_in(text):
    """The arguments of each `condattn` command in a shell block, with the block's variables filled in."""
    commands = []
    for block in parts_of(text, "fence"):
        if block.info != "sh":
            continue
        script = block.content.replace("\\\n", " ")
        for name, value in re.findall(r'^(\w+)="(.*)"$', script, re.MULTILINE):
            script = re.sub(rf"\${name}\b", value, script)
        for line in re.findall(r"^condattn (.*)", script, re.MULTILINE):
            words = shlex.split(line, comments=True)
            commands.append(words[: words.index(">")] if ">" in words else words)
    return commands


def command_named(words):
    """The command or group that the first words name, and the words that are left."""
    command, words = parser(), list(words)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    return command, words


def flags_of(command):
    """With those of all commands below it, if it is a group."""
    own = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    return own.union({"--help"}, *map(flags_of, getattr(command, "commands", {}).values()))


def anchors_in(text):
    """As GitHub makes them from headings."""
    blocks = MarkdownIt().parse(text)
    headings = [blocks[at + 1] for at, block in enumerate(blocks) if block.type == "heading_open"]
    titles = ["".join(part.content for part in heading.children) for heading in headings]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    text = text_of(page)
    targets = [link.attrs["href"] for link in parts_of(text, "link_open")]
    targets += [image.attrs["src"] for image in parts_of(text, "image")]
    broken = []
    for target in targets:
        address = urlsplit(unquote(target))
        if address.scheme:
            continue
        file = page.parent / address.path if address.path else page
        if not file.exists() or (address.fragment and address.fragment not in anchors_in(text_of(file))):
            broken.append(target)
    return broken


COMMANDS = {shlex.join(words): words for page in PAGES for words in commands_in(text_of(page))}


def test_commands_are_found_as_a_shell_would_read_them():
    block = '```sh\nBOTH="--a --b"\nmake run\ncondattn train $BOTH \\\n  "x y" > out.csv  # why\n```'
    assert commands_in(block) == [["train", "--a", "--b", "x y"]]
    assert len(COMMANDS) > 30


@pytest.mark.parametrize("line", COMMANDS)
def test_every_command_is_accepted(line):
    command, arguments = command_named(COMMANDS[line])
    command.make_context(line, arguments)  # raises for an unknown flag, a missing one, or a value of the wrong type


@pytest.fixture
def readers_folder(files, tmp_path, monkeypatch):
    """Holds what the manual supposes that its reader has, or has made with the slower commands."""
    shutil.copy(files["data"], tmp_path / "reviews.csv")
    (tmp_path / "words.txt").write_text("good\nawful\n")
    (tmp_path / "texts.txt").write_text("A good film\nA dull plot\n")
    shutil.copytree(ROOT / "checkpoints/sst5-baseline", tmp_path / "my-model")
    shutil.copytree(ROOT / "tests/fixtures/format-1/experiment", tmp_path / "experiments/starter")
    shutil.copytree(ROOT / "condattn/caption/examples", tmp_path / "condattn/caption/examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("line", [line for line in COMMANDS if not ONLY_PARSED.match(line)])
def test_the_quick_commands_run(line, cli, readers_folder, no_downloads):
    result = cli(*COMMANDS[line])
    assert result.status == 0, result.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the tutorial is written for a POSIX shell")
def test_the_tutorial_runs_as_written_in_an_empty_folder(tmp_path, no_downloads):
    script = "".join(block.content for block in parts_of(text_of("docs/tutorial.md"), "fence") if block.info == "sh")
    folder = tmp_path / "empty"
    folder.mkdir()
    activated = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(["sh", "-ec", script], cwd=folder, env=activated, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    assert len(text_of(folder / "classified.csv").splitlines()) == 1 + 2_000
    assert "rude" in text_of(folder / "heatmap.svg")
    assert (folder / "to-label.xlsx").is_file()
    assert "Pine Lodge" in text_of(folder / "shares/report.html")
    assert "macro-F1" in result.stdout
    # The tutorial's lesson: counting the answers of a model that had no labels finds too many neutral reviews.
    share, plain_count = re.search(r"all +neutral +([\d.]+)% .*?% +([\d.]+)%", result.stdout).groups()
    assert float(plain_count) > 1.5 * float(share)


def test_the_readmes_python_runs(capsys):
    (example,) = (block.content for block in parts_of(text_of("README.md"), "fence") if block.info == "python")
    exec(example, {})
    assert "('lovely', 0." in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_flags_in_sentences_exist(page):
    """These are often parts of a command, so only their names are checked."""
    for span in parts_of(text_of(page), "code_inline"):
        words = span.content.split()
        if words[0] == "condattn":
            command, words = command_named(words[1:])
        elif words[0] in parser().commands or words[0].startswith("--"):
            command = parser()
        else:
            continue
        named = {word.partition("=")[0] for word in words if re.match(r"--\w", word)}
        assert not named - flags_of(command), span.content


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    assert not broken_links(page)


def test_a_broken_link_is_noticed(save):
    page = save(
        "# It's `here`\n[a](#its-here) [b](#gone) [c](a.md#its-here) ![d](d.png) [e](https://a.example)", "a.md"
    )
    assert broken_links(page) == ["#gone", "d.png"]


def test_the_tables_of_results_are_what_the_records_give():
    reports = tables.reports()
    assert reports
    for report in reports:
        assert report in text_of("docs/results.md")


def test_the_table_on_few_rows_is_what_the_benchmark_stored():
    assert len(few_rows.SCORES.read_text().splitlines()) == 1 + len(few_rows.CELLS) * few_rows.SEEDS
    assert few_rows.report() in text_of("docs/results.md")


def test_the_tables_on_codebooks_are_what_the_benchmark_stored():
    assert codebook.report() in text_of("docs/codebook.md")


def test_the_table_of_alignments_is_what_the_records_give():
    assert alignment.report().count("German") == 6
    assert alignment.report() in text_of("docs/languages.md")


@pytest.mark.parametrize(("command", "page"), [("qa", "questions"), ("caption", "captions")])
def test_the_scores_of_readers_and_captioners_are_what_the_records_give(command, page, cli):
    scores = cli(command, "results", "--markdown").out
    assert "| model |" in scores and scores in text_of(f"docs/{page}.md")
