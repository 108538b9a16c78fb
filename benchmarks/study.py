"""How quick a study is, how often its verdict is right, and whether its audit finds planted faults.

    python -m benchmarks.study speed | worth | verdicts | single-split | audit | groups

`worth` measures the made-up lexicon on fresh rows. `KNOWN` was set by it, on other seeds than the verdicts use.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.made_up import MadeUp, write_files
from condattn.classify.scores import jackknife_of
from condattn.core.progress import Watcher
from condattn.data.targets import Classes
from condattn.resources import library
from condattn.runs.verdict import Sample, judge, lexicon_verdict, on_a_split
from condattn.studies.audit import Audit
from condattn.studies.config import SHUFFLED, TF_IDF, WITH, WITHOUT, StudyConfig
from condattn.studies.evaluator import Evaluator
from condattn.studies.runner import begin
from condattn.studies.summary import verdict_of
from condattn.text.tokenizer import Tokenizer

ROWS, STUDIES = 800, 40
KNOWN = 0.73  # the share of the cues that makes the lexicon worth six points


def speed(folder: Path) -> None:
    for dataset, lexicons in (("phrasebank", ["loughran_mcdonald"]), ("psychexp", ["afinn", "vader", "empath"])):
        command = [sys.executable, "-m", "condattn", "study", f"--dataset={dataset}", "--max-rows=1000"]
        command += [*(f"--lexicon={name}" for name in lexicons), f"--out={folder / dataset}"]
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"CONDATTN_HOME": str(folder)})
        print(f"{dataset} with {', '.join(lexicons)}: {time.perf_counter() - started:.0f} s")


def evaluator_for(
    folder: Path, rows: Sequence[tuple[str, ...]], lexicon: dict[str, float], **settings: str
) -> Evaluator:
    data, words = write_files(folder, rows, lexicon)
    return Evaluator(
        begin(StudyConfig.of({"data": data, "lexicons": [words], **settings}), folder / "study", Watcher())
    )


def made_up(seed: int, relevant: bool, rows: int = ROWS) -> tuple[list[tuple[str, str]], dict[str, float]]:
    task = MadeUp(seed)
    return task.rows(rows), task.lexicon(KNOWN) if relevant else task.irrelevant_lexicon()


def worth(folder: Path) -> None:
    gains = []
    for seed in range(1000, 1020):
        evaluator = evaluator_for(folder / str(seed), *made_up(seed, relevant=True, rows=5000))
        training, test = np.split(np.arange(5000), [ROWS * 4 // 5])
        first = evaluator.first_stage(TF_IDF, training, test)
        without, with_it = (
            evaluator.rows.score(test, evaluator.second_stage(first, evaluator.counts(arm), training, test).labels)
            for arm in (WITHOUT, WITH)
        )
        gains.append(100 * (with_it - without))
    print(f"The lexicon is worth {np.mean(gains):.1f} points (sd {np.std(gains, ddof=1):.1f} over {len(gains)} tasks)")


def verdicts(folder: Path) -> None:
    """Only the judged model is run, since the other models have no say in the verdict."""
    for relevant in (False, True):
        answers = Counter[str]()
        for seed in range(STUDIES):
            evaluator = evaluator_for(folder / f"{relevant}{seed}", *made_up(seed, relevant))
            for task in evaluator.study.tasks():
                if task.model == TF_IDF:
                    evaluator.study.write(task, evaluator.run(task))
            answers.update(each.answer for each in [verdict_of(evaluator.study)] if each)
        print("Worth six points:" if relevant else "Irrelevant:", dict(answers), flush=True)


def single_split(folder: Path) -> None:
    """The same model, judged as `experiment --control` does: one 70/10/20 split."""
    answers = Counter[str]()
    for seed in range(STUDIES):
        evaluator = evaluator_for(folder / str(seed), *made_up(seed, relevant=True))
        rest, test = evaluator.rows.split(0, 0, 0)
        training = rest[evaluator.rows.inner_folds(rest, 8) > 0]
        first = evaluator.first_stage(TF_IDF, training, test)
        samples, truth = {}, evaluator.rows.labels[test]
        for arm in (WITH, WITHOUT, SHUFFLED):
            runs = [evaluator.second_stage(first, evaluator.counts(arm, n), training, test).labels for n in range(5)]
            jackknives = [jackknife_of(Classes.numbered(2), truth, run, "macro_f1") for run in runs]
            samples[arm] = Sample.of([evaluator.rows.score(test, run) for run in runs], jackknives)
        gaps = (judge(on_a_split(samples[WITH], samples[arm]))[0] for arm in (WITHOUT, SHUFFLED))
        answers[lexicon_verdict(*gaps)] += 1
    print("Worth six points:", dict(answers))


def audit(folder: Path) -> None:
    """Ten of a lexicon's commonest words are spoiled: every other one is flipped, and the rest are removed."""
    for seed in range(10):
        task = MadeUp(100 + seed)
        planted = [task.cues[rank] for rank in (0, 1, 3, 2, 4, 5, 7, 6, 8, 9)]
        _find_planted(folder, f"made-up {seed}", task.rows(1000), task.lexicon(1), planted)
    afinn = library.load_lexicon("afinn")
    for name, size in (("sst5", 2000), ("sent17", 1000), ("sent17", 3000)):
        dataset, lexicon = library.load_dataset(name), dict(zip(afinn.words, afinn.values[:, 0].tolist(), strict=True))
        order = np.random.default_rng(0).permutation(len(dataset.train))[:size]
        tokens = [[word for word in Tokenizer()(dataset.train.texts[row]).words if word.isalpha()] for row in order]
        used = Counter(word for words in tokens for word in set(words) if abs(lexicon.get(word, 0)) >= 3)
        labels = (dataset.labels[dataset.train.labels[row]] for row in order)
        rows = list(zip(map(" ".join, tokens), labels, strict=True))
        _find_planted(folder, f"{name} {size}", rows, lexicon, [word for word, _ in used.most_common(10)])


def groups(folder: Path) -> None:
    """Audits of grouped rows with no effect, in which every clear suggestion is false. No model is cross-validated."""
    for authors, size, loyalty in ((60, 10, 1.0), (20, 30, 0.8)):
        alarms = Counter[str]()
        for seed in range(STUDIES):
            task = MadeUp(200 + seed)
            rows, lexicon = task.grouped_rows(authors, size, loyalty), task.irrelevant_lexicon()
            for name, settings in (("with", {"group_column": "author"}), ("without", {})):
                found = Audit(evaluator_for(folder / f"{authors}-{seed}-{name}", rows, lexicon, **settings))
                alarms[name] += any(each.clear for each in found.misleading() + found.missing())
        print(
            f"{authors} authors of {size} rows, {loyalty:.0%} with their usual label: a clear word in {alarms['with']} "
            f"of {STUDIES} audits, and in {alarms['without']} without --group-column",
            flush=True,
        )


def _find_planted(
    folder: Path, name: str, rows: list[tuple[str, str]], lexicon: dict[str, float], planted: list[str]
) -> None:
    flipped, removed = planted[::2], planted[1::2]
    spoiled = {word: -value if word in flipped else value for word, value in lexicon.items() if word not in removed}
    found = Audit(evaluator_for(folder / name, rows, spoiled))
    wrong = sum(each.word in flipped for each in found.misleading()[:10])
    lacking = sum(each.word in removed for each in found.missing()[:10])
    print(f"{name}: {wrong} of 5 flipped entries and {lacking} of 5 removed words in the top ten")


if __name__ == "__main__":
    parts: dict[str, Callable[[Path], None]] = {
        "speed": speed,
        "worth": worth,
        "verdicts": verdicts,
        "single-split": single_split,
        "audit": audit,
        "groups": groups,
    }
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        os.environ["CONDATTN_HOME"] = scratch
        parts[sys.argv[1]](Path(scratch))
