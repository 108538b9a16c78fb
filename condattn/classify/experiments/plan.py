"""Which runs an experiment consists of."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from condattn.classify.config import MAIN, SHUFFLED, WITHOUT, Config
from condattn.classify.inputs import Inputs, read_inputs
from condattn.classify.variants import (
    ALL_VARIANTS,
    BASELINE,
    DEFAULT_VARIANT,
    GUIDED,
    OWN_VARIANTS,
    PAPER_VARIANTS,
    own_variant,
    variant_named,
)
from condattn.core.errors import UserError
from condattn.core.limits import LEAST_RUNS_FOR_A_VERDICT
from condattn.core.mentions import mention
from condattn.core.storage import from_plain


@dataclass(frozen=True)
class Plan:
    bases: tuple[Config, ...]  # one for each dataset
    variants: tuple[str, ...] = ()  # none: the paper's six or, with a control or an ablation, the two that it needs
    seeds: int = 10
    control: bool = False
    ablate: bool = False

    def __post_init__(self) -> None:
        least = LEAST_RUNS_FOR_A_VERDICT if self.control else 1
        if self.seeds < least:
            reason = f" for a verdict with {mention('control')}" if self.control else ""
            raise UserError(f"{mention('seeds')} is {self.seeds}, and must be at least {least}{reason}.")
        if self.ablate and len(self.bases[0].lexicons) < 2:
            raise UserError(
                f"Leaving out one lexicon at a time needs at least two. Name another with {mention('lexicon')}."
            )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Plan":
        bases = [Config.from_json(base) for base in stored["bases"]]  # which may be an earlier release's
        return from_plain(cls, stored | {"bases": bases})

    @property
    def judged(self) -> str:
        """The variant that a control or an ablation is about."""
        wanted = self._with_own(self._named)
        return next((name for name in reversed((GUIDED, *OWN_VARIANTS)) if name in wanted), DEFAULT_VARIANT)

    @property
    def all_variants(self) -> list[str]:
        if self.control or self.ablate:
            wanted = self._with_own(self._named) | {BASELINE, self.judged}
        else:
            wanted = self._with_own(self._named or set(PAPER_VARIANTS))
        return [name for name in ALL_VARIANTS if name in wanted]

    @property
    def _named(self) -> set[str]:
        return {variant_named(name).name for name in self.variants}

    def _with_own(self, variants: set[str]) -> set[str]:
        """The user's module runs beside each variant with the same input, unless the variants say how it runs."""
        if not self.bases[0].conditioning or variants.intersection(OWN_VARIANTS):
            return variants
        return variants | set(map(own_variant, variants - {BASELINE} or {DEFAULT_VARIANT}))

    def read_inputs(self) -> list[Inputs]:
        """One for each dataset. The last variant uses lexicons if any does, and so decides whether they are needed."""
        return [read_inputs(replace(base, variant=self.all_variants[-1])) for base in self.bases]

    def cells(self, lexicon_names: list[str]) -> list[tuple[str, str]]:
        """Variant and arm."""
        arms = [SHUFFLED] if self.control else []
        if self.ablate:
            arms += [WITHOUT + name for name in lexicon_names]
        return [(variant, MAIN) for variant in self.all_variants] + [(self.judged, arm) for arm in arms]

    def runs(self, lexicon_names: list[str]) -> list[tuple[Config, Config]]:
        """Each run's base and own config. Seed by seed, so that a table stopped at any point is balanced."""
        runs = []
        for seed, base, (variant, arm) in product(range(self.seeds), self.bases, self.cells(lexicon_names)):
            own = base.conditioning if variant in OWN_VARIANTS else None
            runs.append((base, replace(base, variant=variant, arm=arm, seed=seed, conditioning=own)))
        return runs
