"""What each of several models was given to learn from, in a line."""

from collections.abc import Sequence

from condattn.classify.checkpoint import Checkpoint
from condattn.classify.config import SHUFFLED
from condattn.core.wording import counted, in_words


def what_was_given(names: Sequence[str], models: Sequence[Checkpoint]) -> str:
    by_rows = _names_by(list(map(_labelled, models)), names)
    if len(by_rows) == 1:
        clauses = [f"{'Each' if len(models) > 1 else 'It'} learned from {_labelled(models[0])}"]
    else:
        clauses = [f"{own} learned from {rows}" for rows, own in by_rows.items()]
    by_knowledge = _names_by(list(map(_knowledge, models)), names)
    clauses += [f"{own} also got {knowledge}" for knowledge, own in by_knowledge.items() if knowledge]
    return "; ".join(clauses) + "."


def _names_by(descriptions: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    grouped: dict[str, list[str]] = {}
    for description, name in zip(descriptions, names, strict=True):
        grouped.setdefault(description, []).append(name)
    return {description: in_words(own) for description, own in grouped.items()}


def _labelled(model: Checkpoint) -> str:
    rows = model.record.rows["train"]
    texts = counted(rows, "labelled text") if rows else "no labelled text"
    return f"{texts}, balanced by class" if model.record.config.balanced_sample else texts


def _knowledge(model: Checkpoint) -> str:
    config = model.record.config
    lexicons = len(model.features.lexicons)
    parts = []
    if model.features.has_codebook:
        lexicons -= 1
        parts.append("a codebook of keywords" if config.codebook_file else "the classes' names")
    if lexicons:
        parts.insert(0, counted(lexicons, "lexicon"))
    if unlabelled := model.record.rows.get("unlabelled"):
        parts.append(counted(unlabelled, "unlabelled text"))
    return f"{in_words(parts)}, with the words shuffled" if config.arm == SHUFFLED else in_words(parts)
