"""All that the epoch loop needs to go on after an interruption."""

import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from condattn.core.progress import EpochReport
from condattn.core.storage import atomic
from condattn.nn.adamw import AdamW


def learned_by(model: nn.Module) -> dict[str, Tensor]:
    """Its state without its frozen weights, which may be nearly all."""
    frozen = {name for name, weight in model.named_parameters(remove_duplicate=False) if not weight.requires_grad}
    return {name: tensor for name, tensor in model.state_dict().items() if name not in frozen}


@dataclass
class TrainingState:
    """Random generators are not in it: a run that resumes seeds them anew for each epoch."""

    models: dict[str, nn.Module]
    optimizer: AdamW
    steps: int = 0
    reports: list[EpochReport] = field(default_factory=list)
    best: tuple[float, float] = (-math.inf, -math.inf)
    best_epoch: int = 0
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def write(self, path: Path) -> None:
        by_model = {model: name for name, model in self.models.items()}  # two names may be of one model
        groups = {name: learned_by(model) for model, name in by_model.items()} | {"best": self.best_weights}
        groups |= {str(at): self.optimizer.state.get(each, {}) for at, each in enumerate(self.optimizer.parameters)}
        tensors = {f"{group}/{name}": each.cpu() for group, state in groups.items() for name, each in state.items()}
        rest = [self.steps, self.best, self.best_epoch, list(map(asdict, self.reports))]
        with atomic(path) as draft:
            draft.write_bytes(safetensors.torch.save(tensors, {"rest": json.dumps(rest)}))

    def read(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safetensors.safe_open(path, "pt") as file:
            self.steps, best, self.best_epoch, reports = json.loads(file.metadata()["rest"])
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                groups[group][name] = file.get_tensor(key).clone()  # the file will be replaced
        self.best = tuple(best)
        self.best_weights = groups["best"]
        self.reports = [EpochReport(**report) for report in reports]
        for name, model in self.models.items():
            model.load_state_dict(groups[name], strict=False)
        self.optimizer.state = {
            parameter: {name: each.to(parameter.device) for name, each in groups[str(at)].items()}
            for at, parameter in enumerate(self.optimizer.parameters)
            if str(at) in groups
        }
