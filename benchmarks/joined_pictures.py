"""Whether a captioner's attention follows its nouns: the second table of docs/captions.md.

python -m benchmarks.joined_pictures [MODEL...]

Test pictures of two classes are joined side by side. A noun counts if only one half's captions have it, and is a hit if
over half of its attention is on that half. Models of one name share a row, with their mean and range.
"""

import hashlib
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from condattn.caption.captioner import Captioner
from condattn.caption.checkpoint import load_captioner
from condattn.caption.config import BEAM, CaptionConfig
from condattn.caption.data import Captioned, load_pictures
from condattn.caption.vocabulary import numbered, words_of
from condattn.core.checkpoint import RECORD
from condattn.core.model_store import find_checkpoint
from condattn.core.progress import Watcher, no_progress
from condattn.files.picture_file import Album, decoded_picture
from condattn.runs.record import read_scored_run

# The visible things of ucm's training captions, as a language model picked them.
_NOUNS = (
    "airplane airport bank beach boat building bunker bushes car chaparral course court cropland desert diamond "
    "farmland foam forest freeway fuselage grass harbor home house intersection lawn line overpass plant pool river "
    "road roof runway sand sea shadow tank trail tree turf villa water wave weed"
)
SINGULAR = {form: noun for noun in _NOUNS.split() for form in (noun, f"{noun}s")}
HALF = (256, 256)
Pair = tuple[Captioned, Captioned]


def pairs_of(pictures: Sequence[Captioned]) -> list[Pair]:
    """No picture is used twice. A file's name starts with its class."""
    mixed = random.Random(0).sample(pictures, len(pictures))
    return [(one, other) for one, other in zip(mixed[::2], mixed[1::2], strict=False) if one.file[:2] != other.file[:2]]


def write_joined(album: Album, pairs: Sequence[Pair], folder: Path) -> Iterator[Captioned]:
    for number, pair in enumerate(pairs):
        halves = [np.asarray(decoded_picture(album.read(each.file), each.file).resize(HALF)) for each in pair]
        Image.fromarray(np.hstack(halves)).save(file := folder / f"{number}.tif")
        yield Captioned(hashlib.sha256(file.read_bytes()).hexdigest(), file.name, [])


def own_shares(tokens: Sequence[str], attention: np.ndarray, pair: Pair, half: int) -> list[float]:
    """For each noun that is this half's alone, the attention on it. A middle column is split between the two."""
    nouns = [{SINGULAR.get(word) for caption in each.captions for word in words_of(caption)} for each in pair]
    own = nouns[half] - nouns[1 - half] - {None}
    shares = (
        attention.repeat(2, axis=2).reshape(len(tokens), attention.shape[1], 2, -1)[:, :, half].sum(axis=(1, 2)) / 2
    )
    return [float(share) for token, share in zip(tokens, shares, strict=True) if SINGULAR.get(token) in own]


def hit_rates(captioner: Captioner, grids: np.ndarray, pairs: Sequence[Pair]) -> dict[str, float]:
    """A model may write about one half only. So it is also made to write each half's first caption."""
    numbers = {word: at for at, word in enumerate(captioner.words)}
    written = list[float]()
    given = list[float]()
    both = []
    for grid, pair, found in zip(grids, pairs, captioner.describe_grids(grids, BEAM), strict=True):
        halves = []
        for half, picture in enumerate(pair):
            written += own_shares(found.tokens, found.attention, pair, half)
            words = numbered(picture.captions[0], numbers)[1:-1]
            tokens = [captioner.words[word] for word in words]
            halves.append(own_shares(tokens, captioner.attention(grid, words), pair, half))
        given += halves[0] + halves[1]
        both += [min(map(fmean, halves)) > 0.5] if all(halves) else []
    print(f"{len(written)} nouns written, {len(given)} given, {len(both)} of {len(pairs)} pictures", file=sys.stderr)
    return {
        "Nouns that it writes": fmean(share > 0.5 for share in written),
        "Nouns that it is given": fmean(share > 0.5 for share in given),
        "Pictures with both halves right": fmean(both),
    }


def movement(captioner: Captioner, grids: np.ndarray) -> float:
    """In single pictures, the share of attention that moves from one noun to the next: total variation distance."""
    nouns = (
        each.attention[[word in SINGULAR for word in each.tokens]] for each in captioner.describe_grids(grids, BEAM)
    )
    return fmean(moved for each in nouns for moved in np.abs(np.diff(each, axis=0)).sum(axis=(1, 2)) / 2)


def main(names: Sequence[str]) -> None:
    data = load_pictures(CaptionConfig(), Watcher())
    rows = defaultdict(list)
    pairs = pairs_of(test := data.splits["test"])
    with TemporaryDirectory() as place:
        joined = list(write_joined(data.album, pairs, Path(place)))
        for folder in map(find_checkpoint, names):
            captioner = load_captioner(folder)
            found = hit_rates(captioner, captioner.encoder.of_dataset(Album(Path(place)), joined, no_progress), pairs)
            found["Moves between nouns"] = movement(
                captioner, captioner.encoder.of_dataset(data.album, test, no_progress)
            )
            rows[read_scored_run(folder / RECORD).model].append(100 * np.array([*found.values()]))
    print(f"| Model | {' | '.join(found)} |\n|---|{'--:|' * len(found)}")
    for model, runs in rows.items():
        cells = (
            f"{each.mean():.0f} ({each.min():.0f}–{each.max():.0f})" if len(runs) > 1 else f"{each.mean():.0f}"
            for each in np.array(runs).T
        )
        print(f"| {model} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1:] or ["caption-rnn", "caption-transformer"])
