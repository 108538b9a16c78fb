import streamlit as st

from condattn.explanations.panels import short_names
from condattn.inference.shelf import title_of
from condattn.ui import details, sentence
from condattn.ui.cards import say_what_moved, show_cards
from condattn.ui.frame import heading, reported
from condattn.ui.models import loaded

heading(
    "What does a word list change?",
    "Two classifiers read your sentence. One is also told what lexicons (word lists) know about each word. "
    "The stronger a word's colour, the more attention it gets.",
)
task, text, chosen = sentence.ask()
models = loaded(chosen)
if not models:
    st.info("Choose other models under **Models**, or train some on the Train page.")
    st.stop()

predictors = [predictor for _, predictor in models]
predictions = [predictor.predict([text])[0] for predictor in predictors]
if not predictions[0].tokens:
    st.info("Type a sentence above, or press one of the examples.", icon=":material/edit:")
    st.stop()

names = short_names(predictors)
notes = [f"{name} · test {model.record.score_text}" for name, (model, _) in zip(names, models, strict=True)]
show_cards([title_of(model.record.config) for model, _ in models], notes, predictions)
if len(models) == 1:
    st.info("Add a second model under **Models** to see where attention moves.")
else:
    reseeded = task.reseeded(models[0][0])
    say_what_moved(predictions[0], predictions[1], reseeded.predict([text])[0] if reseeded else None)

where, why, what_if, many = st.tabs(["Where it moved", "Why", "What if", "Many texts"], key="tab", on_change="rerun")
with where, reported():
    if where.open:
        details.where_it_moved(names, predictors, text)
with why, reported():
    if why.open:
        details.why(names, predictors, predictions)
with what_if, reported():
    if what_if.open:
        details.what_if(names, predictors, predictions)
with many, reported():
    if many.open:
        details.many_texts(names, predictors)
