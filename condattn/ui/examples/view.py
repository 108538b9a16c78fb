"""What the Examples page shows of two models."""

from collections.abc import Mapping
from statistics import fmean

import pandas as pd
import streamlit as st

from condattn.classify.explain import faithfulness
from condattn.classify.explain.examples import BROKEN, FIXED, OUTCOMES, Comparison, GrowingComparison
from condattn.classify.explain.movement import mean_moved, moved_between_seeds
from condattn.classify.scores import ClassScores
from condattn.core.wording import counted
from condattn.data.targets import Rating
from condattn.drawing.markup import marked_html
from condattn.files.rationales import spans_of
from condattn.runs.record import named_scores
from condattn.runs.verdict import ALPHA
from condattn.ui.cards import show_cards
from condattn.ui.examples.form import ChosenExamples
from condattn.ui.frame import progress_bar
from condattn.ui.memory import kept
from condattn.ui.messages import plain
from condattn.ui.models import open_in_compare
from condattn.ui.tables import show_scores_by_class

_MOST_ROWS_LISTED = 1000
_WORDS_LISTED = 15
SAMPLES = (30, 100, 500)  # a text takes a third of a second for two models of five seeds
_FIGURES = {
    "comprehensiveness": (
        "Comprehensiveness ↑",
        "How far the answer's probability drops when the top tokens are removed.",
    ),
    "sufficiency": ("Sufficiency ↓", "How far the answer's probability drops when only the top tokens are kept."),
    "kendall_tau": ("Kendall's tau ↑", "Agreement with leave-one-out: 1 is the same order, and 0 is no agreement."),
    "average_precision": ("Average precision ↑", "How near the top the measure ranks the words that people marked."),
    "token_f1": ("Token F1 ↑", "If people marked five words, the share of them among the measure's top five."),
}


def show_counts(comparison: Comparison, is_whole: bool) -> None:
    row = st.container(horizontal=True)  # on a phone, columns would stack one a line
    for outcome, count in comparison.counts.items():
        label = f"{outcome.capitalize()}{' by the second' if outcome in (FIXED, BROKEN) else ''}"
        row.metric(label, f"{count:,}" if is_whole else f"{count:,} so far", width=168)


def read_the_rest(growing: GrowingComparison) -> None:
    with progress_bar(f"Both models are still reading the {len(growing.rows):,} texts") as progress:
        growing.read_the_rest(progress)


def show_verdict(comparison: Comparison) -> None:
    counts = comparison.counts
    p = comparison.mcnemar_p
    direction = "fixes more than it breaks" if counts[FIXED] > counts[BROKEN] else "breaks more than it fixes"
    answer = f"**The second model {direction}**" if p < ALPHA else "**No clear difference** between fixed and broken"
    st.markdown(f"{answer} (McNemar's test, p = {p:.2g}). That holds for these two models: other seeds may differ.")
    if about := comparison.target.about_right:
        st.caption(about)


@st.fragment
def show_texts(choice: ChosenExamples, comparison: Comparison, names: list[str]) -> None:
    outcome_column, class_column, word_column = st.columns([2, 1, 1])
    outcomes = outcome_column.pills("Outcome", OUTCOMES, selection_mode="multi", **kept("outcomes"))
    target = comparison.target
    classes = class_column.multiselect(f"True {target.NOUN}", target.categories, placeholder="Any", **kept("classes"))
    word = word_column.text_input("With the word", live="150ms", type="search", **kept("word"))
    chosen = comparison.select(outcomes, classes, word)
    if not chosen:
        st.info("No text passes these filters. Clear one of them.")
        return
    listed = chosen[:_MOST_ROWS_LISTED]
    first = f", the first {len(listed):,} listed" if len(listed) < len(chosen) else ""
    having = f" with “{plain(word)}”" if word.strip() else ""
    st.caption(f"{counted(len(chosen), 'text')}{having}{first}, by how far attention moved. Click one to see it below.")
    table = pd.DataFrame(
        [
            (each.first.text, target.written(each.truth), each.first.label, each.second.label, each.outcome, each.moved)
            for each in listed
        ],
        columns=["text", f"true {target.NOUN}", "first says", "second says", "outcome", "attention moved"],
    )
    bars = st.column_config.ProgressColumn(format="percent", step=0.01, max_value=1, color="#e69f00")
    key = f"rows {choice.key} {outcomes} {classes} {word}"
    picked = st.session_state.setdefault("picked", {})
    cells = st.dataframe(
        table,
        hide_index=True,
        height=230,
        column_config={"text": st.column_config.TextColumn(width=520), "attention moved": bars},
        on_select="rerun",
        selection_mode="single-cell",
        key=f"{key} {len(comparison.examples)}",  # further texts change the order
    ).selection.cells
    if cells:
        picked[key] = listed[cells[0][0]]
    example = picked.get(key, listed[0])
    answers = [example.first, example.second]
    wrong = f"✗ the true {target.NOUN} is {target.written(example.truth)}"
    notes = [
        f"{name} · {'✓ right' if is_right else wrong}" for name, is_right in zip(names, example.are_right, strict=True)
    ]
    show_cards([model.record.config.title for model in choice.models], notes, answers)
    if marked := comparison.rationales.get(example.first.text):
        st.html(marked_html(example.first.text, spans_of(marked, example.first.text)))
    if st.button("Open in Compare", icon=":material/compare:"):
        open_in_compare([model.folder for model in choice.models], " ".join(example.first.text.split()))


def show_classes(comparison: Comparison, names: list[str]) -> None:
    from condattn.ui import charts  # here, so that the page opens without Altair

    target = comparison.target
    truth = [example.truth for example in comparison.examples]
    for column, name, scores, predictions in zip(
        st.columns(2, gap="large"), names, comparison.scores, comparison.predictions, strict=True
    ):
        with column:
            st.markdown(f"**{plain(name)}** · {named_scores(scores.summary())}")
            if isinstance(target, Rating):
                st.altair_chart(charts.scatter(truth, [each.answer for each in predictions], target.scale))
                continue
            if isinstance(scores, ClassScores):
                st.altair_chart(charts.confusion(scores, target.names))
            show_scores_by_class(scores.counts(), target)


def show_words(comparison: Comparison) -> None:
    st.caption("The mean change in a word's share of attention, from the first model to the second.")
    gained = [shift for shift in comparison.shifts if shift.mean_change > 0]
    lost = [shift for shift in reversed(comparison.shifts) if shift.mean_change < 0]
    for column, title, shifts in zip(st.columns(2), ("Gained most", "Lost most"), (gained, lost), strict=True):
        column.markdown(f"**{title}**")
        rows = [(shift.word, shift.count, f"{100 * shift.mean_change:+.1f}") for shift in shifts[:_WORDS_LISTED]]
        column.dataframe(pd.DataFrame(rows, columns=["word", "times seen", "change (points)"]), hide_index=True)


def show_faithfulness(choice: ChosenExamples, comparison: Comparison, names: list[str]) -> None:
    st.caption(
        "Each measure ranks a text's tokens. It is faithful if removing its top tokens changes the answer, and "
        "plausible if they are those that people marked. The last two rows are what it has to beat."
    )
    texts = [example.first.text for example in comparison.examples]
    sizes = {f"{size:,} texts": size for size in SAMPLES if size < len(texts)} | {f"All {len(texts):,}": len(texts)}
    size = sizes[
        st.segmented_control(
            "Measure on", list(sizes), default=next(iter(sizes)), required=True, **kept(f"sample {len(texts)}")
        )
    ]
    measured, distances = _measure(choice.key, size, choice, texts, names, comparison.rationales)
    figures = {
        field: st.column_config.NumberColumn(title, help=meaning, format="%.2f")
        for field, (title, meaning) in _FIGURES.items()
    }
    for name, each in zip(names, measured, strict=True):
        marked = f" People marked a part of {each.marked_texts:,} of these texts." if each.marked_texts else ""
        st.markdown(
            f"**{plain(name)}** puts {each.attention_on_lexicon_words:.0%} of its attention on lexicon words, which "
            f"are {each.share_of_lexicon_words:.0%} of the tokens.{marked}"
        )
        table = pd.DataFrame(list(each.measures.values()), list(each.measures)).dropna(axis=1, how="all")
        st.dataframe(table, column_config=figures, row_height=28)
    st.markdown("**Is the difference in attention more than seed noise?** The mean share of attention that moves:")
    st.markdown("\n".join(f"- {plain(between)}: **{share:.1%}**" for between, share in distances.items()))
    if len(distances) == 1:
        st.caption("Train either model again with another seed to see how much of this is noise.")


@st.cache_resource(max_entries=8, show_spinner=False)
def _measure(
    key: str, size: int, _choice: ChosenExamples, _texts: list[str], _names: list[str], _rationales: Mapping[str, str]
) -> tuple[list[faithfulness.Faithfulness], dict[str, float]]:
    sample = faithfulness.sample_of(_texts, size)
    lexicons = faithfulness.lexicons_of(_choice.predictors)
    readings = [predictor.predict(sample) for predictor in _choice.predictors]
    measured = []
    distances = {"between the two models": mean_moved(*readings)}
    for model, predictor, name, reading in zip(_choice.models, _choice.predictors, _names, readings, strict=True):
        with progress_bar(f"Removing tokens for {name}") as progress:
            measured.append(faithfulness.faithfulness(predictor, sample, lexicons, progress, _rationales))
        if reading[0].members:
            distances[f"between two seeds of {name}"] = fmean(map(moved_between_seeds, reading))
        elif reseeded := _choice.task.reseeded(model):
            distances[f"between two seeds of {name}"] = mean_moved(reading, reseeded.predict(sample))
    return measured, distances
