import streamlit as st

from condattn.classify.explain.panels import short_names
from condattn.ui import memory
from condattn.ui.cards import say_what_moved, show_cards
from condattn.ui.compare import details, sentence
from condattn.ui.frame import heading
from condattn.ui.messages import reported
from condattn.ui.models import loaded

with st.container(gap="xsmall"):  # close together, so that the heatmap is in the first view
    heading(
        "What does a word list change?",
        "Classifiers read your sentence, with and without a lexicon (a word list). The stronger a word's colour, the "
        "more attention it gets. A lexicon does most for a task with few training rows.",
    )
    task, text, chosen = sentence.ask()
    models = loaded(chosen)
    if not models:
        st.info("Choose other models under **Models**, or train some on the Train page.")
        st.stop()

    predictors, records = [predictor for _, predictor in models], [model.record for model, _ in models]
    predictions = [predictor.predict([text])[0] for predictor in predictors]
    names, has_words = short_names(predictors), all(prediction.tokens for prediction in predictions)
    if has_words:
        show_cards([record.config.title for record in records], names, predictions, records)
    if not has_words:
        st.info("Type a sentence above, or press one of the examples.", icon=":material/edit:")
    elif len(models) == 1:
        st.info("Add a second model under **Models** to see where attention moves.")
    else:
        reseeded = task.reseeded(models[0][0])
        say_what_moved(predictions, reseeded.predict([text])[0] if reseeded else None)

    where, why, what_if, many = memory.tabs(["Where it moved", "Why", "What if", "Many texts"], "tab")

with where, reported():
    if where.open and has_words:
        details.where_it_moved(names, predictors, predictions[0])
with why, reported():
    if why.open and has_words:
        details.why(names, predictors, predictions)
with what_if, reported():
    if what_if.open and has_words:
        details.what_if(names, predictors, predictions)
with many, reported():
    if many.open:
        details.many_texts(names, predictors)
