import streamlit as st

from condattn.caption import config as captioning
from condattn.caption.config import CAPTIONER
from condattn.qa import config as answering
from condattn.qa.config import READER
from condattn.ui import memory
from condattn.ui.frame import heading
from condattn.ui.results.view import pick_experiments, show_results
from condattn.ui.scored_runs import show_scores

heading("Results", "The same model scores differently with every random seed. Many runs show which gaps are real.")
classifiers, questions, captions = memory.tabs(["Classifiers", "Questions", "Captions"], "results_tab")
with classifiers:
    if classifiers.open and (experiments := pick_experiments()):
        show_results(experiments)
    elif classifiers.open:
        st.info("Choose an experiment above. To make one, train two or more runs of each variant on the Train page.")
with questions:
    if questions.open:
        show_scores(READER, answering.PUBLISHED)
with captions:
    if captions.open:
        show_scores(CAPTIONER, captioning.PUBLISHED)
