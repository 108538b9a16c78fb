"""What people would use in place of a codebook, for `benchmarks.codebook`. It takes about 45 minutes on one core.

pip install setfit
python -m benchmarks.codebook_peers
"""

import tempfile
from functools import cache
from typing import Any

import torch

from benchmarks.codebook_tasks import SAMPLE_ROWS, TASKS, Classify, Problem, measure

NLI = "bart-large-mnli"
SETFIT = "SetFit"
# SetFit's default is a pass over all pairs of rows, which is some 400 steps for 100 rows. These are fewer, and
# larger in proportion.
SETFIT_STEPS = 40
SETFIT_RATE = 1e-4


@cache
def _entailment() -> Any:
    from transformers import pipeline

    return pipeline("zero-shot-classification", "facebook/bart-large-mnli", device="cpu")


def nli(problem: Problem) -> Classify:
    """As its model card uses it: each class's name in "This example is {}."."""
    classes = list(problem.classes)
    return lambda texts: [_entailment()(text, classes, batch_size=len(classes))["labels"][0] for text in texts]


def setfit(problem: Problem) -> Classify:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    # Without class weights its head seldom answers a rare class, which macro-F1 would punish.
    model = SetFitModel.from_pretrained(
        "sentence-transformers/all-MiniLM-L6-v2", head_params={"class_weight": "balanced"}, device="cpu"
    )
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            output_dir=folder,
            max_steps=SETFIT_STEPS,
            body_learning_rate=SETFIT_RATE,
            seed=problem.seed,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        rows = Dataset.from_dict({"text": problem.texts, "label": problem.labels})
        Trainer(model=model, args=arguments, train_dataset=rows).train()
    return lambda texts: [str(label) for label in model.predict(list(texts), as_numpy=True)]


def main() -> None:
    torch.set_num_threads(1)
    for task in TASKS:
        measure(task, SETFIT, setfit, labels=50, draw=0)
    _entailment()  # loading is not timed
    for task in TASKS:
        measure(task, NLI, nli, labels=0, draw=0, rows=SAMPLE_ROWS)
    for labels in (100, 25):
        for task in TASKS:
            measure(task, SETFIT, setfit, labels=labels, draw=0)


if __name__ == "__main__":
    main()
