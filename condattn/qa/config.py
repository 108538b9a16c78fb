"""What a reader is asked to learn from, and how."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condattn.core import escaping, settings
from condattn.core.errors import UserError
from condattn.core.mentions import mention
from condattn.core.settings import setting
from condattn.files.question_file import QuestionFormat
from condattn.text.languages import ENGLISH, code_of

READER = "reader"
FORMAT_VERSION = 1  # of checkpoints, and of the rules in `words.py`
BASELINE = "baseline"
CONDITIONED = "conditioned"
READY = "ready"
VARIANTS = (BASELINE, CONDITIONED, READY)
ENCODERS = {"lstm": "LSTM", "conv": "convolutions"}  # any other is a pretrained Transformer
SQUAD = "squad"
SUGGESTED_READER = "distilbert/distilbert-base-cased-distilled-squad"
PUBLISHED = (
    "Published, after training on all 87,599 of SQuAD's questions, and so not comparable with ours (exact match / F1): "
    "Seo et al.'s single model 67.7 / 77.3 on the dev set; ensembles on the test set 73.7 / 81.5 from scratch, and "
    "87.4 / 93.2 with BERT."
)


@dataclass(frozen=True)
class QAConfig(QuestionFormat):
    dataset: str | None = setting(None, "The default, unless there is --data.", choices=(SQUAD,))
    data: str | None = setting(None, "SQuAD JSON, MRQA JSON Lines, or a table of passage, question, answer.", "FILE")
    test_data: str | None = setting(None, "Default: articles held out of --data.", "FILE")
    variant: str = setting(
        CONDITIONED, "ready trains nothing: it scores the extractive reader that --encoder names.", choices=VARIANTS
    )
    encoder: str = setting("lstm", "HUB_ID and DIR name a pretrained Transformer, kept frozen.", "lstm|conv|HUB_ID|DIR")
    vectors: str = setting("wordllama", "The word vectors. A Transformer does not use them.", "NAME|FILE")
    lexicons: tuple[str, ...] = setting((), "A word list for the conditioned reader. Repeatable.", "NAME|FILE")
    language: str = setting(ENGLISH, "The texts' language, for stems and lexicons.", "CODE")
    hidden_size: int = setting(96, "The width of the states.", least=2, most=2048)
    dropout: float = setting(0.15, "Dropout on vectors and states.", least=0, most=0.9)
    batch_size: int = setting(32, "Questions in a step.", least=1)
    learning_rate: float = setting(0.004, "The learning rate at its peak.", least=0, most=1)
    epochs: int = setting(6, "The most epochs to train. The best is kept.", least=1)
    seed: int = setting(0, "Fixes the first weights and the batches.", least=0, most=2**32 - 1)
    device: str = setting("auto", "auto takes a GPU if there is one.", choices=("auto", "cpu", "cuda", "mps"))

    def __post_init__(self) -> None:
        settings.check(self)
        object.__setattr__(self, "language", code_of(self.language))
        if self.dataset and self.data:
            raise UserError(f"Give {mention('dataset')} or {mention('data')}, and not both.")
        if self.lexicons and self.variant != CONDITIONED:
            raise UserError(
                f"Only the variant {CONDITIONED} reads a lexicon. "
                f"Change {mention('variant')}, or drop {mention('lexicon')}."
            )
        if self.variant == READY and self.encoder in ENCODERS:
            raise UserError(f"Give {mention('encoder')} the ready reader's folder or name, such as {SUGGESTED_READER}.")

    @property
    def model_name(self) -> str:
        encoder = ENCODERS.get(self.encoder, Path(self.encoder).name)
        if self.variant == READY:
            return f"{encoder}, as its makers trained it"
        return ", ".join([self.variant, encoder, *(Path(lexicon).stem for lexicon in self.lexicons)])

    @property
    def recipe(self) -> dict[str, Any]:
        return settings.values_of(self, without=("seed", "device", "dataset", "data", "test_data"))

    @property
    def command(self) -> str:
        return escaping.shell(["condattn", "qa", "train", *settings.flags_of(self)])
