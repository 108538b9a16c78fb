"""The part of Compare that a key press redraws. Most of that wait is the browser's, so it holds as little as it can."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from condattn.classify.checkpoint import Checkpoint
from condattn.classify.explain.panels import about_one_label
from condattn.classify.prediction import Prediction
from condattn.core.wording import in_words
from condattn.ui.cards import show_cards, show_conclusion
from condattn.ui.compare import sentence
from condattn.ui.compare.choice import ask_for_label
from condattn.ui.messages import plain, reported


@dataclass(frozen=True)
class ReadingPlaces:
    answer: DeltaGenerator
    details: DeltaGenerator  # in the open tab


@st.fragment
def show(
    opening: str,
    names: list[str],
    predictors: Sequence[Checkpoint],
    places: ReadingPlaces,
    show_details: Callable[[Sequence[Prediction]], None],
) -> None:
    text = sentence.ask(opening)
    as_predicted = [predictor.predict([text])[0] for predictor in predictors]
    if not all(prediction.tokens for prediction in as_predicted):
        places.answer.info("Type a sentence above, or press one of the examples.", icon=":material/edit:")
        places.details.empty()  # a fragment may later write only where it has written at first
        return

    predictions = [each.with_the_likeliest() for each in as_predicted]
    with places.answer:
        predictions = about_one_label(predictions, ask_for_label(predictions))
        if len(predictors) > 1:
            first, *others = (predictor.record.lexicons for predictor in predictors)
            show_conclusion(names, predictions, adds_lexicon=not first and all(others))
        else:
            st.info("Add a second model under **Models** to see where attention moves.")
        show_cards([predictor.record.config.title for predictor in predictors], names, predictions)
    with places.details, reported():
        show_details(predictions)
        _tell_of_other_answers(names, as_predicted)


def _tell_of_other_answers(names: list[str], predictions: Sequence[Prediction]) -> None:
    others = [
        plain(f"{each.label} for {name}")
        for name, each in zip(names, predictions, strict=True)
        if each.why_not_the_likeliest
    ]
    if others:
        st.caption(
            "The cards show the likeliest class. `predict` and the test scores favour classes that a model would "
            f"otherwise miss too often, so they would answer {in_words(others)}."
        )
