"""One sentence on how other models read a text, against the first."""

from collections.abc import Callable, Sequence
from itertools import compress, zip_longest

from condattn.classify.explain.movement import moved, within_spread
from condattn.classify.prediction import Member, Prediction
from condattn.core.wording import in_words

Mark = Callable[[str], str]


def conclusion(names: Sequence[str], predictions: Sequence[Prediction], adds_lexicon: bool, mark: Mark = str) -> str:
    """`adds_lexicon`: the first model alone has none. `mark` gets every name and figure, to escape or to stress."""
    first, *others = predictions
    answer = _answer(first, dict(zip(names[1:], others, strict=True)), mark)
    opening = f"{'With the lexicon, the' if adds_lexicon else 'The'} answer {answer}"
    known = list(map(any, zip_longest(*(each.in_lexicon for each in predictions))))
    if not any(known):
        shares = in_words([mark(f"{moved(first, each):.0%}") for each in others])
        return f"{opening}; no lexicon knows these words, and {shares} of the attention moves."

    def share(reading: Prediction | Member) -> float:
        return sum(compress(reading.attention, known))

    whose = "" if first.by_label is None else f"{mark(first.focus or '')}'s "
    before, *after = (mark(f"{share(each):.0%}") for each in predictions)
    if set(after) == {before}:
        return f"{opening}, and {whose}attention on the lexicon's words stays at {before}."
    opening += f", and {whose}attention on the lexicon's words goes from {before} to {in_words(after)}"
    if not all(each.members for each in predictions):
        return f"{opening}; with a model of one seed, that may be chance."
    of_first, *of_others = (list(map(share, each.members)) for each in predictions)
    clear = [name for name, shares in zip(names[1:], of_others, strict=True) if not within_spread(of_first, shares)]
    if len(clear) == len(others):
        return f"{opening}; every seed agrees on {'that' if len(others) == 1 else 'each'} shift."
    if clear:
        return f"{opening}; only in {in_words(list(map(mark, clear)))} does every seed agree on the shift."
    return f"{opening}; the seeds differ by as much."


def _is_as_near_as_seeds(first: Prediction, second: Prediction) -> bool:
    """Two ratings nearly always differ."""
    if first.rating is None or not (first.members and second.members):
        return False
    return within_spread([member.answer for member in first.members], [member.answer for member in second.members])


def _answer(first: Prediction, others: dict[str, Prediction], mark: Mark) -> str:
    changed: dict[str, list[str]] = {}
    for name, each in others.items():
        if each.label != first.label and not _is_as_near_as_seeds(first, each):
            changed.setdefault(each.label or "", []).append(mark(name))
    if not changed:
        is_same = all(each.label == first.label for each in others.values())
        return f"stays {'' if is_same else 'near '}{mark(first.label or '')}"
    ends = [
        f"to {mark(label)} in {in_words(names)}" if len(names) < len(others) else f"to {mark(label)}"
        for label, names in changed.items()
    ]
    return f"changes from {mark(first.label or '')} {in_words(ends)}"
