from functools import partial

import streamlit as st

from condattn.classify.explain.given import what_was_given
from condattn.classify.explain.panels import short_names
from condattn.ui import memory
from condattn.ui.compare import details, evidence, reading, sentence
from condattn.ui.compare.choice import choose, offer_other_models, offer_to_classify, put_in_address
from condattn.ui.frame import heading
from condattn.ui.messages import plain, warn
from condattn.ui.models import loaded

with st.container(gap="xxsmall"):  # close together, so that the heatmap is in the first view
    heading(
        "What does a word list change?",
        "Classifiers read your sentence, with and without a lexicon (a word list). The stronger a word's colour, the "
        "more attention it gets.",
    )
    main, side = st.container(key="compare").columns([3.2, 1], gap="medium")
main = main.container(gap="xsmall")
side = side.container(gap="xsmall")

with side:
    choice = choose()
opening = sentence.opening_of(choice.task)
with main:
    typing = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        sentence.offer_examples(choice.task)
        st.space("stretch")
        offer_to_classify(choice)
        offer_other_models(choice.task)
    warn(choice.news)
    put_in_address(choice)
    models = loaded(choice.models)
    if not models:
        with typing:
            sentence.ask(opening)
        st.info("Choose two or more models under **Models**, or train some on the Train page.")
        st.stop()

    stored, predictors = zip(*models, strict=True)
    names = short_names(predictors)
    st.caption(plain(what_was_given(names, predictors)))
    answer = st.container(gap="xsmall")
    where, why, what_if = memory.tabs(["Where it moved", "Why", "What if"], "tab")

if why.open:
    place = why.container()
    show_details = partial(details.why, names, stored, predictors)
elif what_if.open:
    place = what_if.container()
    show_details = partial(details.what_if, names, stored, predictors)
else:
    place = where.container(gap="xsmall")  # above its controls
    with where:
        show_details = partial(details.where_it_moved, details.ask_for_measure(), stored, predictors)
with typing:
    reading.show(opening, names, predictors, reading.ReadingPlaces(answer, place), show_details)

with side:
    records = [model.record for model in stored]
    if len(choice.by_rows) > 1 and len(models) == len(choice.models):
        evidence.show_curve(names, choice.by_rows, records[0].rows["train"])
    evidence.show_test_figures(names, records)
