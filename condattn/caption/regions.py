"""From a picture to a grid of region vectors, by a frozen pretrained network."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open

from condattn.caption.data import Captioned
from condattn.core import paths
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.progress import Progress
from condattn.core.storage import built_once, fingerprint, read_json
from condattn.files.picture_file import Album, decoded_picture
from condattn.resources.encoders import find_encoder, load_part

EXAMPLES = Path(__file__).with_name("examples")  # pictures, with their regions under the shipped models' encoder
EXAMPLE_REGIONS = EXAMPLES / "regions.safetensors"
_LARGEST_GRID = 8
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
_PICTURES_AT_ONCE = 8


class RegionEncoder:
    """The network is fetched and loaded only once a picture needs it."""

    def __init__(self, name: str, revision: str, device: str = "cpu") -> None:
        self.name = name
        self.revision = revision
        self.device = device

    def key_of(self, data: bytes) -> str:
        return fingerprint([self.revision, hashlib.sha256(data).hexdigest()])

    def of_file(self, data: bytes, name: str) -> np.ndarray:
        """[side, side, width]"""
        with safe_open(EXAMPLE_REGIONS, "np") as shipped:
            if (key := self.key_of(data)) in shipped.keys():  # noqa: SIM118
                return np.asarray(shipped.get_tensor(key))
        return np.asarray(self.of_pictures([decoded_picture(data, name)])[0])

    @cached_property
    def _network(self) -> tuple[Any, dict[str, Any]]:
        files = find_encoder(self.name, self.revision)
        model = load_part(files, "AutoModel", use_safetensors=True, dtype=torch.float32)
        if model.main_input_name != "pixel_values":
            raise UserError(
                f"{self.name!r} does not read pictures. Give {mention('encoder')} a ResNet or a vision Transformer."
            )
        stated = files.folder / "preprocessor_config.json"
        return model.to(self.device).eval(), _IMAGENET | (read_json(stated) if stated.exists() else {})

    @torch.inference_mode()
    def of_pictures(self, pictures: Sequence[Image.Image]) -> np.ndarray:
        """[pictures, side, side, width], in half precision. Nothing is cropped, so that the grid covers the picture."""
        model, stated = self._network
        size = stated.get("crop_size") or stated.get("size") or getattr(model.config, "image_size", 224)
        size = min(size.values()) if isinstance(size, dict) else size
        pixels = np.array([each.resize((size, size), Image.Resampling.BICUBIC) for each in pictures]) / 255
        scaled = torch.from_numpy((pixels - stated["image_mean"]) / stated["image_std"]).float()
        states = model(pixel_values=scaled.permute(0, 3, 1, 2).to(self.device)).last_hidden_state
        if states.dim() == 3:  # a Transformer's patches, after any tokens of its own
            side = int(states.shape[1] ** 0.5)
            states = states[:, -(side**2) :].mT.unflatten(2, (side, side))
        pooled = torch.nn.functional.adaptive_avg_pool2d(states.cpu(), min(states.shape[2], _LARGEST_GRID))
        return pooled.permute(0, 2, 3, 1).contiguous().half().numpy()

    def of_dataset(self, album: Album, pictures: Sequence[Captioned], progress: Progress) -> np.ndarray:
        """Worked out once, and then memory-mapped."""

        def fill(folder: Path) -> None:
            stored = None
            for start in range(0, len(pictures), _PICTURES_AT_ONCE):
                progress(start / len(pictures))
                files = [each.file for each in pictures[start : start + _PICTURES_AT_ONCE]]
                grids = self.of_pictures([decoded_picture(album.read(file), file) for file in files])
                if stored is None:
                    shape = (len(pictures), *grids.shape[1:])
                    stored = np.lib.format.open_memmap(folder / "regions.npy", "w+", np.float16, shape)
                stored[start : start + len(files)] = grids

        key = fingerprint([self.revision, _LARGEST_GRID, [each.digest for each in pictures]])
        regions: np.ndarray = np.load(built_once(paths.cache("regions") / key, fill) / "regions.npy", mmap_mode="r")
        return regions


@lru_cache(maxsize=2)
def shared_region_encoder(name: str, revision: str) -> RegionEncoder:
    return RegionEncoder(name, revision)
