"""Between a batch's real tokens [N, ...] and its padded form [B, T, ...]."""

import torch
from torch import Tensor


class Padding:
    def __init__(self, lengths: Tensor, steps: int | None = None) -> None:
        steps = steps or max(int(lengths.max()), 1)
        self.lengths = lengths
        self.real = torch.arange(steps, device=lengths.device) < lengths.unsqueeze(1)  # [B, T]
        self._cells = self.real.flatten().nonzero().squeeze(1)  # [N]

    @classmethod
    def of_mask(cls, mask: Tensor) -> "Padding":
        padding = cls(mask.bool().sum(dim=1), mask.shape[1])
        if not torch.equal(padding.real, mask.bool()):
            raise ValueError("The mask must be true on each text's tokens, and false only after them.")
        return padding

    def pad(self, tokens: Tensor) -> Tensor:
        padded = tokens.new_zeros(self.real.numel(), *tokens.shape[1:]).index_copy_(0, self._cells, tokens)
        return padded.unflatten(0, self.real.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._cells)

    def texts(self) -> Tensor:
        """[N]: which text a token is in."""
        return self._cells // self.real.shape[1]

    def follows(self) -> Tensor:
        """[N]: whether a token has another before it in its text."""
        return self._cells % self.real.shape[1] > 0

    def mirror(self) -> Tensor:
        """[N]: the order that turns each text back to front, and back again."""
        return self.lengths.cumsum(0)[self.texts()] - 1 - self._cells % self.real.shape[1]

    def by_step(self) -> tuple[Tensor, list[int]]:
        """The tokens' positions step by step, the longest text first, and how many texts reach each step."""
        longest_first = self.lengths.argsort(descending=True, stable=True)
        positions = self.pad(torch.arange(len(self._cells), device=self.real.device))
        return positions[longest_first].T[self.real[longest_first].T], self.real.sum(dim=0).tolist()
