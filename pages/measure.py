import streamlit as st

from condattn.ui import memory
from condattn.ui.frame import heading
from condattn.ui.measure import growing, hits, labelling, scores, shares
from condattn.ui.measure.files import choose_files
from condattn.ui.measure.work import earlier_result, show_other_jobs
from condattn.ui.messages import reported

TABS = {"Shares": shares, "Scores": scores, hits.TAB: hits, "Grow a list": growing, "What to label": labelling}
SHOW = {"shares": shares.show, "score": scores.show, "find": hits.show, "grow": growing.show, "next": labelling.show}

top = st.container(horizontal=True, vertical_alignment="center")
with top.container(gap="xsmall"):
    heading("Measure", "How many of your texts say what? Label a few hundred, and get shares that hold for them all.")
running = st.container()
if result := earlier_result(top):
    with reported():
        SHOW[result.request.task](result)
elif files := choose_files():
    for tab, part in zip(memory.tabs(list(TABS), "measure_tab"), TABS.values(), strict=True):
        with tab, reported():
            if tab.open:
                part.ask(files)
else:
    st.info("Your texts cannot be read yet. **Your texts and labels** says why.")
with running:
    show_other_jobs()
