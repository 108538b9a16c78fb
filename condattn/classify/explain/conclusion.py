"""How other models read a text, against the first: a sentence on the answer, and one on attention."""

from collections.abc import Callable, Sequence
from itertools import compress, zip_longest
from statistics import fmean

from condattn.classify.explain.movement import within_spread
from condattn.classify.prediction import Member, Prediction
from condattn.core.wording import in_words
from condattn.data.targets import CLASSES

Mark = Callable[[str], str]
_LEAST_SHIFT = 0.1  # in attention or in a probability. A smaller one is not worth a sentence


def conclusion(
    names: Sequence[str], predictions: Sequence[Prediction], adds_lexicon: bool, stress: Mark = str, escape: Mark = str
) -> str:
    """`adds_lexicon`: the first model alone has none. Answers, words and figures go to `stress`, names to `escape`."""
    names = list(map(escape, names))
    sentences = [_on_the_answer(names, predictions, adds_lexicon, stress), _on_attention(names, predictions, stress)]
    return " ".join(filter(None, sentences))


def _on_the_answer(names: Sequence[str], predictions: Sequence[Prediction], adds_lexicon: bool, stress: Mark) -> str:
    first, *others = predictions
    answer = stress(first.label or "")
    either_way = ", with or without the lexicon" if adds_lexicon else ""
    if all(each.label == first.label for each in others):
        if change := _change_in_sureness(first, others):
            return f"The answer stays {answer}, but {'the lexicon makes it' if adds_lexicon else 'is'} {change}."
        return f"The answer is {answer}{either_way}."
    if all(_is_as_near_as_seeds(first, each) for each in others):
        return f"The answer stays near {answer}{either_way}."
    if len({each.label for each in others}) == 1:
        opening = "With the lexicon, the" if adds_lexicon else "The"
        return f"{opening} answer changes from {answer} to {stress(others[0].label or '')}."
    by_answer: dict[str, list[str]] = {}
    for name, each in zip(names, predictions, strict=True):
        by_answer.setdefault(each.label or "", []).append(name)
    of_first, *of_others = (f"{stress(label)} in {in_words(own)}" for label, own in by_answer.items())
    return f"The answer is {of_first}, but {in_words(of_others)}."


def _change_in_sureness(first: Prediction, others: Sequence[Prediction]) -> str:
    """Of a class that all give. Empty unless all the others go one way, and one of them beyond its seeds' spread."""
    if first.target.TASK != CLASSES or not all(each.members for each in (first, *others)):
        return ""
    answer = first.answer
    of_first, *of_others = ([member.values[answer] for member in each.members] for each in (first, *others))
    gains = [fmean(seeds) - fmean(of_first) for seeds in of_others]
    if abs(fmean(gains)) < _LEAST_SHIFT or all(within_spread(of_first, seeds) for seeds in of_others):
        return ""
    if min(gains) > 0:
        return "more certain"
    return "less certain" if max(gains) < 0 else ""


def _is_as_near_as_seeds(first: Prediction, second: Prediction) -> bool:
    """Two ratings nearly always differ."""
    if first.rating is None or not (first.members and second.members):
        return False
    return within_spread([member.answer for member in first.members], [member.answer for member in second.members])


def _on_attention(names: Sequence[str], predictions: Sequence[Prediction], stress: Mark) -> str:
    """It is about the lexicons' word that gains most, or else about all of them. Empty if attention hardly moves."""
    first, *others = predictions
    tokens = max((each.tokens for each in predictions), key=len)
    known = list(map(any, zip_longest(*(each.in_lexicon for each in predictions))))
    if not any(known):
        return "No lexicon knows any of these words."

    def places_of(word: str) -> list[bool]:
        return [token == word for token in tokens]

    def shifts(places: list[bool]) -> list[float]:
        return [_share(each, places) - _share(first, places) for each in others]

    word = max(dict.fromkeys(compress(tokens, known)), key=lambda word: sum(shifts(places_of(word))))
    if fmean(shifts(places_of(word))) >= _LEAST_SHIFT:
        places = places_of(word)
        subject = f"The word {stress(word)} gets"
    elif fmean(map(abs, shifts(known))) >= _LEAST_SHIFT:
        places = known
        subject = "The underlined words get"
    else:
        return ""

    attention = "the attention" if first.by_label is None else f"the attention for {stress(first.focus or '')}"
    before, *after = (stress(f"{_share(each, places):.0%}") for each in predictions)
    figures = [f"{before} of {attention} in {names[0]}"]
    figures += [f"{share} in {name}" for share, name in zip(after, names[1:], strict=True)]
    is_clear = any(_seeds_are_apart(first, each, places) for each in others)
    return f"{subject} {in_words(figures)}{'' if is_clear else ', which may be chance'}."


def _share(reading: Prediction | Member, places: Sequence[bool]) -> float:
    return sum(compress(reading.attention, places))


def _seeds_are_apart(first: Prediction, second: Prediction, places: Sequence[bool]) -> bool:
    if not (first.members and second.members):
        return False
    of_first, of_second = ([_share(member, places) for member in each.members] for each in (first, second))
    return not within_spread(of_first, of_second)
