"""The Train page's form."""

from typing import Any

import pandas as pd
import streamlit as st

from condattn.classify.codebooks import classes_alone
from condattn.classify.config import DEFAULT_LEXICONS, MAIN, Config, Recipe, model_name
from condattn.classify.experiments.plan import Plan
from condattn.classify.explain.coverage import Coverage, coverage
from condattn.classify.inputs import dataset_with, without_rows
from condattn.classify.jobs import start_plan
from condattn.classify.presets import PAPER, PRESETS, with_preset
from condattn.classify.suitability import matches_any, no_match, unsuited_embedder, unsuited_lexicons, with_language
from condattn.classify.variants import BASELINE, DEFAULT_VARIANT, GUIDED, PAPER_VARIANTS, VARIANTS
from condattn.core.errors import UserError
from condattn.core.hardware import choose_hardware
from condattn.data.codebook import Codebook
from condattn.data.records import Dataset
from condattn.data.targets import RATING, Classes, Target
from condattn.files.dataset_file import DataFile, read_labelled
from condattn.files.lexicon_layout import LexiconFormat
from condattn.resources import library
from condattn.resources.encoders import ALL, LORA, LSTM, OWN_ENCODERS, SUGGESTED, TOP, require_transformers
from condattn.text.corpus import Reading
from condattn.text.entries import match_to_tokens, notes_on
from condattn.text.vector_choice import word_vectors
from condattn.ui import choices
from condattn.ui.frame import scroll_to
from condattn.ui.inputs import Lexicons, ask_for_data, ask_for_lexicons, ask_for_reading, wants_a_file
from condattn.ui.memory import expander, kept
from condattn.ui.messages import page_message, plain, reported, warn
from condattn.ui.resources import version_of
from condattn.ui.train.codebook import CodebookChoice, ask_for_codebook, switch_codebook
from condattn.ui.uploads import cached

_WITHOUT_LABELS = (
    "No row is labelled, so the models learn from the codebook, and have no score. The baseline is left out."
)
_OURS = "Our defaults"
_PAPERS = "The paper's settings"
_ENCODERS = {"One-way LSTM, as in the paper": LSTM, "Two-way LSTM": "bilstm", "Convolution over three words": "conv"}
_TUNING = {"Nothing: it stays frozen": None, "Its top layers": TOP, "LoRA adapters": LORA, "All of it": ALL}
_CLASS_WEIGHTS = {
    "As suits the metric": None,
    "As much as common ones": True,
    "No extra: give the likeliest class": False,
}


def show_form() -> None:
    dataset = lexicons = source = target = None
    is_readable = False
    with reported():
        source = ask_for_data("train", for_training=True)
        target = _target_of(source) if source else None
        is_readable = True
    about_rows = st.container()  # a codebook may add classes, and lets them have few rows
    preset = _ask_for_preset()
    codebook = None
    with reported():
        is_offered = is_readable and (target.TASK != RATING if target else wants_a_file("train"))
        codebook = ask_for_codebook(target) if is_offered else CodebookChoice()
    with about_rows, reported():
        if codebook and is_readable and (source or (codebook.given and codebook.unlabelled)):
            dataset = _dataset(source, version_of(source or ""), codebook.given, codebook.unlabelled)
    if dataset:
        with about_rows:
            sizes = ", ".join(f"{len(split):,} {name}" for name, split in dataset.splits.items())
            st.caption(f"{sizes} rows." if source else _WITHOUT_LABELS)
            warn(dataset.warnings)
    elif is_readable and not source and wants_a_file("train"):
        about_rows.caption("No labels yet? Fill in the codebook below, and upload unlabelled texts.")
    with reported():
        lexicons = ask_for_lexicons("train", DEFAULT_LEXICONS)
    suitability = st.container()  # it depends on settings further down
    variants = st.pills(
        "Variants",
        list(VARIANTS),
        selection_mode="multi",
        wrap=True,
        default=[BASELINE, DEFAULT_VARIANT, GUIDED],
        format_func=lambda variant: model_name(variant, MAIN),
        help=f"The paper has {', '.join(PAPER_VARIANTS)}.\n"
        + "".join(f"\n- **{variant.name}**: {variant.plain_words}" for variant in VARIANTS.values()),
        **kept("variants"),
    )
    vector_names = choices.for_form("vectors", here := library.identities_here("vectors"), "set of vectors")
    with expander("More settings", "more_settings"):
        seeds, ablate, settings = _ask_for_settings(vector_names)
    if dataset and not source:
        variants = [variant for variant in variants if variant != BASELINE]
    if preset:
        settings = with_preset(settings | {"preset": preset, "lexicons": ()})
        del settings["lexicons"], settings["codebook"]  # those of the form hold
    vectors = settings["vectors"] if settings["encoder"] in OWN_ENCODERS else None
    ready = False
    with reported():
        choices.require([vectors] if vectors else [], here, "set of vectors", "Word vectors")
        ready = dataset is not None and lexicons is not None

    reading = Recipe().reading
    if ready and dataset and dataset.train and lexicons:
        with suitability, reported():
            reading = _language_of(dataset, settings["language"], settings["match"])
            versions = tuple(map(version_of, (*lexicons.names, vectors or "")))
            warn(_unsuited(lexicons, vectors, reading.tokenizer.language, versions))
            _offer_coverage(lexicons, dataset, reading)

    start = st.button("Start", type="primary", icon=":material/play_arrow:", disabled=not (ready and variants))
    st.caption("To learn whether a lexicon helps, start a study on the **Study** page.")
    if start and ready and dataset and codebook and lexicons is not None:
        with reported():
            if variants != [BASELINE] and dataset.train and (lexicons.names or not codebook.given):
                _check(lexicons, dataset, reading)
            if settings["encoder"] not in OWN_ENCODERS:
                require_transformers()
            choose_hardware(settings["device"])
            data: dict[str, Any] = {"data": source} if isinstance(source, DataFile) else {"dataset": source}
            data |= codebook.settings(is_experiment=seeds > 1 or ablate)
            plan = Plan(
                (Config(lexicons=lexicons.names, lexicon_format=lexicons.format, **data, **settings),),
                tuple(variants),
                seeds,
                ablate=ablate,
            )
            job = start_plan(plan, dataset)
            scroll_to(f".st-key-job-{job.folder.name}", "center")  # after a long form, it would be out of sight


def _ask_for_preset() -> str | None:
    def choose_resources() -> None:
        if st.session_state["train preset"] == _PAPERS:
            switch_codebook(False)
            st.session_state["vectors"] = PRESETS[PAPER]["vectors"]
            st.session_state["train lexicons"] = list(PRESETS[PAPER]["lexicons"])
        else:
            switch_codebook(True)
            st.session_state["vectors"] = Recipe.vectors
            st.session_state["train lexicons"] = list(DEFAULT_LEXICONS)

    chosen = st.segmented_control(
        "Settings",
        [_OURS, _PAPERS],
        default=_OURS,
        required=True,
        on_change=choose_resources,
        help="This also sets “Codebook”, “Lexicons” and “Word vectors”. You can change those, and all else.",
        **kept("train preset"),
    )
    if chosen == _OURS:
        return None
    st.caption("The paper's LSTM of 300 units, with its lexicons and none of our additions. It trains more slowly.")
    return PAPER


def _check(lexicons: Lexicons, dataset: Dataset, reading: Reading) -> None:
    if not lexicons.names:
        raise UserError("Every variant but the baseline needs a lexicon. Choose one, or upload a word list.")
    for value in lexicons.names:
        lexicon = library.load_lexicon(value, lexicons.format)
        if not matches_any(match_to_tokens(lexicon, reading.tokenizer)[0], dataset.train.texts, reading):
            raise UserError(no_match(lexicon.name, dataset.name))


@st.cache_resource(max_entries=2, show_spinner="Reading the data…")
def _dataset(
    source: str | DataFile | None, version: int, codebook: Codebook | None = None, unlabelled: str | None = None
) -> Dataset:
    if source is None:
        assert codebook and unlabelled
        return without_rows(unlabelled, Classes(classes_alone(codebook)))
    return dataset_with(source, codebook)


def _target_of(source: str | DataFile) -> Target:
    if isinstance(source, DataFile):
        target: Target = cached(read_labelled, source).target
        return target
    return _dataset(source, version_of(source), None, None).target


def _language_of(dataset: Dataset, language: str | None, match: str) -> Reading:
    reading, notes = _reading(language, match, dataset.fingerprint, dataset)
    for note in notes:
        st.caption(page_message(note))
    return reading


@st.cache_resource(max_entries=8, show_spinner=False)
def _reading(language: str | None, match: str, fingerprint: str, _dataset: Dataset) -> tuple[Reading, list[str]]:
    notes: list[str] = []
    return with_language(Recipe(language=language, match=match), _dataset.train.texts, notes).reading, notes


def _offer_coverage(lexicons: Lexicons, dataset: Dataset, reading: Reading) -> None:
    if lexicons.names:
        has_own = lexicons.format is not None
        details = expander("How much of the data do they cover?", f"cover {has_own and lexicons.names[0]}", has_own)
        for value in lexicons.names if details.open else ():
            with details, reported():
                _show_coverage(value, lexicons.format, dataset, reading)


@st.cache_resource(max_entries=64, show_spinner=False)
def _unsuited(lexicons: Lexicons, vectors: str | None, language: str, versions: tuple[int, ...]) -> list[str]:
    warnings = unsuited_lexicons([library.load_lexicon(name, lexicons.format) for name in lexicons.names], language)
    return warnings + (unsuited_embedder(word_vectors(vectors), [], Recipe(language=language)) if vectors else [])


@st.cache_resource(max_entries=16, show_spinner="Matching the lexicon to the data…")
def _coverage(
    value: str, format: LexiconFormat | None, key: str, _dataset: Dataset, _reading: Reading
) -> tuple[str, Coverage, list[str]]:
    lexicon = library.load_lexicon(value, format)
    # An upload's notes stand under its preview.
    notes = notes_on(lexicon, _reading.tokenizer) if library.is_named("lexicon", value) else []
    return lexicon.name, coverage(lexicon, _dataset, _reading), notes


def _show_coverage(value: str, format: LexiconFormat | None, dataset: Dataset, reading: Reading) -> None:
    name, found, notes = _coverage(
        value, format, repr((version_of(value), dataset.fingerprint, reading)), dataset, reading
    )
    if not found.matches:
        return warn([no_match(name, dataset.name)])
    tokens = found.overall.tokens
    texts = found.overall.texts
    st.markdown(f"**{plain(name)}** matches {tokens:.1%} of the training tokens, and some in {texts:.0%} of the texts.")
    st.caption(f"{found.negated:.0%} of the matches follow a word like “not”, and are marked as negated.")
    table = pd.DataFrame({"class": name, **vars(shares)} for name, shares in found.by_class.items())
    percent = st.column_config.NumberColumn(format="percent", step=0.001)
    st.dataframe(table, hide_index=True, column_config={"tokens": percent, "texts": percent})
    for title, words in (("Commonest matches", found.matches), ("Commonest misses", found.misses)):
        st.caption(f"**{title}:** " + (plain(", ".join(f"{word} ({count:,})" for word, count in words)) or "none"))
    for note in notes:
        st.caption(page_message(note))


def _ask_for_settings(vector_names: list[str]) -> tuple[int, bool, dict[str, Any]]:
    left, right = st.columns(2)
    seeds = left.number_input(
        "Runs of each variant",
        1,
        100,
        1,
        help="Two or more runs make an experiment, which Results shows.",
        **kept("runs"),
    )
    encoders = _ENCODERS | {f"{name} ({size} MB)": name for name, size in SUGGESTED.items()}
    encoder = st.selectbox(
        "Encoder",
        list(encoders),
        accept_new_options=True,
        help="A pretrained Transformer is downloaded once. Or type a Hub name or a folder.",
        **kept("encoder"),
    )
    encoder = encoders.get(encoder, encoder)
    tune = None
    if encoder not in OWN_ENCODERS:
        about = (
            "Top layers take minutes for 1,000 rows. The other two choices are slow without a GPU. "
            "To resume a stopped run, start it again."
        )
        tune = _TUNING[st.selectbox("Fine-tune", _TUNING, help=about, **kept("tune"))]
    settings = {
        "encoder": encoder,
        "fine_tune": bool(tune),
        "tune": tune,
        "epochs": right.number_input("Epochs, at most", 1, 500, None, placeholder="To suit the rows", **kept("epochs")),
        "vectors": left.selectbox("Word vectors", vector_names, help="Add more in the Library.", **kept("vectors")),
        "device": right.selectbox("Device", ["auto", "cpu", "cuda", "mps"], **kept("device")),
        "seed": left.number_input(
            "Seed", 0, 10**6, 0, disabled=seeds > 1, help="An experiment counts from 0.", **kept("seed")
        ),
        "members": right.number_input(
            "Seeds in each model",
            1,
            20,
            1,
            disabled=bool(tune),
            help="A model that is the mean of several seeds scores higher, and its attention is steadier.",
            **kept("members"),
        ),
        "class_weights": _CLASS_WEIGHTS[right.selectbox("Rare classes count", list(_CLASS_WEIGHTS), **kept("rare"))],
        "learning_rate": left.number_input(
            "Learning rate", 1e-5, 1.0, None, 0.001, "%g", placeholder="To suit the rows", **kept("rate")
        ),
    }
    settings |= {"members": 1} if tune else {}
    settings |= ask_for_reading("train")
    return seeds, st.toggle("Also leave out one lexicon at a time", **kept("ablate")), settings
