"""The pictures that a captioner learns from, is chosen by and is tested on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from condattn.caption.config import UCM, CaptionConfig
from condattn.core.errors import UserError
from condattn.core.progress import Watcher
from condattn.core.storage import fingerprint
from condattn.core.wording import counted, listed
from condattn.data.splitting import held_groups
from condattn.files.caption_file import CaptionFormat, read_captions
from condattn.files.picture_file import Album, DamagedPicture, decoded_picture
from condattn.resources import library

_SHARE = 0.1
_MOST_HELD = 1_000
_MOST_NAMED = 20


class Captioned(NamedTuple):
    digest: str  # of the picture's file
    file: str
    captions: list[str]


@dataclass(frozen=True)
class PictureSet:
    name: str
    album: Album
    splits: dict[str, list[Captioned]]  # train, validation and test
    warnings: list[str]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([[(each.digest, each.captions) for each in split] for split in self.splits.values()])


def load_pictures(config: CaptionConfig, watcher: Watcher) -> PictureSet:
    warnings: list[str] = []
    if config.pictures and config.captions:
        album = Album(Path(config.pictures).expanduser())
        name = album.path.resolve().stem
        train_file = Path(config.captions)
        test_file = None
    else:
        name = UCM
        folder = library.downloaded(UCM)
        if not (folder / "images").is_dir():
            raise UserError(
                f"condattn cannot download the pictures of {UCM}. Put UC Merced's in {folder / 'images'}, under the "
                "names that the captions beside that folder give them."
            )
        album = Album(folder / "images")
        train_file = folder / "trainuc.txt"
        test_file = folder / "testuc.txt"
    test_file = Path(config.test_captions) if config.test_captions else test_file
    train = _read(train_file, config, album, watcher, warnings)
    if test_file:
        test = _read(test_file, config, album, watcher, warnings)
        tested = {each.digest for each in test}
        if both := [each.file for each in train if each.digest in tested]:
            warnings.append(f"Left out of training {counted(len(both), 'picture')} also tested on: {listed(both)}.")
            train = [each for each in train if each.digest not in tested]
    else:
        train, test = _hold_out(train)
    train, validation = _hold_out(train)
    for warning in warnings:
        watcher.warn(warning)
    return PictureSet(name, album, {"train": train, "validation": validation, "test": test}, warnings)


def _read(path: Path, options: CaptionFormat, album: Album, watcher: Watcher, warnings: list[str]) -> list[Captioned]:
    """Copies of a picture become one, with all their captions."""
    by_picture, notes, of_file = read_captions(path.expanduser(), options)
    for note in notes:
        watcher.note(note)
    found: dict[str, Captioned] = {}
    missing = []
    damaged = []
    for done, (written, captions) in enumerate(by_picture.items()):
        watcher.stage("Checking the pictures", done / len(by_picture))
        if (file := album.find(written)) is None:
            missing.append(written)
            continue
        try:
            data = album.read(file)
            decoded_picture(data, file)
        except DamagedPicture:
            damaged.append(file)
        else:
            digest = hashlib.sha256(data).hexdigest()
            found.setdefault(digest, Captioned(digest, file, [])).captions.extend(captions)
    skipped = []
    if damaged:
        skipped.append(f"Skipped {counted(len(damaged), 'damaged picture')}: {listed(damaged, _MOST_NAMED)}.")
    if missing:
        names = listed(missing, _MOST_NAMED)
        skipped.append(f"Skipped {counted(len(missing), 'picture')} not in {album.path.name}: {names}.")
    if not found:
        raise UserError(" ".join([f"No picture that {path.name} names can be used.", *skipped]))
    warnings += of_file + skipped
    return sorted(found.values())


def _hold_out(pictures: list[Captioned]) -> tuple[list[Captioned], list[Captioned]]:
    if len(pictures) < 2:
        raise UserError("There are too few pictures to hold some out. Give three or more, and hundreds for real work.")
    held = held_groups([each.digest for each in pictures], min(_SHARE, _MOST_HELD / len(pictures)))
    return [each for each in pictures if each.digest not in held], [each for each in pictures if each.digest in held]
