"""The tables of docs/languages.md.

python -m benchmarks.alignment                  from the records in results/alignments
python -m benchmarks.alignment ALIGNMENT HALF   translated VADER's signs against SentiWS's; HALF is tuning or report
"""

import sys
import zlib
from collections.abc import Iterable

from condattn.align.record import read_align_record
from condattn.align.translation import LEAST_CONFIDENCE, translate_lexicon
from condattn.core import paths
from condattn.kinds import load
from condattn.resources.library import load_lexicon
from condattn.text.languages import name_of


def report() -> str:
    lines = [
        "| Pair | Start | Words | P@1 | Coverage | Minutes | Objective | By chance | Stability | Converged |",
        "|---|---|--:|--:|--:|--:|--:|--:|--:|---|",
    ]
    files = [*sorted(paths.BUNDLE.glob("results/alignments/*.json")), paths.BUNDLE / "checkpoints/align-en-de/run.json"]
    for run in map(read_align_record, files):
        cells = [
            " to ".join(name_of(code or "") for code in run.languages),
            run.config.start_in_words,
            " / ".join(f"{count:,}" for count in dict.fromkeys(run.words)),
            *(f"{share:.1%}" for share in (run.precision_at_1, run.coverage)),
            f"{run.seconds / 60:.1f}",
            *(f"{value:.2f}" for value in (run.objectives[-1], run.objective_by_chance, run.stability)),
            "yes" if run.converged else "**no**",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def print_flips(name: str, half: str) -> None:
    alignment, vader, sentiws = load(name), load_lexicon("vader"), load_lexicon("sentiws")
    # By a word's beginning, so that its inflections are in its half.
    words = zip(map(str.lower, sentiws.words), sentiws.values[:, 0], strict=True)
    gold = {
        word: value for word, value in words if zlib.crc32(word[:4].encode()) % 2 == ("tuning", "report").index(half)
    }

    def print_row(way: str, entries: Iterable[tuple[str, float]]) -> None:
        values = dict(entries)
        flips = [value * gold[word] < 0 for word, value in values.items() if gold.get(word)]
        print(f"| {way} | {len(values):,} | {len(flips):,} | {sum(flips) / len(flips):.1%} |")

    best = zip(alignment.translate(vader.words, 1), vader.values[:, 0], strict=True)
    print_row("each entry's best translation", ((found[0], value) for found, value in best if found))
    translated = translate_lexicon(alignment, vader)
    for least in (0, LEAST_CONFIDENCE, 0.7):
        kept = translated.above(least)
        print_row(f"confidence from {least}", zip(kept.words, kept.values[:, 0], strict=True))


if __name__ == "__main__":
    print_flips(*sys.argv[1:]) if sys.argv[1:] else print(report())
