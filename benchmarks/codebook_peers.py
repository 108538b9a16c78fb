"""What people would use in place of a codebook, for `benchmarks.codebook`. It takes about an hour on one core.

pip install setfit
python -m benchmarks.codebook_peers
"""

import tempfile
from functools import cache, partial
from typing import Any

import torch
from sklearn.base import clone

from benchmarks.codebook_tasks import SAMPLE_ROWS, TASKS, Classify, Problem, measure

NLI = "bart-large-mnli"
SETFIT = "SetFit"
HASTY_SETFIT = "SetFit, five times the rate"
FROZEN = "MiniLM, frozen, with SetFit's head"
_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_STEPS = 40  # SetFit's default is a pass over all pairs of rows, which is some 100 steps for 50 rows
_RATE = 2e-5  # its default


@cache
def _entailment() -> Any:
    from transformers import pipeline

    return pipeline("zero-shot-classification", "facebook/bart-large-mnli", device="cpu")


def nli(problem: Problem) -> Classify:
    """As its model card uses it: each class's name in "This example is {}."."""
    classes = list(problem.classes)
    return lambda texts: [_entailment()(text, classes, batch_size=len(classes))["labels"][0] for text in texts]


def _new_setfit() -> Any:
    from setfit import SetFitModel

    # Without class weights its head seldom answers a rare class, which macro-F1 would punish.
    return SetFitModel.from_pretrained(_MINILM, head_params={"class_weight": "balanced"}, device="cpu")


def setfit(problem: Problem, rate: float = _RATE) -> Classify:
    from datasets import Dataset
    from setfit import Trainer, TrainingArguments

    model = _new_setfit()
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            output_dir=folder,
            max_steps=_STEPS,
            body_learning_rate=rate,
            seed=problem.seed,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        rows = Dataset.from_dict({"text": problem.texts, "label": problem.labels})
        Trainer(model=model, args=arguments, train_dataset=rows).train()
    return lambda texts: [str(label) for label in model.predict(list(texts), as_numpy=True)]


_frozen_model = cache(_new_setfit)


@cache
def _frozen_vectors(texts: tuple[str, ...]) -> Any:
    """Every size has the same test texts, so only the first is timed as it classifies them."""
    return _frozen_model().encode(list(texts))


def frozen(problem: Problem) -> Classify:
    head = clone(_frozen_model().model_head).fit(_frozen_vectors(tuple(problem.texts)), problem.labels)
    return lambda texts: list(map(str, head.predict(_frozen_vectors(tuple(texts)))))


def main() -> None:
    torch.set_num_threads(1)
    for task in TASKS:
        for labels in (25, 50, 100):
            measure(task, FROZEN, frozen, labels, draw=0)
    for task in TASKS:
        measure(task, SETFIT, setfit, labels=50, draw=0)
        measure(task, HASTY_SETFIT, partial(setfit, rate=5 * _RATE), labels=50, draw=0)
    _entailment()  # loading is not timed
    for task in TASKS:
        measure(task, NLI, nli, labels=0, draw=0, rows=SAMPLE_ROWS)
    for labels in (100, 25):
        for task in TASKS:
            measure(task, SETFIT, setfit, labels, draw=0)


if __name__ == "__main__":
    main()
