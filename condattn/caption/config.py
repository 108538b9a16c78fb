"""What a captioner is asked to learn from, and how."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condattn.core import escaping, settings
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import setting
from condattn.files.caption_file import CaptionFormat

UCM = "ucm"
DINO = "facebook/dinov2-small"
ENCODERS = {DINO: "DINOv2", "microsoft/resnet-50": "ResNet-50"}
CAPTIONER = "captioner"
FORMAT_VERSION = 2  # of checkpoints
REVISION = 2  # of the models and their training, so that no row of a table mixes two
DECODERS = {"rnn": "RNN", "transformer": "Transformer"}
HEADS = 4
BEAM = 3
WIDEST_BEAM = 20
PUBLISHED = (
    "Published BLEU-4 on everyday photographs, from separate papers, and so not comparable with ours: 24.3 for Xu et "
    "al.'s RNN, 32.6 with a better representation, and 33.3 for a Transformer."
)


@dataclass(frozen=True)
class CaptionConfig(CaptionFormat):
    dataset: str | None = setting(None, "The default, unless there are --pictures.", choices=(UCM,))
    pictures: str | None = setting(None, "JPEG, PNG, WebP or TIFF.", "DIR|ZIP")
    captions: str | None = setting(None, "COCO JSON, Flickr8k's file, or a table of file and caption.", "FILE")
    test_captions: str | None = setting(
        None, "Captions of test pictures, which are in --pictures too. Default: a tenth of all.", "FILE"
    )
    encoder: str = setting(DINO, "The frozen network that reads the pictures. Try microsoft/resnet-50.", "HUB_ID|DIR")
    decoder: str = setting("rnn", "The network that writes the words.", choices=tuple(DECODERS))
    hidden_size: int = setting(128, f"The width of the states, a multiple of {HEADS}.", least=HEADS, most=2048)
    dropout: float = setting(0.2, "Dropout on regions, words and states.", least=0, most=0.9)
    batch_size: int = setting(16, "Pictures in a step, each with up to five captions.", least=1)
    learning_rate: float = setting(0.003, "The learning rate at its peak.", least=0, most=1)
    epochs: int = setting(12, "The most epochs to train. The best is kept.", least=1)
    beam: int = setting(
        BEAM, "The width of the beam search for the test score. 1 is greedy.", least=1, most=WIDEST_BEAM
    )
    seed: int = setting(0, "Fixes the first weights and the batches.", least=0, most=2**32 - 1)
    device: str = setting("auto", "auto takes a GPU if there is one.", choices=("auto", "cpu", "cuda", "mps"))

    def __post_init__(self) -> None:
        settings.check(self)
        if bool(self.pictures) != bool(self.captions) or (self.dataset and self.pictures):
            raise UserError(
                f"Give either {mention('dataset')}, or both {mention('pictures')} and {mention('captions')}."
            )
        if self.hidden_size % HEADS:
            raise UserError(f"hidden_size is {self.hidden_size}, and must be a multiple of {HEADS}.")

    @property
    def encoder_name(self) -> str:
        return ENCODERS.get(self.encoder, Path(self.encoder).name)

    @property
    def model_name(self) -> str:
        return f"Grounded {DECODERS[self.decoder]} on {self.encoder_name}"

    @property
    def recipe(self) -> dict[str, Any]:
        aside = ("seed", "device", "dataset", "pictures", "captions", "test_captions")
        return {"revision": REVISION, **settings.values_of(self, without=aside)}

    @property
    def command(self) -> str:
        return escaping.shell(["condattn", "caption", "train", *settings.flags_of(self)])
