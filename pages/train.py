import streamlit as st

from condattn.ui.frame import heading
from condattn.ui.train.form import show_form
from condattn.ui.train.job_cards import show_training_jobs
from condattn.ui.visitors import read_only

heading("Train", "Train models with and without a lexicon, on a ready dataset or on your own.")
if read_only():
    st.info("This demo does not train. Run condattn on your own machine to train on your data.")
    st.stop()

form, jobs = st.columns([5, 6], gap="large")
with form:
    show_form()
with jobs:
    show_training_jobs()
