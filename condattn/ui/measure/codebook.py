"""A project's codebook: beside the text that is being labelled, and as a table to edit."""

from html import escape

import streamlit as st

from condattn.core.storage import fingerprint
from condattn.corpus.projects.folder import Project
from condattn.data.codebook import Codebook
from condattn.data.targets import RATING
from condattn.files.codebook_file import read_codebook
from condattn.files.frames import as_codebook
from condattn.ui.codebook_table import edited_codebook
from condattn.ui.messages import confirm
from condattn.ui.uploads import LEXICON_TYPES, TASKS, cached, upload

_KEYWORDS_SHOWN = 12
_STYLE = (
    "<style>.codes {max-height:230px;overflow-y:auto;font-size:.93rem;line-height:1.35} .codes p {margin:0 0 .5rem}"
    ".codes small {opacity:.65;font-size:.85rem}</style>"
)


def show_codebook(codebook: Codebook) -> None:
    lines = []
    for code in codebook.codes:
        keywords = ", ".join(code.keywords[:_KEYWORDS_SHOWN]) + (", …" if code.keywords[_KEYWORDS_SHOWN:] else "")
        below = f"<br><small>{escape(keywords)}</small>" if keywords else ""
        lines.append(f"<p><b>{escape(code.name)}</b>&ensp;{escape(code.description)}{below}</p>")
    st.html(f'{_STYLE}<div class="codes">{"".join(lines)}</div>')


def edit_codebook(project: Project) -> None:
    record = project.record
    key = (
        f"codebook {record.seed} {fingerprint([record.codebook, record.task])}"  # so that it starts from what is saved
    )
    task = st.segmented_control(
        "Each text has", TASKS, default=record.task, format_func=TASKS.__getitem__, required=True, key=f"{key} task"
    )
    codebook = Codebook(())
    if task != RATING:
        table = st.container()
        file = upload("Or fill the table from a file", LEXICON_TYPES, f"{key} file")
        with table:
            rows = edited_codebook(cached(read_codebook, file) if file else project.codebook, f"{key} {file}")
        codebook = read_codebook(as_codebook(rows)) if len(rows) else codebook
    if st.button(
        "Save the codebook", type="primary", disabled=(codebook.codes, task) == (record.codebook, record.task)
    ):
        project.set_codebook(codebook.codes, task)
        confirm("Saved the codebook.")
