"""Start with `streamlit run app.py`, or `condattn app`."""

import streamlit as st

from condattn.core.hardware import collect_garbage_seldom
from condattn.ui.frame import show_page

collect_garbage_seldom()

# A plain script would be skipped when a cold server's first visit is a link to one of the pages.
app = st.App(show_page)
