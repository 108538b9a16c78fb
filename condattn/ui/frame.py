"""What every page shares: navigation and progress."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import streamlit as st

from condattn.core import paths
from condattn.core.progress import Progress
from condattn.jobs.dependants import delete_unused_uploads
from condattn.ui.messages import plain, reported, warn
from condattn.ui.visitors import read_only

_PAGES = {
    "": {
        "compare": "compare",
        "study": "science",
        "measure": "straighten",
        "train": "play_circle",
        "results": "table_chart",
        "examples": "rule",
        "library": "library_books",
    },
    "More tools": {"translate": "translate", "questions": "quiz", "captions": "image"},
}
_STYLE = (
    # Streamlit leaves a blank band under the navigation, and room that the first view needs.
    "<style>.stMainBlockContainer {padding-top: 3.9rem} h1 {padding: 0 0 0.8rem !important}"
    # On a phone a heatmap scrolls, since its labels would collide.
    "@media (max-width: 900px) {.st-key-wide {overflow-x: auto} .st-key-wide > div {min-width: 860px}"
    ".st-key-wide::before {content: 'Scroll sideways for the rest →'; font-size: 0.875rem; opacity: 0.6}}</style>"
)


def show_page() -> None:
    st.set_page_config(page_title="condattn", page_icon="🔦", layout="wide")
    st.html(_STYLE)
    if read_only():  # a traceback holds paths
        st.set_option("client.showErrorDetails", "none")
    pages = {
        group: [st.Page(_script(name), title=name.title(), icon=f":material/{icon}:") for name, icon in icons.items()]
        for group, icons in _PAGES.items()
    }
    page = st.navigation(pages, position="top")
    with reported():
        _tidy_up()
        page.run()


@st.cache_resource(ttl=24 * 3600, show_spinner=False)
def _tidy_up() -> None:
    if not read_only():
        with suppress(OSError):  # another process may be doing the same
            delete_unused_uploads()


def _script(page: str) -> str:
    return str(paths.BUNDLE / "pages" / f"{page}.py")


def go_to(page: str, address: dict[str, Any] | None = None, **state: Any) -> None:
    """Opens a page with these values in its widgets. Those in `address` also outlast a reload."""
    st.session_state["arriving"] = (address or {}) | state
    st.switch_page(_script(page), query_params=address)


def heading(title: str, purpose: str) -> None:
    arriving = st.session_state.pop("arriving", None)
    st.session_state.update(arriving or {})
    if st.session_state.get("page") != title:  # each page has an address of its own
        st.session_state.update(page=title, address={})
    st.title(title, anchor=False)
    st.caption(purpose)
    if message := st.session_state.pop("confirmation", None):
        st.toast(plain(message), icon=":material/check:", duration="long")
    if message := st.session_state.pop("warning", None):
        warn([message])
    if arriving is not None:  # Streamlit would keep the last page's place
        scroll_to('[data-testid="stMainBlockContainer"]', "start")


def show_wide(figure: Any, key: str) -> None:
    st.container(key="wide").plotly_chart(figure, config={"displayModeBar": False}, key=key)


def scroll_to(selector: str, block: str) -> None:
    script = f"setTimeout(() => document.querySelector('{selector}')?.scrollIntoView({{block: '{block}'}}), 500)"
    st.html(f"<script>{script} // {time.time()}</script>", unsafe_allow_javascript=True)


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    place = st.empty()
    shown = -1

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
