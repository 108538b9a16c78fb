"""From tokens' vectors [N, W], joined in some variants by their lexicon rows [N, C], to states [N, H]."""

from functools import partial

import torch
from torch import Tensor, nn

from condattn.nn.padding import Padding
from condattn.nn.recurrence import run_lstm

PROJECTION = "projection"  # of a frozen Transformer's states


class Recurrent(nn.Module):
    def __init__(self, input_size: int, hidden_size: int, short_texts: bool = True) -> None:
        """Over a hundred steps or more, PyTorch's own loop trains faster than `run_lstm`."""
        super().__init__()
        self.short_texts = short_texts
        self.lstm = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, vectors: Tensor, lexicon: Tensor | None, padding: Padding) -> Tensor:
        device = vectors.device.type
        mixed = torch.is_autocast_enabled(device)
        if self.training and self.short_texts and device == "cpu" and not mixed:
            return run_lstm(self.lstm, vectors, lexicon, padding)
        inputs = padding.pad(vectors if lexicon is None else torch.cat([vectors, lexicon], dim=-1))
        # Padding comes after the text, so a one-way LSTM's real states never see it.
        return padding.unpad(self.lstm(inputs.to(torch.get_autocast_dtype(device)) if mixed else inputs)[0])


class TwoWay(nn.Module):
    """Half of the state reads forwards, and half backwards."""

    def __init__(self, input_size: int, hidden_size: int, short_texts: bool = True) -> None:
        super().__init__()
        self.forwards = Recurrent(input_size, hidden_size - hidden_size // 2, short_texts)
        self.backwards = Recurrent(input_size, hidden_size // 2, short_texts)

    def forward(self, vectors: Tensor, lexicon: Tensor | None, padding: Padding) -> Tensor:
        mirror = padding.mirror()
        turned = partial(torch.index_select, dim=0, index=mirror)  # whose gradient is quicker than indexing's
        backwards = self.backwards(turned(vectors), None if lexicon is None else turned(lexicon), padding)
        return torch.cat([self.forwards(vectors, lexicon, padding), turned(backwards)], dim=1)


class Convolution(nn.Module):
    """A convolution over each token and its two neighbours."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, 3 * hidden_size)

    def forward(self, vectors: Tensor, lexicon: Tensor | None, padding: Padding) -> Tensor:
        for_next, own, for_previous = _joined(self.linear, vectors, lexicon).chunk(3, dim=1)  # [N, H] each
        follows = padding.follows().unsqueeze(1)
        neighbours = for_next.roll(1, 0) * follows + (for_previous * follows).roll(-1, 0)
        # A token's own vector counts most, so that attention has reason to rest on the word and not beside it.
        return nn.functional.gelu(own + _NEIGHBOUR_WEIGHT * neighbours)


class Projection(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_size, hidden_size)

    def forward(self, vectors: Tensor, lexicon: Tensor | None, padding: Padding) -> Tensor:
        return nn.functional.gelu(_joined(self.linear, vectors, lexicon))


def _joined(linear: nn.Linear, vectors: Tensor, lexicon: Tensor | None) -> Tensor:
    # Two products, since joining the inputs would copy them all.
    weight = linear.weight
    width = vectors.shape[1]
    projected = torch.addmm(linear.bias, vectors, weight[:, :width].T)
    return projected if lexicon is None else torch.addmm(projected, lexicon, weight[:, width:].T)


_NEIGHBOUR_WEIGHT = 0.3
ENCODERS = {"lstm": Recurrent, "bilstm": TwoWay, "conv": Convolution, PROJECTION: Projection}
