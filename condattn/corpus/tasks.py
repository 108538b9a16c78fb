"""The things that are asked of a corpus, from settings by their names.

The command line, `Corpus`, the page and a job all come through here. The files that settings name are read here
too, apart from the corpus itself, which `Source` streams.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from condattn.core.errors import UserError, unknown
from condattn.core.mentions import mention
from condattn.core.progress import Watcher
from condattn.core.settings import built, declared, flags_of
from condattn.corpus import config
from condattn.corpus.concordance import Hit, find_hits, word_list
from condattn.corpus.findings import CoderAgreement, ShareFindings
from condattn.corpus.scores import Scoring
from condattn.corpus.source import Notices, Source
from condattn.data.knowledge import Knowledge
from condattn.data.records import Lexicon
from condattn.files.lexicon_layout import LexiconFormat
from condattn.files.sheets import check_sheet_name
from condattn.files.typed_entries import typed_entry
from condattn.resources import library

if TYPE_CHECKING:  # these bring scikit-learn and Matplotlib, which scoring and finding do without
    from condattn.corpus.agreement import Dispute
    from condattn.corpus.growing import Candidate
    from condattn.corpus.selection import Pick

Settings = Mapping[str, Any]


def open_source(values: Settings, watcher: Watcher, jobs: int | None = None, scheduler: str | None = None) -> Source:
    if not values.get("input"):
        raise UserError(f"Give the corpus with {mention('input')}.")
    return Source(built(config.CorpusFile, values), watcher, jobs, scheduler)


def _refuse_strays(task: str, values: Settings) -> None:
    known = [name for each in (*config.SETTINGS[task], config.CorpusFile) for name in declared(each)]
    if strays := [name for name in values if name not in known]:
        raise unknown("setting", strays[0], known)


def score(source: Source, values: Settings) -> Scoring:
    _refuse_strays("score", values)
    wanted = built(config.ScoreConfig, values)
    return Scoring(source, library.load_lexicons(wanted.lexicons, built(LexiconFormat, values)), wanted)


def find(source: Source, values: Settings) -> Iterator[Hit]:
    _refuse_strays("find", values)
    wanted = built(config.FindConfig, values)
    return find_hits(source, library.load_lexicons(wanted.lexicons, built(LexiconFormat, values)), wanted)


def shares(source: Source, values: Settings, out: Path | None) -> ShareFindings:
    _refuse_strays("shares", values)
    return _measure(source, values, None, out)


def regress(source: Source, values: Settings, out: Path | None) -> ShareFindings:
    """The shares, with their `regression`."""
    _refuse_strays("regress", values)
    return _measure(source, values, built(config.RegressConfig, values), out)


def _measure(
    source: Source, values: Settings, regression: config.RegressConfig | None, out: Path | None
) -> ShareFindings:
    from condattn.corpus.groups import Groups
    from condattn.corpus.labelled import data_files, read_labels
    from condattn.corpus.regression import columns_in
    from condattn.corpus.report import check_folder, write_report
    from condattn.corpus.shares import measure_shares

    if out:
        check_folder(out)
    labels = built(config.LabelFiles, values)
    labels_format = built(config.LabelledFormat, values)
    grouping = built(config.Grouping, values)
    model = built(config.ModelConfig, values)
    lexicon_format = built(LexiconFormat, values)
    settings = (source.file, labels, labels_format, grouping, model, lexicon_format)

    groups = Groups(source, grouping)
    columns = [*groups.columns, *(columns_in(source, regression) if regression else ())]
    knowledge = _knowledge(model, lexicon_format)
    labelled = read_labels(source, data_files(labels, labels_format), columns, knowledge.codebook)
    found = measure_shares(
        source,
        labelled,
        knowledge,
        groups=groups,
        model=model,
        report=built(config.ReportConfig, values),
        regression=regression,
        flags=[flag for each in settings for flag in flags_of(each)],
    )
    if out:
        write_report(out, found)
    return found


def _knowledge(model: config.ModelConfig, options: LexiconFormat) -> Knowledge:
    return Knowledge(library.load_lexicons(model.lexicons, options), library.load_codebook(model.codebook, options))


def agreement(source: Notices, values: Settings, out: Path | None) -> tuple[CoderAgreement, list["Dispute"]]:
    """It needs no corpus. `out` is a sheet of the rows in dispute."""
    from condattn.corpus.agreement import disputes_in, measure_agreement, write_disputes
    from condattn.corpus.labelled import data_files, read_labels

    _refuse_strays("agreement", values)
    if out:
        check_sheet_name(out)
    if not (files := data_files(built(config.LabelFiles, values), built(config.LabelledFormat, values))):
        raise UserError(f"Give the coders' labels with {mention('data')}.")
    file = built(config.AgreementConfig, values).codebook
    labelled = read_labels(source, files, codebook=library.load_codebook(file), of_coders=True)
    found = measure_agreement(labelled.judgements, labelled.target)
    disputes = disputes_in(labelled.judgements)
    if out:
        write_disputes(out, disputes, labelled.target)
    return found, disputes


def next_rows(source: Source, values: Settings, out: Path | None) -> list["Pick"]:
    from condattn.corpus.batches import drawn_before
    from condattn.corpus.labelled import data_files, read_labels
    from condattn.corpus.selection import classes_known, random_rows, uncertain_rows, write_sheet

    _refuse_strays("next", values)
    wanted = built(config.NextConfig, values)
    if out:
        check_sheet_name(out)
    labels = built(config.LabelFiles, values)
    files = data_files(labels, built(config.LabelledFormat, values))
    model = built(config.ModelConfig, values)
    knowledge = _knowledge(model, built(LexiconFormat, values))

    labelled = None
    if wanted.pick == config.RANDOM:
        folder = out.parent if out and wanted.seed is None else None  # a seed draws the same rows wherever they go
        picks = random_rows(source, drawn_before(source, files, folder), wanted)
        if out:
            with suppress(UserError):  # nothing may be labelled yet
                labelled = read_labels(Notices(Watcher()), files, codebook=knowledge.codebook)
    else:
        if files:
            labelled = read_labels(source, files, codebook=knowledge.codebook)
        picks = uncertain_rows(source, labelled, knowledge, config=wanted, model=model, task=labels.task)
    if out:
        write_sheet(out, source, picks, wanted.pick, classes_known(labelled, knowledge.codebook, model, labels.task))
    return picks


def lexicon_to_grow(values: Settings) -> Lexicon:
    _refuse_strays("grow", values)
    wanted = built(config.GrowConfig, values)
    if bool((seeds := word_list(wanted.seeds)).words) == bool(wanted.lexicon):
        raise UserError(f"Give either a few words to start from or {mention('lexicon')}.")
    return library.load_lexicon(wanted.lexicon, built(LexiconFormat, values)) if wanted.lexicon else seeds


def grow(source: Source, values: Settings, out: Path | None) -> list["Candidate"]:
    """Words of the user's own are seeds too. `out` is the lexicon with them and with every candidate."""
    from condattn.corpus.growing import grown, suggest, write_lexicon

    wanted = built(config.GrowConfig, values)
    if out:
        check_sheet_name(out)
    lexicon = lexicon_to_grow(values)
    source.check([lexicon] if wanted.lexicon else [], wanted.columns)
    lexicon = grown(lexicon, [typed_entry(each, [lexicon]) for each in wanted.add])
    candidates = suggest(source, lexicon, wanted)
    if out:
        write_lexicon(out, grown(lexicon, candidates), candidates)
        if not lexicon.shareable:
            source.warn(f"The terms of {lexicon.name} forbid passing {out.name} on.")
    return candidates
