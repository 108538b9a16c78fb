"""The tables of docs/languages.md.

python -m benchmarks.alignment               from the records in results/alignments
python -m benchmarks.alignment align-en-de   translated VADER in the texts of tweets_de, against SentiWS
"""

import sys
import zlib
from collections import Counter
from collections.abc import Iterable

from condattn.align.record import read_align_record
from condattn.align.translation import LEAST_CONFIDENCE, translate_lexicon
from condattn.core import paths
from condattn.kinds import load
from condattn.resources.library import load_dataset, load_lexicon
from condattn.text.languages import name_of
from condattn.text.tokenizer import Tokenizer

COMMONEST = 600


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


def print_in_tweets(name: str) -> None:
    alignment = load(name)
    vader = load_lexicon("vader")
    tokenizer = Tokenizer(language="de")
    texts = (text for split in load_dataset("tweets_de").splits.values() for text in split.texts)
    counts = Counter(word for text in texts for word in tokenizer.typed_words(text) if word.isalpha())
    sentiws = load_lexicon("sentiws")
    gold = dict(zip(map(str.lower, sentiws.words), sentiws.values[:, 0], strict=True))
    # The least confidence was chosen on the other half. By a word's beginning, so that its inflections go with it.
    held_out = {word for word, value in gold.items() if value and zlib.crc32(word[:4].encode()) % 2}

    def print_row(way: str, entries: Iterable[tuple[str, float]]) -> None:
        values = dict(entries)
        judged = held_out & values.keys()
        flipped = [word for word in judged if values[word] * gold[word] < 0]
        tokens, *parts = (sum(counts[word] for word in words) for words in (values, judged, flipped))
        shares = f"{len(flipped) / len(judged):.1%} | {parts[1] / parts[0]:.1%}"
        print(f"| {way} | {len(values):,} | {tokens:,} | {parts[0]:,} | {shares} |")

    print("| Way | Entries | Tokens matched | Of those, in that half | Entries flipped | Tokens flipped |")
    print("|---|--:|--:|--:|--:|--:|")
    best = zip(alignment.translate(vader.words, 1), vader.values[:, 0], strict=True)
    print_row("each entry's best translation", ((found[0], value) for found, value in best if found))
    translated = translate_lexicon(alignment, vader, ["en", "de"])
    for least in (0, LEAST_CONFIDENCE, 0.7):
        kept = translated.above(least)
        print_row(f"confidence from {least}", zip(kept.words, kept.values[:, 0], strict=True))

    # Listed for reading, since a count by our own list of function words would prove nothing.
    print(f"\nAmong the {COMMONEST} commonest words:\n")
    print("| Rank | Word | Tokens | Source | Value | SentiWS |\n|--:|---|--:|---|--:|--:|")
    kept = translated.above(LEAST_CONFIDENCE)
    for rank, (word, count) in enumerate(counts.most_common(COMMONEST), 1):
        if word in kept.words:
            at = kept.words.index(word)
            theirs = f"{gold[word]:+.3f}" if word in gold else ""
            print(f"| {rank} | {word} | {count} | {kept.sources[at]} | {kept.values[at, 0]:+.1f} | {theirs} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        print_in_tweets(sys.argv[1])
    else:
        print(report())
