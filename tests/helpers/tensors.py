import torch

LENGTHS = [3, 7, 0, 1, 7, 4]


def inputs(lengths=LENGTHS):
    tokens = sum(lengths)
    return torch.randn(tokens, 5), torch.randn(tokens, 3) * (torch.rand(tokens, 1) < 0.5), torch.tensor(lengths)
