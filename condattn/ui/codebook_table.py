"""A codebook as a table to edit, for Train and Measure alike."""

import pandas as pd
import streamlit as st

from condattn.data.codebook import Codebook
from condattn.files.codebook_file import COLUMNS, DESCRIPTION, KEYWORDS, written_keywords


def edited_codebook(start: Codebook, key: str) -> pd.DataFrame:
    """The filled rows. An editor forgets its edits on another page, so it then starts again from the latest table."""
    state = st.session_state
    if key not in state:
        rows = [[code.name, written_keywords(code.keywords), code.description] for code in start.codes]
        first = pd.DataFrame(rows or [["", "", ""], ["", "", ""]], columns=list(COLUMNS), dtype=str)
        state[f"{key} start"] = state.get(f"{key} latest", first)
    columns = {
        KEYWORDS: st.column_config.TextColumn(
            width="medium", help="Words, phrases and wildcards: late, on hold, wait*"
        ),
        DESCRIPTION: st.column_config.TextColumn(width="medium", help="A sentence, if you like."),
    }
    table = st.data_editor(state[f"{key} start"], hide_index=True, num_rows="dynamic", column_config=columns, key=key)
    table = table.fillna("").reset_index(drop=True)
    state[f"{key} latest"] = table
    return table[(table != "").any(axis=1)]
