"""What a study's finished pieces say. Scores are fractions, and a row is a position in `StudyFolder.rows`."""

from statistics import fmean
from typing import Any

import numpy as np

from condattn.classify.study.config import COUNTING, FOLDS, MAJORITY, RUNGS, SHUFFLED, TF_IDF, WITH, WITHOUT
from condattn.classify.study.folder import CURVE, StudyFolder
from condattn.classify.study.gaps import gap, verdict_on

_DISPUTED = 30
_SURE = 0.75  # the mean probability of another class, from which a label counts as disputed
_HEATMAPS = 3  # of rows fixed, and as many of rows broken


def pieces_of(study: StudyFolder, rung: str) -> list[dict[str, Any]]:
    """All of a rung's, or none while some are missing."""
    pieces = sorted(piece for piece in study.pieces() if piece.rung == rung)
    return list(map(study.read, pieces)) if all(map(study.has, pieces)) else []


def scores_so_far(study: StudyFolder) -> dict[str, Any]:
    """The ladder of the rungs that are done, and the verdict once its own rung is."""
    found: dict[str, Any] = {"verdict": None, "judged": RUNGS[study.config.judge].name, "models": []}
    for rung in study.rungs():
        if not (pieces := pieces_of(study, rung.key)):
            continue
        scores = {arm: [piece["scores"][arm] for piece in pieces] for arm in pieces[0]["scores"]}
        about = {"rung": rung.key, "linear": not rung.network, "folds": len(pieces)}
        over_none = gap(scores[WITH], scores[WITHOUT])
        found["models"] += [
            {
                "name": MAJORITY if rung.key == COUNTING else rung.name,
                "lexicon": False,
                "mean": fmean(scores[WITHOUT]),
                **about,
            },
            {"name": rung.name, "lexicon": True, "mean": fmean(scores[WITH]), **about, **over_none},
        ]
        if rung.key == study.config.judge:
            over_shuffled = gap(scores[WITH], scores[SHUFFLED])
            found |= {
                "verdict": verdict_on(over_none, over_shuffled),
                "over_none": over_none,
                "over_shuffled": over_shuffled,
            }
    return found


def best_of(models: list[dict[str, Any]]) -> dict[str, Any]:
    """Of equals, the simplest."""
    return max((model for model in models if model["name"] != MAJORITY), key=lambda model: model["mean"])


def learning_curve(study: StudyFolder, training_rows: int) -> list[dict[str, float]]:
    pieces = pieces_of(study, CURVE)
    by_size = {int(size): [piece[size] for piece in pieces] for size in pieces[0]}
    by_size[training_rows] = [piece["scores"] for piece in pieces_of(study, TF_IDF)]
    curve = []
    for size, folds in by_size.items():
        without, with_it = ([fold[arm] for fold in folds] for arm in (WITHOUT, WITH))
        curve.append({"rows": size, WITHOUT: fmean(without), WITH: fmean(with_it), **gap(with_it, without)})
    return curve


def mean_chances(study: StudyFolder, rung: str, arm: str) -> np.ndarray:
    """[rows, classes], each row's from the models that had not seen it."""
    pieces, total = pieces_of(study, rung), np.zeros((len(study.rows.texts), len(study.rows.classes)))
    for piece in pieces:
        total[piece["rows"]] += piece["chances"][arm]
    return total * FOLDS / len(pieces)


def disputed(study: StudyFolder) -> list[dict[str, Any]]:
    """Rows that every model of the text puts in one other class, and on the whole with confidence."""
    rows = study.rows
    chances = np.stack([mean_chances(study, rung.key, WITH) for rung in study.rungs() if rung.key != COUNTING])
    said, sureness = chances.mean(axis=0).argmax(axis=1), chances.mean(axis=0).max(axis=1)
    doubtful = (chances.argmax(axis=2) == said).all(axis=0) & (said != rows.labels) & (sureness >= _SURE)
    return [
        {
            "row": row,
            "label": rows.classes[rows.labels[row]],
            "said": rows.classes[said[row]],
            "probability": float(sureness[row]),
        }
        for row in sorted(np.flatnonzero(doubtful).tolist(), key=lambda row: -sureness[row])[:_DISPUTED]
    ]


def truth_and_answers(study: StudyFolder, pieces: list[dict[str, Any]], arm: str) -> tuple[np.ndarray, np.ndarray]:
    """For these pieces' test rows, one piece after another."""
    truth = study.rows.labels[[row for piece in pieces for row in piece["rows"]]]
    return truth, np.concatenate([piece["labels"][arm] for piece in pieces])


def changed_rows(study: StudyFolder, rung: str) -> dict[str, Any]:
    """What the lexicon fixed and broke for one network, in the first repeat."""
    pieces, found = pieces_of(study, rung)[:FOLDS], {"name": RUNGS[rung].name}
    before, after = (np.equal(*truth_and_answers(study, pieces, arm)) for arm in (WITHOUT, WITH))
    heatmaps = sorted((each for piece in pieces for each in piece["heatmaps"]), key=lambda each: -each["moved"])
    return found | {
        outcome: {
            "rows": int(is_so.sum()),
            "shown": [each for each in heatmaps if each["outcome"] == outcome][:_HEATMAPS],
        }
        for outcome, is_so in (("fixed", after & ~before), ("broken", before & ~after))
    }
