"""The Train page's form."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from condattn.errors import UserError
from condattn.experiments.plan import LEAST_RUNS_FOR_A_VERDICT, Plan
from condattn.explanations.coverage import Coverage, coverage, notes_on
from condattn.jobs.training import start_plan
from condattn.model.variants import BASELINE, DEFAULT_VARIANT, GUIDED, VARIANTS
from condattn.resources import library
from condattn.resources.encoders import LSTM, OWN_ENCODERS, SUGGESTED, require_transformers
from condattn.resources.files.dataset_file import DataFile
from condattn.resources.records import Dataset
from condattn.training.config import DEFAULT_LEXICONS, MAIN, Config, model_name
from condattn.training.hardware import choose_hardware
from condattn.ui.frame import plain, reported
from condattn.ui.resources import offer, version_of
from condattn.ui.uploads import LEXICON_TYPES, upload, upload_labelled

_NAMED, _OWN = "A dataset from the library", "Your own file"
_ENCODERS = {"One-way LSTM, as in the paper": LSTM, "Two-way LSTM": "bilstm", "Convolution over three words": "conv"}
_CLASS_WEIGHTS = {"As needed": None, "As much as common ones": True, "No extra": False}


def show_form() -> None:
    dataset = lexicons = source = None
    with reported():
        source = _ask_for_data()
        dataset = _dataset(source, version_of(source)) if source else None
    if dataset:
        _describe(dataset)
    with reported():
        lexicons = _ask_for_lexicons(dataset)
    variants = st.pills(
        "Variants",
        list(VARIANTS),
        selection_mode="multi",
        wrap=True,
        default=[BASELINE, DEFAULT_VARIANT, GUIDED],
        format_func=lambda variant: model_name(variant, MAIN),
        help="The first six are the paper's, and the last is our own.\n"
        + "".join(f"\n- **{variant.name}**: {variant.plain_words}" for variant in VARIANTS.values()),
    )
    with st.expander("More settings"):
        seeds, ablate, settings = _ask_for_settings()

    ready = dataset is not None and lexicons is not None
    with st.container(horizontal=True):
        plain_start = st.button(
            "Start", type="primary", icon=":material/play_arrow:", disabled=not (ready and variants)
        )
        control = st.button("Does the lexicon help?", icon=":material/science:", disabled=not ready)
    st.caption(
        f"**Start** trains the chosen variants. **Does the lexicon help?** trains three models "
        f"{max(seeds, LEAST_RUNS_FOR_A_VERDICT)} times each (no lexicon, `guided` by the lexicon, and by "
        "the lexicon shuffled) and gives a verdict."
    )
    if (plain_start or control) and dataset and lexicons is not None:
        with reported():
            if not lexicons and (control or variants != [BASELINE]):
                raise UserError("Every variant but the baseline needs a lexicon. Choose one, or upload a word list.")
            if settings["encoder"] not in OWN_ENCODERS:
                require_transformers()
            choose_hardware(settings["device"])
            data: dict[str, Any] = {"data": source} if isinstance(source, DataFile) else {"dataset": source}
            plan = Plan((Config(lexicons=lexicons, **data, **settings),), tuple(variants), seeds, ablate=ablate)
            if control:
                plan = replace(plan, variants=(GUIDED,), seeds=max(seeds, LEAST_RUNS_FOR_A_VERDICT), control=True)
            job = start_plan(plan, dataset)
            # After a long form, the new job would be out of sight.
            card = f'document.querySelector(".st-key-job-{job.folder.name}")'
            scroll = f'setTimeout(() => {card}?.scrollIntoView({{behavior: "smooth", block: "center"}}), 700)'
            st.html(f"<script>{scroll}</script>", unsafe_allow_javascript=True)


def _ask_for_data() -> str | DataFile | None:
    if st.segmented_control("Data", [_NAMED, _OWN], default=_NAMED, required=True) == _OWN:
        return upload_labelled("training_file")
    known = {f"{each.name}: {each.about}": each for each in library.resources("dataset")}
    resource = known[st.selectbox("Dataset", list(known), label_visibility="collapsed")]
    return resource.name if offer(resource) else None


@st.cache_resource(max_entries=2, show_spinner="Reading the data…")
def _dataset(source: str | DataFile, version: int) -> Dataset:
    return library.load_dataset(source)


def _describe(dataset: Dataset) -> None:
    st.caption(", ".join(f"{len(split):,} {name}" for name, split in dataset.splits.items()) + " rows.")


def _ask_for_lexicons(dataset: Dataset | None) -> tuple[str, ...]:
    def make_room() -> None:  # the question is whether this list helps, not this list with three others
        st.session_state["lexicons"] = [] if st.session_state["word_list"] else list(DEFAULT_LEXICONS)

    st.session_state.setdefault("lexicons", list(DEFAULT_LEXICONS))
    named = st.multiselect(
        "Lexicons", library.names_here("lexicon"), key="lexicons", placeholder="None from the library"
    )
    own = upload(
        "Or your own word list: words alone, or with scores or categories", LEXICON_TYPES, "word_list", make_room
    )
    lexicons = (*([str(own)] if own else []), *named)
    if own:
        _lexicon_notes(str(own), 0)  # a file that cannot be read is refused here, not in the job
    if dataset and lexicons:
        details = st.expander("How much of the data do they cover?", bool(own), key=f"cover {own}", on_change="rerun")
        for value in lexicons if details.open else ():
            with details:
                _show_coverage(value, dataset)
    return lexicons


@st.cache_resource(max_entries=16, show_spinner="Reading the lexicon…")
def _lexicon_notes(value: str, version: int) -> tuple[str, list[str]]:
    lexicon = library.load_lexicon(value)
    return f"{lexicon.name} ({len(lexicon.words):,} entries)", notes_on(lexicon)


@st.cache_resource(max_entries=16, show_spinner="Matching the lexicon to the data…")
def _coverage(value: str, version: int, fingerprint: str, _dataset: Dataset) -> Coverage:
    return coverage(library.load_lexicon(value), _dataset)


def _show_coverage(value: str, dataset: Dataset) -> None:
    name, notes = _lexicon_notes(value, version_of(value))
    found = _coverage(value, version_of(value), dataset.fingerprint, dataset)
    tokens, texts = found.overall.tokens, found.overall.texts
    st.markdown(f"**{plain(name)}** matches {tokens:.1%} of the training tokens, and some in {texts:.0%} of the texts.")
    st.caption(f"{found.negated:.0%} of the matches follow a word like “not”, and are marked as negated.")
    table = pd.DataFrame({"class": name, **vars(shares)} for name, shares in found.by_class.items())
    percent = st.column_config.NumberColumn(format="percent", step=0.001)
    st.dataframe(table, hide_index=True, column_config={"tokens": percent, "texts": percent})
    for title, words in (("Commonest matches", found.matches), ("Commonest misses", found.misses)):
        st.caption(f"**{title}:** " + (plain(", ".join(f"{word} ({count:,})" for word, count in words)) or "none"))
    for note in notes:
        st.caption(plain(note))


def _ask_for_settings() -> tuple[int, bool, dict[str, Any]]:
    left, right = st.columns(2)
    seeds = left.number_input("Runs of each variant", 1, 100, 1, help="Two or more make an experiment, for Results.")
    encoders = _ENCODERS | {f"{name} ({size} MB)": name for name, size in SUGGESTED.items()}
    encoder = st.selectbox(
        "Encoder",
        list(encoders),
        accept_new_options=True,
        help="A pretrained Transformer is downloaded once and stays frozen. Or type a Hub name or a folder.",
    )
    settings = {
        "encoder": encoders.get(encoder, encoder),
        "epochs": right.number_input("Epochs, at most", 1, 500, Config.epochs),
        "vectors": left.selectbox("Word vectors", library.names_here("vectors"), help="Add more in the Library."),
        "device": right.selectbox("Device", ["auto", "cpu", "cuda", "mps"]),
        "seed": left.number_input("Seed", 0, 10**6, 0, disabled=seeds > 1, help="An experiment counts from 0."),
        "class_weights": _CLASS_WEIGHTS[right.selectbox("Rare classes count", list(_CLASS_WEIGHTS))],
    }
    return seeds, st.toggle("Also leave out one lexicon at a time"), settings
