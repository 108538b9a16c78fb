"""Describing pictures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from condattn.caption.beam import beam_search
from condattn.caption.config import BEAM, WIDEST_BEAM
from condattn.caption.model import Decoder, Regions
from condattn.caption.novelty import NoveltyDetector
from condattn.caption.regions import RegionEncoder
from condattn.caption.vocabulary import START
from condattn.core.errors import UserError
from condattn.files.picture_file import picture_bytes

FAR_FROM_TRAINING = "This picture is far from all that the model was trained on, so expect a wrong caption."
_PICTURES_AT_ONCE = 32


@dataclass(frozen=True)
class Description:
    tokens: list[str]
    attention: np.ndarray  # [tokens, side, side], row by row from the top; each grid sums to 1
    far_from_training: bool

    @property
    def caption(self) -> str:
        return " ".join(self.tokens)


@dataclass(frozen=True, repr=False)
class Captioner:
    model: Decoder
    encoder: RegionEncoder
    words: list[str]
    novelty: NoveltyDetector

    def describe(self, pictures: Iterable[str | Path] | str | Path, beam: int = BEAM) -> list[Description]:
        """One for each file."""
        if not 1 <= beam <= WIDEST_BEAM:
            raise UserError(f"beam is {beam}, and must be from 1 to {WIDEST_BEAM}.")
        files = [Path(each).expanduser() for each in ([pictures] if isinstance(pictures, str | Path) else pictures)]
        grids = [self.encoder.of_file(picture_bytes(file), file.name) for file in files]
        return list(self.describe_grids(np.array(grids), beam))

    @torch.inference_mode()
    def describe_grids(self, grids: np.ndarray, beam: int) -> Iterator[Description]:
        model = self.model.eval()
        for start in range(0, len(grids), _PICTURES_AT_ONCE):
            batch = grids[start : start + _PICTURES_AT_ONCE]
            captions = beam_search(model, self._regions(batch), beam)
            for grid, found, is_novel in zip(batch, captions, self.novelty.is_novel(batch), strict=True):
                yield Description([self.words[word] for word in found], self.attention(grid, found), is_novel)

    @torch.inference_mode()
    def attention(self, grid: np.ndarray, words: list[int]) -> np.ndarray:
        """[words, side, side], if the model wrote these words about the picture."""
        regions = self._regions(grid[None])
        shares = self.model.posterior(regions, torch.tensor([[[START, *words]]], device=regions.h.device))
        return shares.view(-1, *grid.shape[:2]).cpu().numpy()

    def _regions(self, grids: np.ndarray) -> Regions:
        return self.model.see(torch.tensor(grids, device=self.model.centre.device))
