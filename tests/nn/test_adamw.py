import copy

import torch
from torch import nn

from condattn.nn.adamw import AdamW, ParameterGroup


def test_it_takes_the_steps_of_pytorchs_own_and_leaves_an_unused_weight(seeded_torch):
    ours = nn.ParameterList([torch.randn(4, 3), torch.randn(3), torch.randn(2)])
    theirs, unused = copy.deepcopy(ours), ours[2].clone()
    optimizer = AdamW([ParameterGroup([ours[0], ours[2]], 0.1, 0.3), ParameterGroup([ours[1]], 0.02, 0)], (0.8, 0.9))
    groups = [{"params": [theirs[0], theirs[2]], "weight_decay": 0.3}, {"params": [theirs[1]], "weight_decay": 0}]
    reference = torch.optim.AdamW(groups, betas=(0.8, 0.9), fused=True)
    for multiple in (1, 0.5, 0.25):
        inputs = torch.randn(5, 4)
        for weight, bias, _ in (ours, theirs):
            (inputs @ weight + bias).square().sum().backward()
        for group, rate in zip(reference.param_groups, (0.1, 0.02), strict=True):
            group["lr"] = rate * multiple
        optimizer.step(multiple)
        reference.step()
        reference.zero_grad()
    assert all(map(torch.equal, ours, theirs)) and torch.equal(ours[2], unused)
