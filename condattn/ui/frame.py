"""What every page shares: navigation, messages and the read-only switch."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from condattn import escaping, paths
from condattn.errors import UserError, plain_message
from condattn.resources.records import Progress

_PAGES = {
    "compare": ":material/compare:",
    "train": ":material/play_circle:",
    "results": ":material/table_chart:",
    "examples": ":material/rule:",
    "library": ":material/library_books:",
}
# Streamlit leaves a blank band under the navigation, and room that the first view needs.
_STYLE = "<style>.stMainBlockContainer {padding-top: 3.9rem} h1 {padding: 0 0 0.8rem !important}</style>"


def show_page() -> None:
    st.set_page_config(page_title="condattn", page_icon="🔦", layout="wide")
    st.html(_STYLE)
    pages = [st.Page(_script(name), title=name.title(), icon=icon) for name, icon in _PAGES.items()]
    page = st.navigation(pages, position="top")
    with reported():
        page.run()


def _script(page: str) -> str:
    return str(paths.BUNDLE / "pages" / f"{page}.py")


def go_to(page: str, **widgets: Any) -> None:
    """Opens a page with these values in its widgets."""
    st.session_state["arriving"] = widgets
    st.switch_page(_script(page))


def heading(title: str, purpose: str) -> None:
    st.session_state.update(st.session_state.pop("arriving", {}))
    st.title(title, anchor=False)
    st.caption(purpose)


def read_only() -> bool:
    return os.environ.get("CONDATTN_READ_ONLY", "") not in ("", "0")


def plain(text: object) -> str:
    """For labels, captions and messages, which Streamlit reads as Markdown."""
    # It finds :icons:, links and addresses after undoing the escapes, so an invisible joiner breaks those up.
    return escaping.markdown(re.sub(r"(:|@|www)(?=\S)", "\\1\u2060", str(text)))


@contextmanager
def reported() -> Iterator[None]:
    """Shows a user's mistake where it happened, and lets the rest of the page go on."""
    try:
        yield
    except (UserError, OSError) as error:
        st.error(plain(plain_message(error)), icon=":material/error:")


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    place, shown = st.empty(), -1

    def show(share: float) -> None:
        nonlocal shown
        if (percent := int(100 * share)) != shown:
            shown = percent
            place.progress(min(percent, 100), plain(doing))

    try:
        show(0)
        yield show
    finally:
        place.empty()


def size_text(size: float) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:,.0f} kB"
