"""A model's weights in a checkpoint, in half precision."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import nn

from condattn.core.checkpoint import damaged
from condattn.core.errors import UserError
from condattn.nn.epochs import Model

_FILE = "weights.safetensors"


def round_as_saved(model: Model) -> Model:
    return model.cpu().half().float().eval()


def save_weights(model: nn.Module, folder: Path) -> None:
    weights = {  # a user's module may hold indices, masks and views
        name: (tensor.half() if tensor.is_floating_point() else tensor.clone()).contiguous()
        for name, tensor in model.state_dict().items()
    }
    # Not save_file, which makes the file unreadable to other users and hides a full disk in an error of its own.
    (folder / _FILE).write_bytes(safetensors.torch.save(weights))


def with_weights(build: Callable[[], Model], folder: Path, **absent: torch.Tensor) -> Model:
    """`absent` holds what the files of an earlier format lack."""
    with torch.device("meta"):  # no memory is taken on the config's word alone
        model = build()
    model.load_state_dict(absent | safetensors.torch.load((folder / _FILE).read_bytes()), assign=True)
    return model.float().eval().requires_grad_(False)


@contextmanager
def fitting_together(folder: Path) -> Iterator[None]:
    """Surrounds the loading of a checkpoint whose files are whole, and may still be wrong."""
    try:
        yield
    except UserError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, AssertionError, SafetensorError) as error:
        raise damaged(folder, "its files do not fit together") from error
