"""Attention over a picture: light where it rests, and dark elsewhere."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from condattn.drawing.figure import PNG_ZOOM, paste_label
from condattn.drawing.layout import Label, Style

_DIMMEST = 0.18
_TILE = 224
_GAP = 12
_WORD_HEIGHT = 34
_ACROSS = 6


def fitted(picture: Image.Image, pixels: int) -> Image.Image:
    """With its longer side at this length."""
    width, height = (max(round(pixels * side / max(picture.size)), 1) for side in picture.size)
    return picture.resize((width, height))


def lit(picture: Image.Image, grid: np.ndarray) -> Image.Image:
    """The region with the most attention keeps its full brightness."""
    shares = Image.fromarray((grid / grid.max()).astype(np.float32)).resize(picture.size, Image.Resampling.BICUBIC)
    light = _DIMMEST + (1 - _DIMMEST) * np.asarray(shares).clip(0, 1) ** 0.5  # the root, as eyes judge brightness
    return Image.fromarray((np.asarray(picture) * light[:, :, None]).astype(np.uint8))


def strip(picture: Image.Image, words: Sequence[str], grids: np.ndarray, file_type: str = "png") -> bytes:
    """The picture, and then a tile for each word, as PNG or PDF."""
    small = fitted(picture, _TILE)
    tiles = [("", small), *((word, lit(small, grid)) for word, grid in zip(words, grids, strict=True))]
    width = _TILE + _GAP
    height = small.height + _WORD_HEIGHT + _GAP
    size = min(len(tiles), _ACROSS) * width + _GAP, math.ceil(len(tiles) / _ACROSS) * height + _GAP
    figure = Image.new("RGB", size, "white")
    for position, (word, tile) in enumerate(tiles):
        left = _GAP + position % _ACROSS * width
        top = _GAP + position // _ACROSS * height
        figure.paste(tile, (left, top + _WORD_HEIGHT))
        paste_label(figure, Label(left / PNG_ZOOM, (top + _WORD_HEIGHT - 9) / PNG_ZOOM, 0, word, Style(8)))
    buffer = io.BytesIO()
    figure.save(buffer, file_type, resolution=200)
    return buffer.getvalue()
