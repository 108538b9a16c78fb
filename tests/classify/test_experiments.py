import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, replace

import psutil
import pytest
from conftest import ROOT, flags_for, wait_for
from scipy import stats

import condattn
from condattn.classify.config import Config
from condattn.classify.experiments import runner
from condattn.classify.experiments.folder import Experiment
from condattn.classify.experiments.plan import Plan
from condattn.classify.experiments.vectors_and_rows import shipped_gains
from condattn.classify.presets import PAPER, PRESETS
from condattn.classify.record import read_record
from condattn.classify.shuffling import shuffled
from condattn.cli import main
from condattn.core.migrations import EARLIER_SETTINGS
from condattn.text.features import Features
from condattn.text.matching import TokenLexicon

RUNS = ["--variant=baseline", "--variant=gate", "--seeds=3", "--epochs=12"]
FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"


def outcomes(folder):
    """Whatever in the records does not depend on the clock."""
    records = {path.stem: json.loads(path.read_text()) for path in (folder / "runs").glob("[!.]*.json")}
    return {name: (r["test"], [epoch["validation_loss"] for epoch in r["curves"]]) for name, r in records.items()}


def start(files, folder, *flags):
    command = [sys.executable, "-m", "condattn", "experiment", *flags_for(files), *RUNS, f"--out={folder}", *flags]
    return psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)


@pytest.fixture
def experiment(files, cli, tmp_path):
    return lambda *flags, out="e": cli("experiment", *flags_for(files), "--jobs=1", *flags, "--out", tmp_path / out)


@pytest.fixture(scope="module")
def finished(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit, match="0"):
        patch.setenv("CONDATTN_HOME", str(folder))
        main(["experiment", *flags_for(files), *RUNS, "--jobs=1", f"--out={folder / 'unbroken'}"])
    return folder / "unbroken"


@pytest.fixture
def unbroken(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "unbroken")
    return outcomes(tmp_path / "unbroken")


def test_what_an_experiment_leaves(unbroken, cli, tmp_path):
    folder = tmp_path / "unbroken"
    assert len(unbroken) == len({json.dumps(each) for each in unbroken.values()}) == 6
    assert [len(list((folder / kind).iterdir())) for kind in ("predictions", "checkpoints")] == [6, 4]
    baseline, gate = cli("results", folder, "--json").json
    scores = [100 * unbroken[f"reviews-gate-seed{seed}"][0]["macro_f1"] for seed in range(3)]
    mean = sum(scores) / 3
    assert (gate["mean"], gate["sd"]) == pytest.approx((mean, (sum((s - mean) ** 2 for s in scores) / 2) ** 0.5))
    names = {"experiment": "unbroken", "dataset": "reviews", "encoder": "lstm", "arm": "main", "metric": "macro_f1"}
    assert gate.items() >= (names | {"variant": "gate", "n": 3, "verdict": "too few runs"}).items()
    assert baseline["p_adjusted"] is None
    assert "TF-IDF" in cli("results", folder).out
    assert cli("results", tmp_path / "home").refused("holds no experiment")


@pytest.mark.slow
def test_killed_with_two_workers_and_resumed_with_one(files, unbroken, experiment, tmp_path):
    process = start(files, tmp_path / "e", "--jobs=2")
    wait_for(lambda: outcomes(tmp_path / "e"))
    workers = process.children()
    process.kill()
    wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))
    (tmp_path / "e/runs/reviews-gate-seed1.json").unlink(missing_ok=True)  # as if killed between its files
    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "e/runs").glob("[!.]*")}
    assert f"{6 - len(kept)} runs to do" in experiment(*RUNS).err
    assert outcomes(tmp_path / "e") == unbroken
    assert all(path.stat().st_mtime_ns == modified for path, modified in kept.items())


@pytest.mark.slow
def test_two_processes_on_one_folder(files, unbroken, tmp_path):
    processes = [start(files, tmp_path / "e", f"--jobs={jobs}") for jobs in (1, 2)]
    assert [process.wait(180) for process in processes] == [0, 0]
    assert outcomes(tmp_path / "e") == unbroken


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker_in_mid_run(files, unbroken, tmp_path):
    distributed = pytest.importorskip("distributed", reason="Dask is not installed")
    locks, runs = tmp_path / "e/locks", tmp_path / "e/runs"

    def caught_in_a_run():
        for worker in workers:
            worker.suspend()
            held = [file.path.rpartition("/")[2] for file in worker.open_files() if str(locks) in file.path]
            if held and not (runs / f"{held[0]}.json").exists():
                return worker
            worker.resume()

    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [psutil.Popen([*command, *options], cwd=ROOT) for _ in range(2)]
        try:
            process = start(files, tmp_path / "e", f"--scheduler={cluster.scheduler_address}")
            wait_for(caught_in_a_run).kill()
            assert process.wait(180) == 0
        finally:
            for worker in workers:
                if worker.poll() is None:
                    worker.kill()
    assert outcomes(tmp_path / "e") == unbroken


def test_more_seeds_and_variants_add_runs_and_other_settings_are_refused(experiment, tmp_path):
    assert "1 run to do" in experiment("--variant=baseline", "--seeds=1").err
    assert "3 runs to do" in experiment("--variant=baseline", "--variant=gate", "--seeds=2", "--precision=bf16").err
    assert experiment("--epochs=4").refused("epochs was 3 and is now 4")
    assert experiment("--lexicon=afinn").refused("lexicons was")
    assert len(outcomes(tmp_path / "e")) == 4


@pytest.fixture
def released(home, tmp_path):
    """An experiment that the first release began."""
    shutil.copytree(FORMAT_1 / "added", home / "added")
    return shutil.copytree(FORMAT_1 / "experiment", tmp_path / "old")


def test_an_experiment_that_was_trained_otherwise_opens_and_takes_no_new_runs(released, cli):
    before = outcomes(released)
    flags = ["--dataset=reviews", "--variant=gate+emb.conc.", "--precision=fp32", "--out", released]
    assert cli("experiment", *flags, "--seeds=1", "--word-dropout=0.1").refused("word_dropout was 0.0 and is now 0.1")
    assert cli("experiment", *flags, "--seeds=1", "--encoder=conv").refused("encoder was lstm and is now conv")
    assert len(cli("experiment", *flags, "--seeds=1", "--lexicon=words", "--hidden-size=8", "--json").json) == 3
    assert cli("experiment", *flags, "--seeds=2").refused("earlier condattn", "another --out")
    assert outcomes(released) == before


def test_every_setting_that_old_records_lack_has_its_earlier_value():
    path = FORMAT_1 / "checkpoint" / "run.json"
    config = asdict(read_record(path).config)
    assert {name: config[name] for name in config.keys() - json.loads(path.read_text())["config"]} == EARLIER_SETTINGS


def test_resuming_takes_what_is_unsaid_from_the_folder(experiment, files, cli, tmp_path):
    assert experiment("--variant=gate", "--seeds=1", "--encoder=conv", "--noise=0.2").status == 0
    again = ["experiment", "--data", files["data"], "--variant=gate", "--seeds=2", "--jobs=1", "--out", tmp_path / "e"]
    assert cli(*again, f"--noise={Config.noise}").refused("noise was 0.2")
    assert cli(*again).status == 0
    first, second = (asdict(read_record(path).config) for path in sorted((tmp_path / "e/runs").iterdir()))
    assert second == first | {"seed": 1}


def test_one_failed_run_does_not_stop_the_rest(experiment, monkeypatch, tmp_path):
    real = runner.run
    monkeypatch.setattr(runner, "run", lambda config, *rest: real(config, *rest) if config.seed else 1 / 0)
    result = experiment("--variant=gate", "--seeds=3")
    assert (result.status, "1 of 3 runs failed" in result.err) == (1, True)
    assert sorted(outcomes(tmp_path / "e")) == ["reviews-gate-seed1", "reviews-gate-seed2"]


def test_a_damaged_record_is_named_and_the_rest_are_shown(unbroken, cli, tmp_path):
    (tmp_path / "unbroken/runs/reviews-gate-seed0.json").write_text("{")
    result = cli("results", tmp_path / "unbroken", "--json")
    assert ([cell["n"] for cell in result.json], "reviews-gate-seed0.json" in result.err) == ([3, 2], True)


def test_runs_go_seed_by_seed():
    runs = Plan((Config("a"), Config("b")), seeds=2).runs([])
    assert [config.seed for _, config in runs] == [0] * 12 + [1] * 12


def test_shuffling_gives_rows_to_other_words_of_like_frequency():
    counts = {f"common{n}": 100 for n in range(60)} | {f"rare{n}": 1 for n in range(200)}
    rows = {word: {"id": n + 1} for n, word in enumerate(counts) if n % 4 == 0}
    features, owner = Features((TokenLexicon("mine", {"id": 1}, rows, {}),)), {r["id"]: w for w, r in rows.items()}
    first, again, second = (shuffled(features, counts, seed).lexicons[0].rows for seed in (0, 0, 1))
    assert first == again != second
    assert Counter(row["id"] for row in first.values()) == Counter(list(owner))
    assert all(owner[row["id"]] != word and counts[owner[row["id"]]] == counts[word] for word, row in first.items())


@pytest.fixture
def made_up_task(tmp_path):
    """Each text has one word that decides it, occurs nowhere else and has no vector."""
    draw = random.Random(0)
    words = ["".join(draw.choice("bdfgklmnprst") + draw.choice("aeiou") for _ in range(4)) for _ in range(400)]
    texts = (f"{draw.choice(['the', 'a'])} {word} {draw.choice(['film', 'plot'])}" for word in words)
    (tmp_path / "task.csv").write_text("text,label\n" + "".join(f"{t},{'ny'[n % 2]}\n" for n, t in enumerate(texts)))
    (tmp_path / "knows.txt").write_text("\n".join(words[::2]))
    (tmp_path / "irrelevant.txt").write_text("\n".join(draw.sample(words, 200)))
    return tmp_path


@pytest.mark.parametrize(
    ("variant", "lexicon", "answer"),
    [("gate+emb.conc.", "knows", "helps"), ("guided", "irrelevant", "no clear difference")],
)
@pytest.mark.slow
def test_the_verdict(made_up_task, files, cli, lexicon, answer, variant):
    flags = flags_for(files | {"data": made_up_task / "task.csv", "lexicons": [made_up_task / f"{lexicon}.txt"]})
    flags += ["--variant=guided"] * (variant == "guided")
    cells = cli(
        "experiment", *flags, "--control", "--seeds=5", "--epochs=6", "--jobs=1", "--json", "--out", made_up_task / "e"
    ).json
    arms = [("baseline", "main", 5), (variant, "main", 5), (variant, "shuffled", 5)]
    assert [(cell["variant"], cell["arm"], cell["n"]) for cell in cells] == arms
    assert cells[0]["lexicon"].items() >= {"answer": answer, "variant": variant}.items()
    assert f"The lexicon on task: {answer}." in cli("results", made_up_task / "e").out


@pytest.mark.slow
def test_leaving_lexicons_out_shows_which_one_knows(made_up_task, files, cli):
    flags = flags_for(files | {"data": made_up_task / "task.csv", "lexicons": [made_up_task / "knows.txt"]})
    flags += [f"--lexicon={made_up_task / 'irrelevant.txt'}", "--ablate", "--epochs=6", "--jobs=1", "--json"]
    means = {
        cell["arm"]: cell["mean"] for cell in cli("experiment", *flags, "--seeds=1", "--out", made_up_task / "e").json
    }
    assert means["without irrelevant"] > 95 > 70 > means["without knows"]
    assert cli("experiment", *flags, "--control", "--seeds=4", "--out", made_up_task / "e").refused("at least 5")


def test_the_default_table_has_its_runs_and_verdicts_and_no_labels(cli):
    cells = [cell for cell in cli("results", "--json").json if cell["experiment"] == "defaults"]
    assert len(cells) == 6 * 8 and {cell["n"] for cell in cells} == {10}
    assert all(len(cell["lexicon"]["differences"]) == 2 for cell in cells)
    assert all(cell["weighs_rows"] for cell in cells if cell["variant"] != "baseline")
    assert all(cell["verdict"] != "worse" for cell in cells if cell["variant"] in ("gate+emb.conc.", "guided"))
    assert {path.name for path in (ROOT / "results/defaults").iterdir()} == {"experiment.json", "runs"}


def test_the_default_table_is_made_with_the_defaults():
    records, problems = Experiment(ROOT / "results/defaults").records()
    assert records and not problems
    same = {"lexicons": ("empath", "bing_liu", "afinn", "mpqa", "semeval15", "emolex"), "language": "en"}
    for record in records:
        own = {
            name: getattr(record.config, name) for name in ("dataset", "variant", "arm", "seed", "precision", "device")
        }
        assert record.config.settled(record.rows["train"]) == Config(**own, **same).settled(record.rows["train"])


def test_the_papers_table_is_made_with_the_preset():
    records, problems = Experiment(ROOT / "results/paper").records()
    runs = Counter((record.dataset, record.config.variant) for record in records)
    assert len(runs) == 6 * 6 and set(runs.values()) == {10} and not problems
    for record in records:
        assert record.config == replace(record.config, **PRESETS[PAPER])


def test_the_transformer_table_has_ten_runs_of_three_models_on_every_dataset():
    records, problems = Experiment(ROOT / "results/transformer").records()
    runs = Counter((record.dataset, record.config.variant, record.config.arm) for record in records)
    assert len(runs) == 6 * 3 and set(runs.values()) == {10} and not problems


def test_every_kind_of_vectors_is_crossed_with_every_number_of_rows():
    gains = shipped_gains()
    assert len({(gain.vectors, gain.dataset, gain.rows) for gain in gains}) == 4 * 7
    assert {gain.gap.runs for gain in gains} == {5}


def test_an_experiment_of_format_2_still_opens():
    experiment = Experiment(FORMAT_1.with_name("format-2") / "experiment")
    (record,), problems = experiment.records()
    (resumed,) = experiment.completed([replace(record.config, encoder="conv", lexicon_scale=2, epochs=99)], set())
    assert (problems, resumed.encoder, resumed.lexicon_scale) == ([], "bilstm", 15)
    assert resumed == record.config


def test_an_experiment_of_format_4_still_opens():
    experiment = Experiment(FORMAT_1.with_name("format-4") / "experiment")
    (record,), problems = experiment.records()
    (resumed,) = experiment.completed([Config("reviews", word_dropout=0.9)], set())
    assert (problems, resumed.revision, resumed.word_dropout, record.config.word_dropout) == ([], 2, None, 0.3)


def test_an_experiment_of_format_5_resumes_with_its_codebook():
    experiment = Experiment(FORMAT_1.with_name("format-5") / "experiment")
    (resumed,) = experiment.completed([Config("reviews")], set())
    assert (experiment.records()[1], resumed.codebook) == ([], "codebook.csv")


def test_verdicts_of_format_1_still_open(cli):
    found = cli("results", FORMAT_1.with_name("verdicts-format-1"), "--json").json[0]["lexicon"]
    assert (found["answer"], found["seeds"], found["variant"]) == ("helps", 5, "guided")
    records, _ = Experiment(FORMAT_1.with_name("verdicts-format-1")).records()
    guided = [record for record in records if record.config.variant == "guided"]
    real, shuffled = ([100 * each.score for each in guided if each.config.arm == arm] for arm in ("main", "shuffled"))
    welch = stats.ttest_ind(real, shuffled, equal_var=False).confidence_interval()
    gap = found["differences"]["the lexicon shuffled"]
    assert (gap["low"], gap["high"]) == pytest.approx(tuple(welch)) and not gap["weighs_rows"]


def test_an_experiment_of_format_3_still_opens_and_older_ones_stay_english():
    for name, language in (("format-2", "en"), ("format-3", None)):
        experiment = Experiment(FORMAT_1.with_name(name) / "experiment")
        (record,), _ = experiment.records()
        assert experiment.completed([replace(record.config, language="fr")], set())[0].language == language
    assert (record.config.language, record.config.match) == ("de", "stem")


def test_a_verdict_names_its_lexicon_and_date_and_is_in_every_download(experiment, cli, tmp_path):
    assert experiment("--control", "--seeds=5", "--epochs=1", "--learning-rate=1e-6").status == 0
    for format in ("table", "csv", "markdown", "latex"):
        text = cli("results", tmp_path / "e", f"--format={format}").out
        assert re.search(r"Lexicon.{1,2} words\. .* Trained on \d{4}-\d\d-\d\d", text)
        assert "limit on epochs" in text and "More test rows" not in text and "TF-IDF" in text


def test_a_verdict_needs_no_predictions_unless_the_records_are_an_earlier_releases(experiment, cli, tmp_path):
    def verdict():
        return cli("results", folder, "--json").json[0]["lexicon"]

    folder = tmp_path / "e"
    assert experiment("--control", "--seeds=5", "--epochs=1").status == 0
    (folder / "predictions").rename(tmp_path / "aside")
    from_records = verdict()
    assert [gap["weighs_rows"] for gap in from_records["differences"].values()] == [True, True]
    for path in (folder / "runs").iterdir():
        path.write_text(
            json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "jackknife"})
        )
    assert "Welch's test on the seeds alone" in cli("results", folder).out
    (tmp_path / "aside").rename(folder / "predictions")
    assert verdict() == from_records


@pytest.mark.slow
def test_a_live_experiment_is_told_from_a_killed_one(files, tmp_path):
    process, folder = start(files, tmp_path / "e", "--jobs=1", "--seeds=500"), Experiment(tmp_path / "e")
    wait_for(folder.is_running)
    process.kill()
    process.wait()
    assert not folder.is_running() and folder.unfinished().planned == 1000


@pytest.mark.parametrize(
    ("given", "remedy"), [({"variant": "gate"}, "variants='gate'"), ({"lexicon": "afinn"}, "lexicons")]
)
def test_a_repeatable_setting_in_the_singular_is_refused(given, remedy):
    with pytest.raises(ValueError, match=remedy):
        condattn.experiment("starter", **given)
