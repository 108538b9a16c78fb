"""Compares training recipes on validation data alone. It never encodes a test text.

    python -m benchmarks.recipe lstm|wordllama|encoders|heads|text [JOBS]

Every variant is trained once under each recipe, for a fixed number of epochs. A stopping rule picks its epoch on a
random half of the validation rows and is scored on the other half, so that no rule gains from peeking.

A Transformer's recipes differ by less than 100 validation rows can show. So each of its three variants instead holds
out another third of the training rows.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from joblib import Memory, Parallel, delayed

from condattn import paths
from condattn.resources.encoders import LSTM, SUGGESTED
from condattn.resources.records import Split
from condattn.runs.prepare import load_materials
from condattn.text.tokenizer import tokenize
from condattn.training.config import Config
from condattn.training.hardware import reproducible
from condattn.training.loop import Labelled, fit, logits_of, new_model
from condattn.training.scores import Scores

PAPER_LEXICONS = ("empath", "bing_liu", "afinn", "mpqa", "semeval15", "emolex")
SMALL = {"psychexp": ("baseline", "gate+emb.conc."), "scv2": ("conc.", "emb.conc."), "irony18": ("gate", "affine")}
HEAD_VARIANTS = ("baseline", "gate", "gate+emb.conc.")
HEADS = dict.fromkeys(("psychexp", "scv1", "scv2"), HEAD_VARIANTS)
PLAIN = Config("starter", embedding_dropout=0.0, normalise_vectors=False, patience_steps=10**6)
TABLE = replace(PLAIN, vectors="spacy-lg", lexicons=PAPER_LEXICONS, class_weights=True, epochs=36)
STUDIES: dict[str, tuple[Config, Mapping[str, tuple[str, ...]], list[dict[str, Any]]]] = {
    "lstm": (TABLE, SMALL, [{}, {"class_weights": False}, {"normalise_vectors": True}, {"embedding_dropout": 0.25}]),
    "wordllama": (replace(PLAIN, epochs=22), {"psychexp": SMALL["psychexp"]}, [{}, {"normalise_vectors": True}]),
    "encoders": (replace(TABLE, epochs=15), HEADS, [{"encoder": name} for name in SUGGESTED]),
    "heads": (
        replace(TABLE, epochs=15, encoder="FacebookAI/roberta-base"),
        HEADS,
        [{}, *({"hidden_size": size, "noise": 0.0} for size in (128, 64))],
    ),
    "text": (
        replace(TABLE, epochs=15, encoder="FacebookAI/roberta-base", hidden_size=64, noise=0.0),
        dict.fromkeys(("irony18", "scv1"), HEAD_VARIANTS),
        [{}, {"tagged": True}],
    ),
}
RULES = [(stop_on, patience) for stop_on in ("metric", "loss") for patience in (50, 100, 150, 300)]


def some_rows(split: Labelled, kept: np.ndarray) -> Labelled:
    corpus = split.texts.corpus
    tokens = np.repeat(kept, corpus.lengths)
    corpus = replace(corpus, ids=corpus.ids[tokens], offsets=np.append(0, corpus.lengths[kept].cumsum()))
    return Labelled(replace(split.texts, corpus=corpus, vectors=split.texts.vectors[tokens]), split.labels[kept])


def with_tags(split: Split) -> Split:
    return replace(split, texts=tuple(" ".join(tokenize(text).words) for text in split.texts))


def validation_logits(config: Config, tagged: bool) -> tuple[torch.Tensor, np.ndarray, np.ndarray]:
    materials = load_materials(config)
    if tagged:
        materials.dataset = replace(materials.dataset, train=with_tags(materials.dataset.train))
    features = materials.features_for(config)
    with reproducible(config.seed):
        train, validation = (materials.labelled(name, features) for name in ("train", "validation"))
        if config.encoder != LSTM:
            held_out = np.random.default_rng(0).permutation(len(train.labels)) % 3 == HEAD_VARIANTS.index(
                config.variant
            )
            train, validation = some_rows(train, ~held_out), some_rows(train, held_out)
        model = new_model(config, train.texts, len(materials.dataset.labels))
        epochs = fit(model, train, validation, materials.dataset.metric, config, materials.hardware)
        return torch.stack([logits_of(model, validation.texts) for _ in epochs]), validation.labels, train.labels


def held_out_scores(config: Config, logits: torch.Tensor, truth: np.ndarray, train: np.ndarray) -> dict[str, float]:
    classes, steps = logits.shape[2], -(-len(train) // config.batch_size)
    predicted, losses = logits.argmax(dim=2).numpy(), -logits.log_softmax(dim=2).numpy()[:, range(len(truth)), truth]
    losses = losses / (np.bincount(train)[truth] if config.class_weights else 1)
    results: dict[str, list[float]] = {}
    random = np.random.default_rng(0)
    for _ in range(100):
        choosing, scoring = np.array_split(random.permutation(len(truth)), 2)
        curves = {
            "metric": [Scores.of(truth[choosing], each[choosing], classes)["macro_f1"] for each in predicted],
            "loss": list(-losses[:, choosing].mean(axis=1)),
        }
        for stop_on, patience in RULES:
            best = 0
            for epoch, value in enumerate(curves[stop_on]):
                best = epoch if value > curves[stop_on][best] else best
                if epoch - best >= max(patience / steps, 2):
                    break
            score = Scores.of(truth[scoring], predicted[best, scoring], classes)["macro_f1"]
            results.setdefault(f"{stop_on}/{patience}", []).append(100 * score)
    return {rule: float(np.mean(scores)) for rule, scores in results.items()}


def arguments_for(base: Config, tagged: bool = False, **settings: Any) -> tuple[Config, bool]:
    config = replace(base, **settings)
    # irony18 has four times the steps in an epoch.
    return replace(config, epochs=config.epochs // 2) if config.dataset == "irony18" else config, tagged


def main(study: str, jobs: int) -> None:
    base, cells, recipes = STUDIES[study]
    runs = [
        (str(recipe), *arguments_for(base, dataset=dataset, variant=variant, **recipe))
        for recipe in recipes
        for dataset, variants in cells.items()
        for variant in variants
    ]
    train = Memory(paths.cache("recipes"), verbose=0).cache(validation_logits)
    outputs = Parallel(jobs)(delayed(train)(config, tagged) for _, config, tagged in runs)
    table = pd.DataFrame(
        {"recipe": recipe, "dataset": config.dataset, **held_out_scores(config, *output)}
        for (recipe, config, _), output in zip(runs, outputs, strict=True)
    )
    for keys in (["dataset", "recipe"], ["recipe"]):
        print(table.groupby(keys).mean(numeric_only=True).round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else -1)
