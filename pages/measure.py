import streamlit as st

from condattn.ui import memory
from condattn.ui.frame import heading
from condattn.ui.measure import agreement, growing, hits, label_files, labelling, projects, regression, scores, shares
from condattn.ui.measure.files import choose_files
from condattn.ui.measure.work import earlier_result, show_other_jobs
from condattn.ui.messages import reported
from condattn.ui.visitors import read_only

OF_PROJECTS = {} if read_only() else {projects.LABEL_TAB: labelling, "Agreement": agreement}
OF_WORDS = {"Scores": scores, hits.TAB: hits, "Grow a list": growing}
TABS = {"Shares": shares, **OF_PROJECTS, "Regression": regression, **OF_WORDS}
SHOW = {"shares": shares, "regress": regression, "score": scores, "find": hits, "grow": growing, "next": label_files}

top = st.container(horizontal=True, vertical_alignment="center")
with top.container(gap="xsmall"):
    heading(
        "Measure",
        "What share of your texts is in each class? Label a few hundred, and get an estimate for all of them.",
    )
choosers = top.container(horizontal=True, vertical_alignment="center", width="content")
project = projects.choose_project(choosers)
projects.offer_new_project(top)
running = st.container()
if projects.is_starting():
    projects.ask_for_new_project()
elif result := earlier_result(choosers, project):
    with reported():
        SHOW[result.request.task].show(result)
else:
    files = choose_files(project)
    projects.restore_choices(files)
    for tab, part in zip(memory.tabs(list(TABS), "measure_tab", in_address=True), TABS.values(), strict=True):
        with tab, reported():
            if tab.open:
                part.ask(files)
    projects.save_choices(files)
with running:
    show_other_jobs()
