"""Describing pictures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from condattn.caption.beam import beam_search
from condattn.caption.config import BEAM, WIDEST_BEAM
from condattn.caption.model import Decoder
from condattn.caption.novelty import NoveltyDetector
from condattn.caption.regions import RegionEncoder
from condattn.caption.vocabulary import START
from condattn.core.errors import UserError
from condattn.resources.files.picture_file import picture_bytes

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
        model, side = self.model.eval(), self.model.shape.side
        for start in range(0, len(grids), _PICTURES_AT_ONCE):
            batch = np.array(grids[start : start + _PICTURES_AT_ONCE])
            h = model.see(torch.from_numpy(batch).to(model.centre.device))
            for regions, found, is_novel in zip(
                h, beam_search(model, h, beam), self.novelty.is_novel(batch), strict=True
            ):
                before = torch.tensor(
                    [[[START, *found[:-1]]]], device=h.device
                )  # a word is chosen from those before it
                attention = model(regions.unsqueeze(0), before).attention.view(-1, side, side).cpu().numpy()
                yield Description([self.words[word] for word in found], attention, is_novel)
