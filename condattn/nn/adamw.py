"""PyTorch's fused AdamW, without `torch.optim.Optimizer`, whose first use imports the compiler and takes seconds."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class ParameterGroup(NamedTuple):
    parameters: Sequence[Tensor]
    learning_rate: float
    weight_decay: float


class AdamW:
    def __init__(self, groups: Sequence[ParameterGroup], betas: tuple[float, float] = (0.9, 0.999)) -> None:
        self.groups = groups
        self.betas = betas
        self.state: dict[Tensor, dict[str, Tensor]] = {}

    @property
    def parameters(self) -> list[Tensor]:
        return [each for group in self.groups for each in group.parameters]

    @torch.no_grad()
    def step(self, multiple: float = 1) -> None:
        """Takes a step at this multiple of the learning rates, and clears the gradients."""
        for parameters, rate, decay in self.groups:
            moving = [each for each in parameters if each.grad is not None]
            states = [self._state_of(each) for each in moving]
            adamw(
                moving,
                grads=[each.grad for each in moving if each.grad is not None],
                exp_avgs=[state["exp_avg"] for state in states],
                exp_avg_sqs=[state["exp_avg_sq"] for state in states],
                max_exp_avg_sqs=[],
                state_steps=[state["step"] for state in states],
                fused=True,
                amsgrad=False,
                beta1=self.betas[0],
                beta2=self.betas[1],
                lr=rate * multiple,
                weight_decay=decay,
                eps=1e-8,
                maximize=False,
            )
            for each in moving:
                each.grad = None

    def _state_of(self, parameter: Tensor) -> dict[str, Tensor]:
        if parameter not in self.state:
            moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
            self.state[parameter] = {"step": torch.zeros((), dtype=torch.float32, device=parameter.device), **moments}
        return self.state[parameter]
