"""The paper's six models, each as two settings."""

import re
from dataclasses import dataclass
from typing import Literal

from condattn.errors import unknown

Conditioning = Literal["none", "concat", "gate", "affine"]


@dataclass(frozen=True)
class Variant:
    name: str
    conditioning: Conditioning
    joins_embedding: bool
    plain_words: str

    @property
    def uses_lexicons(self) -> bool:
        return self.joins_embedding or self.conditioning != "none"


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("baseline", "none", False, "No lexicon"),
        Variant("emb.conc.", "none", True, "Lexicon joins the input"),
        Variant("conc.", "concat", False, "Lexicon joins the attention"),
        Variant("gate", "gate", False, "Lexicon gates the attention"),
        Variant("affine", "affine", False, "Lexicon scales and shifts the attention"),
        Variant("gate+emb.conc.", "gate", True, "Lexicon gates attention and joins the input"),
    )
}
BASELINE = "baseline"
DEFAULT_VARIANT = "gate+emb.conc."


def variant_named(name: str) -> Variant:
    for variant in VARIANTS.values():
        if _letters(variant.name) == _letters(name):
            return variant
    raise unknown("variant", name, VARIANTS)


def _letters(name: str) -> str:
    return re.sub(r"[.+\-_ ]", "", name.lower())
