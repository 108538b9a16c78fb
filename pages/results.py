import streamlit as st

from condattn.ui.frame import heading
from condattn.ui.results.view import pick_experiments, show_results

heading("Results", "The same model scores differently with every random seed. Many runs show which gaps are real.")
experiments = pick_experiments()
if experiments:
    show_results(experiments)
else:
    st.info("Choose an experiment above. To make one, train two or more runs of each variant on the Train page.")
