"""Starting to train readers."""

from dataclasses import replace
from typing import Any

import streamlit as st

from condattn.qa.config import BASELINE, CONDITIONED, ENCODERS, READER, SQUAD, QAConfig
from condattn.qa.data import load_questions
from condattn.resources import library
from condattn.resources.catalogue import CATALOGUE
from condattn.resources.encoders import SUGGESTED
from condattn.ui.inputs import ask_for_budget, pick_lexicons, wants_own_file
from condattn.ui.memory import kept
from condattn.ui.resources import offer
from condattn.ui.scored_runs import start_runs
from condattn.ui.uploads import LEXICON_TYPES, TABLE_TYPES, ask_how_to_read, upload


def show_form() -> None:
    data: dict[str, Any] = {}
    if wants_own_file("qa", CATALOGUE[SQUAD]):
        file = upload("SQuAD JSON, MRQA JSON Lines, or a table of passage, question and answer", TABLE_TYPES, "qa file")
        if is_ready := file is not None:
            data = {"data": str(file), **ask_how_to_read(file, ["passage", "question", "answer"], "qa")}
    else:
        is_ready = offer(CATALOGUE[SQUAD])
    left, right = st.columns(2)
    about = "The conditioned reader is told which words the question has, their shapes, and what any lexicons say."
    both = [BASELINE, CONDITIONED]
    variants = left.pills("Variants", both, selection_mode="multi", default=both, help=about, **kept("qa variants"))
    encoder = right.selectbox(
        "Encoder", [*ENCODERS, *SUGGESTED], format_func=lambda name: ENCODERS.get(name, name), **kept("qa encoder")
    )
    lexicons = pick_lexicons("qa lexicons")
    own = upload("Or your own word list, such as names of places or products", LEXICON_TYPES, "qa list")
    epochs, runs = ask_for_budget("qa", QAConfig.epochs)
    if st.button("Start", type="primary", icon=":material/play_arrow:", disabled=not (is_ready and variants)):
        plain = QAConfig(**data, encoder=encoder, epochs=epochs)
        known = (*lexicons, str(own)) if own else tuple(lexicons)
        for lexicon in known:
            library.load_lexicon(lexicon)
        configs = [
            replace(plain, variant=each, lexicons=known if each == CONDITIONED else ()) for each in sorted(variants)
        ]
        start_runs(READER, configs, runs, load_questions, "f1")
