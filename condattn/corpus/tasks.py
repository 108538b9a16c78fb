"""The things that are asked of a corpus, from settings by their names.

The command line, `Corpus`, the page and a job all come through here.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from condattn.core.errors import UserError, unknown
from condattn.core.mentions import mention
from condattn.core.progress import Watcher
from condattn.core.settings import built, declared
from condattn.corpus import config
from condattn.corpus.concordance import Hit, find_hits, word_list
from condattn.corpus.findings import CoderAgreement, ShareFindings
from condattn.corpus.scores import Scoring
from condattn.corpus.source import Notices, Source
from condattn.data.records import Lexicon
from condattn.files.codebook_file import read_codebook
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
    return Scoring(source, built(config.ScoreConfig, values), built(LexiconFormat, values))


def find(source: Source, values: Settings) -> Iterator[Hit]:
    _refuse_strays("find", values)
    return find_hits(source, built(config.FindConfig, values), built(LexiconFormat, values))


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
    from condattn.corpus.report import check_folder, write_report
    from condattn.corpus.shares import measure_shares

    if out:
        check_folder(out)
    found = measure_shares(
        source,
        built(config.LabelFiles, values),
        built(config.LabelledFormat, values),
        built(config.Grouping, values),
        built(config.ModelConfig, values),
        built(LexiconFormat, values),
        built(config.ReportConfig, values),
        regression,
    )
    if out:
        write_report(out, found)
    return found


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
    labelled = read_labels(source, files, codebook=read_codebook(file) if file else None, of_coders=True)
    found = measure_agreement(labelled.judgements, labelled.target)
    disputes = disputes_in(labelled.judgements)
    if out:
        write_disputes(out, disputes, labelled.target)
    return found, disputes


def next_rows(source: Source, values: Settings, out: Path | None) -> list["Pick"]:
    from condattn.corpus.selection import classes_known, pick_rows, write_sheet

    _refuse_strays("next", values)
    wanted = built(config.NextConfig, values)
    if out:
        check_sheet_name(out)
    labels = built(config.LabelFiles, values)
    options = built(config.LabelledFormat, values)
    model = built(config.ModelConfig, values)
    lexicon = built(LexiconFormat, values)
    picks = pick_rows(source, wanted, labels, options, model, lexicon, out=out)
    if out:
        write_sheet(out, source, picks, wanted.pick, classes_known(labels, options, model, lexicon))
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
    named = [wanted.lexicon] if wanted.lexicon else []
    source.lexicons(named, built(LexiconFormat, values), wanted.columns)  # for its notes and its refusals
    lexicon = grown(lexicon, [typed_entry(each, [lexicon]) for each in wanted.add])
    candidates = suggest(source, lexicon, wanted)
    if out:
        write_lexicon(out, grown(lexicon, candidates), candidates)
        if not lexicon.shareable:
            source.warn(f"The terms of {lexicon.name} forbid passing {out.name} on.")
    return candidates
