"""What a codebook is worth with 0 to 1,000 labels, beside what people would use in its place.

    python -m benchmarks.codebook [DRAWS]    # our methods, about seven minutes a draw on one core
    python -m benchmarks.codebook_peers      # SetFit and bart-large-mnli

Each result is kept in `codebook.csv` as it comes, so both resume. Delete a row to have it made again.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch

from benchmarks.codebook_peers import FROZEN, HASTY_SETFIT, NLI, SETFIT
from benchmarks.codebook_tasks import TASKS, Classify, Problem, measure, results
from condattn.classify.config import Recipe
from condattn.classify.fitting import fit
from condattn.classify.inputs import read_knowledge
from condattn.classify.predictor import answers_of
from condattn.classify.variants import BASELINE, GUIDED
from condattn.data.targets import Classes
from condattn.files.codebook_file import read_codebook
from condattn.files.frames import as_codebook
from condattn.text.closeness import keyword_lexicon
from condattn.text.entries import match_to_tokens
from condattn.text.tokenizer import Tokenizer

SIZES = (0, 25, 50, 100, 300, 1000)
COUNTING = "keyword counting"
PLAIN = "`guided`, no codebook"
CODEBOOK = "`guided`, codebook"
UNLABELLED = "`guided`, codebook and unlabelled texts"
SHUFFLED = "`guided`, shuffled codebook"
NO_LEXICON = "`baseline`"


def counting(problem: Problem) -> Classify:
    """The class with the most keywords in the text. With none, it is the class that has no keywords, or the first."""
    tokenizer = Tokenizer()
    codebook = read_codebook(problem.codebook).for_classes(problem.classes)
    keywords, _ = match_to_tokens(keyword_lexicon(codebook, tokenizer), tokenizer)
    otherwise = next((code.name for code in codebook.codes if not code.keywords), problem.classes[0])

    def classify(text: str) -> str:
        met = [name for match in keywords.matches(tokenizer(text).words, tokenizer) for name in match.row]
        return max(met, key=met.count, default=otherwise)

    return lambda texts: list(map(classify, texts))


def network(problem: Problem, variant: str, codebook: str | None, unlabelled: Sequence[str] = ()) -> Classify:
    recipe = Recipe(variant=variant, codebook=codebook, seed=problem.seed, language="en", precision="fp32")
    model = fit(
        problem.texts,
        problem.labels,
        read_knowledge(recipe),
        recipe,
        target=Classes(problem.classes),
        unlabelled=unlabelled,
    )

    def classify(texts: Sequence[str]) -> list[str]:
        return [model.labels[label] for label in answers_of(model, list(map(model.reading.tokenizer, texts))).labels]

    return classify


def shuffled(problem: Problem) -> Classify:
    """Each class gets the next one's keywords and description."""
    codes = read_codebook(problem.codebook).codes
    rotated = zip(codes, [*codes[1:], codes[0]], strict=True)
    wrong = {code.name: {"keywords": other.keywords, "description": other.description} for code, other in rotated}
    return network(problem, GUIDED, as_codebook(wrong))


METHODS: dict[str, tuple[Callable[[Problem], Classify], tuple[int, ...]]] = {
    COUNTING: (counting, (0,)),
    CODEBOOK: (lambda problem: network(problem, GUIDED, str(problem.codebook)), SIZES[1:]),
    PLAIN: (partial(network, variant=GUIDED, codebook=None), SIZES[1:]),
    UNLABELLED: (lambda problem: network(problem, GUIDED, str(problem.codebook), problem.unlabelled), SIZES[:4]),
    SHUFFLED: (shuffled, SIZES[4:]),
    NO_LEXICON: (partial(network, variant=BASELINE, codebook=None), SIZES[1:]),
}


def report() -> str:
    """A figure is the mean over the draws and then over the tasks, and is left out unless every task has one."""
    by_task = results().groupby(["method", "labels", "task"]).mean()
    cells = by_task.groupby(["method", "labels"])
    means = cells.mean()[cells.size() == len(TASKS)]

    def row(title: str, figures: Sequence[str]) -> str:
        return f"| {title} | {' | '.join(figures)} |"

    def by_size(method: str, column: str) -> list[str]:
        found = [means[column].get((method, size), np.nan) for size in SIZES]
        return ["" if pd.isna(figure) else f"{figure:.1f}" for figure in found]

    lines = []
    rule = "|---" + "|--:" * len(SIZES) + "|"
    sizes = [f"{size:,}" for size in SIZES]
    lines += [row("Macro-F1, by labels", sizes), rule]
    for method in (COUNTING, NO_LEXICON, PLAIN, FROZEN, SETFIT, HASTY_SETFIT, CODEBOOK, UNLABELLED, SHUFFLED):
        lines.append(row(method, by_size(method, "score")))
    lines += ["", row("CPU seconds to fit, by labels", sizes), rule]
    for method in (SETFIT, CODEBOOK, UNLABELLED):
        lines.append(row(method, by_size(method, "fit_seconds")))

    lines += ["", row("Macro-F1, by task", [f"`{task}`" for task in TASKS]), rule]
    for method, size, column, title in (
        (NLI, 0, "sample_score", "No labels, on the sample"),
        (UNLABELLED, 0, "sample_score", "No labels, on the sample"),
        (UNLABELLED, 0, "score", "No labels"),
        (PLAIN, 50, "score", "50 labels"),
        (FROZEN, 50, "score", "50 labels"),
        (SETFIT, 50, "score", "50 labels"),
        (CODEBOOK, 50, "score", "50 labels"),
    ):
        found = [by_task[column].get((method, size, task), np.nan) for task in TASKS]
        lines.append(row(f"{title}: {method}", ["" if pd.isna(figure) else f"{figure:.1f}" for figure in found]))
    return "\n".join(lines)


def main(draws: int = 1) -> None:
    torch.set_num_threads(1)
    brief = Recipe(codebook="names", epochs=1)
    fit(["a good day", "a bad day"], ["good", "bad"], read_knowledge(brief), brief)  # loading is not timed
    for draw in range(draws):
        for labels in SIZES:
            for method, (fitting, sizes) in METHODS.items():
                for task in TASKS if labels in sizes else ():
                    measure(task, method, fitting, labels, draw)
    print(report())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
