"""Pictures, singly or in a folder or zip."""

import io
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT

from condattn.core import limits
from condattn.core.errors import UserError
from condattn.core.wording import folded, listed, quoted
from condattn.files.opening import opened

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF")
_LONGEST_SIDE = 896  # no encoder reads more, and no page shows more
# Values of those TIFF tags.
_SIGNED = 2
_WHITE_IS_ZERO = 0


class DamagedPicture(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is damaged, or is no JPEG, PNG, WebP or TIFF. Save it again as one of those.")


def picture_bytes(path: Path) -> bytes:
    with opened(path, limits.PICTURE_BYTES) as stream:
        return stream.read()


def decoded_picture(data: bytes, name: str) -> Image.Image:
    """Upright, in RGB, and white where it was transparent."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as stored:
            if stored.width * stored.height > limits.PICTURE_PIXELS:
                raise Image.DecompressionBombError
            stored.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
            picture = _in_eight_bits(ImageOps.exif_transpose(stored), getattr(stored, "tag_v2", {})).convert("RGBA")
    except Image.DecompressionBombError as error:
        most = limits.PICTURE_PIXELS // 10**6
        raise UserError(f"{name} has more than the limit of {most} million pixels. Make it smaller.") from error
    except Exception as error:  # Pillow's decoders raise many kinds
        raise DamagedPicture(name) from error
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def _in_eight_bits(picture: Image.Image, tags: Mapping[int, Any]) -> Image.Image:
    """Pillow would clip deeper greys at 255, which leaves them white. A dark picture stays dark."""
    if picture.mode[0] not in "IF":
        return picture
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0).clip(min=0)
    if (bits := tags.get(BITSPERSAMPLE, [16])[0]) <= 16:
        white = 2 ** (bits - (_SIGNED in tags.get(SAMPLEFORMAT, ()))) - 1
    else:  # 32 bits have no agreed white, so it is the first usual one that no pixel passes
        white = next(usual for usual in (1, 255, 65535, values.max()) if usual >= values.max())
    shares = 1 - values / white if tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO else values / white
    return Image.fromarray((255 * shares).round().astype(np.uint8))


class Album:
    """A folder or a zip of pictures. A zip is read where it lies, and nothing is unpacked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._zip = None if path.is_dir() else _opened_zip(path)
        files = self._zip.namelist() if self._zip else (file.relative_to(path).as_posix() for file in path.rglob("*"))
        self._by_stem = defaultdict(list)
        for file in files:
            name = _spelled(file)
            if name.suffix in SUFFIXES and not name.name.startswith("."):  # macOS adds ._name.jpg
                self._by_stem[name.stem].append(file)
                if len(self._by_stem) > limits.PICTURES:
                    raise UserError(f"{path.name} has more than the limit of {limits.PICTURES:,} pictures. Use fewer.")
        if not self._by_stem:
            raise UserError(f"{path.name} holds no JPEG, PNG, WebP or TIFF. Give the folder or zip with the pictures.")

    def find(self, written: str) -> str | None:
        """In any letter case, with or without its ending, and with as many of its folders as tell it from others."""
        wanted = _spelled(written)
        stem = wanted.stem if wanted.suffix in SUFFIXES else wanted.name

        def likeness(file: str) -> tuple[int, bool, bool]:
            name = _spelled(file)
            pairs = zip(name.parent.parts[::-1], wanted.parent.parts[::-1], strict=False)
            alike = [ours == theirs for ours, theirs in pairs]
            return (alike.index(False) if False in alike else len(alike)), name.name == wanted.name, name == wanted

        ranked = sorted(self._by_stem.get(stem, ()), key=likeness, reverse=True)
        if len(ranked) > 1 and likeness(ranked[0]) == likeness(ranked[1]):
            raise UserError(f"{quoted(written)} may be any of {listed(ranked)}. Write its folder before it.")
        return ranked[0] if ranked else None

    def read(self, file: str) -> bytes:
        size = self._zip.getinfo(file).file_size if self._zip else (self.path / file).stat().st_size
        if size > limits.PICTURE_BYTES:
            raise limits.too_large(Path(file), limits.PICTURE_BYTES)
        try:
            return self._zip.read(file) if self._zip else (self.path / file).read_bytes()
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, IsADirectoryError) as error:
            raise DamagedPicture(file) from error


def _spelled(name: str) -> PurePosixPath:
    return PurePosixPath(folded(name).replace("\\", "/"))


def _opened_zip(path: Path) -> zipfile.ZipFile:
    if not path.exists():
        raise UserError(f"There is no folder or zip at {path}. Check the name.")
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise UserError(
            f"{path.name} is no zip, or is cut short. Give a folder of pictures, or a whole zip."
        ) from error
    for member in archive.infolist():
        name = PureWindowsPath(member.filename)  # which takes both kinds of slash
        if name.anchor or ".." in name.parts:
            raise UserError(f"{path.name} holds {quoted(member.filename)}, which is outside its folder. Zip it again.")
        if member.flag_bits & 1:
            raise UserError(f"{path.name} has a password. Unpack it, and give the folder.")
    return archive
