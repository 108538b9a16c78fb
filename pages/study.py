import streamlit as st

from condattn.ui import memory
from condattn.ui.frame import heading
from condattn.ui.messages import reported
from condattn.ui.study.audit import keep_revision_in_address
from condattn.ui.study.form import show_form
from condattn.ui.study.view import show_studies
from condattn.ui.visitors import read_only

heading("Study", "Does a word list help with your labelled texts, what is it worth, and what is wrong with it?")
keep_revision_in_address()
findings, new = memory.tabs(["Findings", "Start a new study"], "study_tab")
with findings, reported():
    if findings.open:
        show_studies()
with new:
    if new.open and read_only():
        st.info("This demo starts no studies. Run condattn on your own machine to study your data.")
    elif new.open:
        show_form()
