"""How quick a study is, how often its verdict is right, and whether its audit finds planted faults.

    python -m benchmarks.study speed | worth | null | verdicts [STUDIES] [ROWS] | single-split | audit | groups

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
from condattn.classify.folds import cross_fit, make_folds
from condattn.classify.scores import jackknife_of, scores_of
from condattn.classify.text_model import labels_from
from condattn.core.progress import Watcher
from condattn.data.targets import Classes
from condattn.resources import library
from condattn.runs.verdict import Sample, judge, lexicon_verdict, on_a_split
from condattn.studies.audit import Audit
from condattn.studies.config import COUNTING, FOLDS, SHUFFLED, TF_IDF, WITH, WITHOUT, StudyConfig
from condattn.studies.evaluator import Evaluator
from condattn.studies.inputs import read_study_inputs
from condattn.studies.runner import begin
from condattn.studies.summary import results_of
from condattn.studies.verdict import FoldAnswers, choose_models, compare
from condattn.text.tokenizer import Tokenizer

ROWS = 800
STUDIES = 40
SIMULATIONS = 500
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
        begin(
            read_study_inputs(StudyConfig.of({"data": data, "lexicons": [words], **settings})),
            folder / "study",
            Watcher(),
        )
    )


def made_up(seed: int, relevant: bool, rows: int = ROWS) -> tuple[list[tuple[str, str]], dict[str, float]]:
    task = MadeUp(seed)
    return task.rows(rows), task.lexicon(KNOWN) if relevant else task.irrelevant_lexicon()


def worth(folder: Path) -> None:
    gains = []
    for seed in range(1000, 1020):
        evaluator = evaluator_for(folder / str(seed), *made_up(seed, relevant=True, rows=5000))
        training = evaluator.labelled.take(np.arange(ROWS * 4 // 5))
        test = np.arange(ROWS * 4 // 5, 5000)
        scores = {}
        for arm in (WITHOUT, WITH):
            model = evaluator.method(TF_IDF, arm).fit(training)
            predicted = labels_from(model, model.values(evaluator.labelled.texts.take(test)))
            scores[arm] = evaluator.rows.score(test, predicted)
        gains.append(100 * (scores[WITH] - scores[WITHOUT]))
    print(f"The lexicon is worth {np.mean(gains):.1f} points (sd {np.std(gains, ddof=1):.1f} over {len(gains)} tasks)")


def null(folder: Path) -> None:
    """The verdict's own code, on numbers in place of texts, so that many studies take seconds."""
    for rows in (150, 600):
        answers = Counter(_simulated_verdict(rows, np.random.default_rng([rows, seed])) for seed in range(SIMULATIONS))
        print(f"{rows} rows:", dict(answers), flush=True)


def _simulated_verdict(rows: int, random: np.random.Generator) -> str:
    """Two classes, and a lexicon whose four counts are noise. Three models are equally good, which is the hardest case
    for a choice: each is a ridge regression on its own noisy view of the label. A fourth reads the counts alone."""
    labels = np.arange(rows) % 2
    shared = 0.4 * labels[:, None] + random.normal(size=(rows, 10))
    views = {name: shared + 0.7 * random.normal(size=shared.shape) for name in ("first", "second", "third")}
    views = {COUNTING: np.zeros((rows, 0))} | views
    lexicon = random.normal(size=(rows, 4))
    target = Classes.numbered(2)

    def metric(tested: np.ndarray, predicted: np.ndarray) -> float:
        return scores_of(target, labels[tested], predicted)["macro_f1"]

    def answers_of(inputs: np.ndarray, folds: np.ndarray) -> list[FoldAnswers]:
        def fit(seen: np.ndarray) -> np.ndarray:
            gram = inputs[seen].T @ inputs[seen] + 10 * np.eye(inputs.shape[1])
            return np.linalg.solve(gram, inputs[seen].T @ (labels[seen] - 0.5))

        unseen = cross_fit(fit, lambda weights, held: inputs[held] @ weights, folds, range(FOLDS)).unseen
        predicted = (unseen > 0).astype(int)
        tests = (np.flatnonzero(folds == fold) for fold in range(FOLDS))
        return [
            FoldAnswers(test.tolist(), metric(test, predicted[test]), [], predicted[test].tolist()) for test in tests
        ]

    results: dict[str, dict[str, list[FoldAnswers]]] = {name: {WITHOUT: [], WITH: [], SHUFFLED: []} for name in views}
    for _ in range(4):
        order = random.permutation(rows)
        folds = make_folds(labels[order], FOLDS)[np.argsort(order)]
        counts = {WITHOUT: lexicon[:, :0], WITH: lexicon, SHUFFLED: random.normal(size=lexicon.shape)}
        for name, view in views.items():
            for arm, own in counts.items():
                results[name][arm] += answers_of(np.hstack([np.ones((rows, 1)), view, own]), folds)
    return compare(results, choose_models(results, metric)).answer


def verdicts(folder: Path, studies: str = str(STUDIES), rows: str = str(ROWS)) -> None:
    """On made-up texts, with counting and TF-IDF. The other models know real words, which these texts lack."""
    for relevant in (False, True):
        answers = Counter[str]()
        for seed in range(int(studies)):
            evaluator = evaluator_for(folder / f"{relevant}{seed}", *made_up(seed, relevant, int(rows)))
            for task in evaluator.study.tasks():
                if task.model in (COUNTING, TF_IDF):
                    evaluator.study.write(task, evaluator.run(task))
            results = results_of(evaluator.study)
            answers[compare(results, choose_models(results, evaluator.rows.score)).answer] += 1
        print("A lexicon of most cues:" if relevant else "Irrelevant:", dict(answers), flush=True)


def single_split(folder: Path) -> None:
    """TF-IDF, judged as `experiment --control` does: one 70/10/20 split."""
    answers = Counter[str]()
    for seed in range(STUDIES):
        evaluator = evaluator_for(folder / str(seed), *made_up(seed, relevant=True))
        rest, test = evaluator.rows.split(0, 0, 0)
        training = evaluator.labelled.take(rest[evaluator.labelled.take(rest).folds(8) > 0])
        tested = evaluator.labelled.take(test)
        samples = {}
        for arm in (WITH, WITHOUT, SHUFFLED):
            models = [evaluator.method(TF_IDF, arm, repeat).fit(training) for repeat in range(5)]
            runs = [labels_from(model, model.values(tested.texts)) for model in models]
            jackknives = [jackknife_of(Classes.numbered(2), tested.labels, run, "macro_f1") for run in runs]
            samples[arm] = Sample.of([evaluator.rows.score(test, run) for run in runs], jackknives)
        over_none, over_shuffled = (judge(on_a_split(samples[WITH], samples[arm]))[0] for arm in (WITHOUT, SHUFFLED))
        answers[lexicon_verdict(over_none, over_shuffled)] += 1
    print("Worth six points:", dict(answers))


def audit(folder: Path) -> None:
    """Ten of a lexicon's commonest words are spoiled: every other one is flipped, and the rest are removed."""
    for seed in range(10):
        task = MadeUp(100 + seed)
        planted = [task.cues[rank] for rank in (0, 1, 3, 2, 4, 5, 7, 6, 8, 9)]
        _find_planted(folder, f"made-up {seed}", task.rows(1000), task.lexicon(1), planted)
    afinn = library.load_lexicon("afinn")
    for name, size in (("sst5", 2000), ("sent17", 1000), ("sent17", 3000)):
        dataset = library.load_dataset(name)
        lexicon = dict(zip(afinn.words, afinn.values[:, 0].tolist(), strict=True))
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
            rows = task.grouped_rows(authors, size, loyalty)
            lexicon = task.irrelevant_lexicon()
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
    flipped = planted[::2]
    removed = planted[1::2]
    spoiled = {word: -value if word in flipped else value for word, value in lexicon.items() if word not in removed}
    found = Audit(evaluator_for(folder / name, rows, spoiled))
    wrong = sum(each.word in flipped for each in found.misleading()[:10])
    lacking = sum(each.word in removed for each in found.missing()[:10])
    print(f"{name}: {wrong} of 5 flipped entries and {lacking} of 5 removed words in the top ten")


if __name__ == "__main__":
    parts: dict[str, Callable[..., None]] = {
        "speed": speed,
        "worth": worth,
        "null": null,
        "verdicts": verdicts,
        "single-split": single_split,
        "audit": audit,
        "groups": groups,
    }
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        os.environ["CONDATTN_HOME"] = scratch
        parts[sys.argv[1]](Path(scratch), *sys.argv[2:])
