"""The paper's six models and one of our own, each as two settings."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from condattn.core.errors import unknown

if TYPE_CHECKING:
    from condattn.nn.attention import Conditioning


@dataclass(frozen=True)
class Variant:
    name: str
    conditioning: "Conditioning"
    joins_embedding: bool
    plain_words: str
    in_the_paper: bool = False

    @property
    def uses_lexicons(self) -> bool:
        return self.joins_embedding or self.conditioning != "none"


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("baseline", "none", False, "Without a lexicon", in_the_paper=True),
        Variant("emb.conc.", "none", True, "With a lexicon in its input", in_the_paper=True),
        Variant("conc.", "concat", False, "With a lexicon in its attention", in_the_paper=True),
        Variant("gate", "gate", False, "With a lexicon gating its attention", in_the_paper=True),
        Variant("affine", "affine", False, "With a lexicon scaling its attention", in_the_paper=True),
        Variant("gate+emb.conc.", "gate", True, "With a lexicon in its input and attention", in_the_paper=True),
        Variant("guided", "guided", True, "Guided by a lexicon"),
    )
}
BASELINE = "baseline"
DEFAULT_VARIANT = "gate+emb.conc."
GUIDED = "guided"
PAPER_VARIANTS = tuple(name for name, variant in VARIANTS.items() if variant.in_the_paper)
OTHER_VARIANTS = tuple(name for name in VARIANTS if name not in PAPER_VARIANTS)

# The user's module takes the gate's place. Only Python can give one, so no page or flag offers these.
OWN, OWN_WITH_INPUT = OWN_VARIANTS = ("own", "own+emb.conc.")
ALL_VARIANTS = VARIANTS | {
    OWN: Variant(OWN, "gate", False, "With a lexicon in your own module"),
    OWN_WITH_INPUT: Variant(OWN_WITH_INPUT, "gate", True, "With a lexicon in its input and your own module"),
}


def variant_named(name: str) -> Variant:
    for variant in ALL_VARIANTS.values():
        if _letters(variant.name) == _letters(name):
            return variant
    raise unknown("variant", name, VARIANTS)


def own_variant(name: str) -> str:
    """The one whose encoder has the same input."""
    return OWN_WITH_INPUT if variant_named(name).joins_embedding else OWN


def _letters(name: str) -> str:
    return re.sub(r"[.+\-_ ]", "", name.lower())
