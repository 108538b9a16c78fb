"""`condattn align` and `condattn translate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from condattn.align.config import AlignConfig
from condattn.cli.options import with_settings
from condattn.cli.output import Json, bars, emit, emit_json, emit_table, tell
from condattn.core.errors import UserError
from condattn.core.hardware import take_over_process
from condattn.core.settings import built
from condattn.files.lexicon_layout import LexiconFormat

_VECTORS = "Word vectors: a name, a file or a spaCy model."
_REVIEWED = 30  # entries


@with_settings(AlignConfig, without=["header_row"])
def align(
    source: Annotated[str, Argument(help=f"{_VECTORS} In the lexicon's language.")],
    target: Annotated[str, Argument(help=f"{_VECTORS} In the texts' language.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder to make.")] = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Map two languages' word vectors into one space, with a dictionary or without.

    Example: condattn align cc.en.300.vec cc.de.300.vec --out en-de
    """
    config = built(AlignConfig, flags, source=source, target=target)
    from condattn.align.run import align_and_save
    from condattn.cli.watching import ConsoleWatcher

    take_over_process("cpu", "fp32")
    with bars() as progress:
        folder, record = align_and_save(config, out, ConsoleWatcher(progress))
    tell(record.verdict if record.converged else f"Warning: {record.verdict}")
    if json:
        shown = ("converged", "precision_at_1", "coverage", "stability", "seconds")
        return emit_json({"checkpoint": folder} | {name: getattr(record, name) for name in shown})
    emit(f"Saved as {folder}")
    if record.coverage is not None:
        emit(
            f"Test: {record.score_text}, on the {record.coverage:.1%} of {record.test_words:,} words that have vectors"
        )


@with_settings(LexiconFormat)
def translate(
    alignment: Annotated[str, Argument(help="An alignment's folder, or a name from `condattn models list`.")],
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...", help="Words to look up.")] = None,
    lexicon: Annotated[str | None, Option(metavar="NAME|FILE", help="A lexicon to translate.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="The translated lexicon to write.")] = None,
    confidence: Annotated[
        float | None, Option(min=0, max=1, help="Leave out entries below this. Default: 0.4.")
    ] = None,
    reverse: Annotated[bool, Option("--reverse", help="From the target to the source.")] = False,
    top: Annotated[int, Option(min=1, max=1000, help="How many translations of a word.")] = 5,
    json: Json = False,
    **flags: Any,
) -> None:
    """Look words up in the other language, or translate a whole lexicon.

    Example: condattn translate align-en-de --lexicon vader --out vader-de.csv
    """
    if bool(words) == bool(lexicon) or bool(lexicon) != bool(out):
        raise UserError("Give either words, or --lexicon with --out FILE.csv.")
    if out and (out.exists() or out.suffix.lower() != ".csv"):
        raise UserError(f"{out} must be a new file that ends in .csv; nothing is overwritten. Choose another --out.")
    from condattn.align import translation
    from condattn.align.checkpoint import load_alignment
    from condattn.align.record import read_align_record
    from condattn.core.checkpoint import RECORD
    from condattn.core.model_store import find_checkpoint
    from condattn.core.storage import atomic
    from condattn.resources import library

    take_over_process("cpu", "fp32")
    folder = find_checkpoint(alignment)
    loaded = load_alignment(folder)
    if reverse:
        loaded = loaded.reversed()
    record = read_align_record(folder / RECORD)
    if not record.converged:
        tell(f"Warning: {record.verdict}")
    for word, found in zip(words or (), loaded.translate(words or (), top), strict=True):
        if not found:
            tell(f"The alignment has no word {word!r}. Give single words of its {'target' if reverse else 'source'}.")
        if json:
            emit_json({"word": word, "translations": found})
        else:
            emit(f"{word}: {', '.join(found)}")
    if lexicon and out:
        languages = record.languages[:: -1 if reverse else 1]
        original = library.load_lexicon(lexicon, built(LexiconFormat, flags))
        translated = translation.translate_lexicon(loaded, original, languages)
        translated = translated.above(translation.LEAST_CONFIDENCE if confidence is None else confidence)
        with atomic(out) as draft:
            draft.write_bytes(translated.csv_bytes())
        for warning in translation.warnings_on(original, languages[0]):
            tell(f"Warning: {warning}")
        commonest = translated.commonest(_REVIEWED)
        if json:
            summary = {"lexicon": out, "entries": len(translated.words), "terms": translated.terms}
            return emit_json(summary | {"commonest": [entry._asdict() for entry in commonest]})
        emit(f"Wrote {out}. {translated.summary} Its terms: {translated.terms}.")
        emit("The commonest words come first in the file, and matter most. Check them, and delete any wrong row:")
        rows = ((each.word, each.source, f"{each.confidence:.2f}", each.values_in_words) for each in commonest)
        emit_table(["word", "source", "confidence", "values"], rows)
