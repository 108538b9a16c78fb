import streamlit as st

from condattn.classify.explain.panels import about_one_label, short_names
from condattn.ui import memory
from condattn.ui.cards import show_cards, show_conclusion
from condattn.ui.compare import details, evidence, sentence
from condattn.ui.compare.choice import ask_for_label, choose, put_in_address
from condattn.ui.frame import heading
from condattn.ui.messages import reported, warn
from condattn.ui.models import loaded

with st.container(gap="xsmall"):  # close together, so that the heatmap is in the first view
    heading(
        "What does a word list change?",
        "Classifiers read your sentence, with and without a lexicon (a word list). The stronger a word's colour, the "
        "more attention it gets.",
    )
    main, side = st.container(key="compare").columns([3.2, 1], gap="medium")
main, side = main.container(gap="xsmall"), side.container(gap="xsmall")

with side:
    choice = choose()
with main:
    text = sentence.ask(choice.task)
    warn(choice.news)
    put_in_address(choice)
    models = loaded(choice.models)
    if not models:
        st.info("Choose other models under **Models**, or train some on the Train page.")
        st.stop()

    stored, predictors = zip(*models, strict=True)
    records = [model.record for model in stored]
    predictions = [predictor.predict([text])[0] for predictor in predictors]
    names = short_names(predictors)
    has_words = all(prediction.tokens for prediction in predictions)
    if not has_words:
        st.info("Type a sentence above, or press one of the examples.", icon=":material/edit:")
    else:
        predictions = about_one_label(predictions, ask_for_label(predictions))
        if len(models) > 1:
            show_conclusion(names, predictions, not records[0].lexicons and all(each.lexicons for each in records[1:]))
        else:
            st.info("Add a second model under **Models** to see where attention moves.")
        show_cards([record.config.title for record in records], names, predictions)

    where, why, what_if = memory.tabs(["Where it moved", "Why", "What if"], "tab")

with where, reported():
    if where.open and has_words:
        details.where_it_moved(stored, predictors, predictions)
with why, reported():
    if why.open and has_words:
        details.why(names, stored, predictors, predictions)
with what_if, reported():
    if what_if.open and has_words:
        details.what_if(names, stored, predictors, predictions)

with side:
    if len(choice.by_rows) > 1 and len(models) == len(choice.models):
        evidence.show_curve(names, choice.by_rows, records[0].rows["train"])
    evidence.show_test_figures(names, records)
