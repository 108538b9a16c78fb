"""Choosing where and how precisely a run computes."""

import atexit
import ctypes
import gc
import os
import platform
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from condattn.core.errors import UserError
from condattn.core.mentions import mention

_PROCESS = threading.Lock()
_GPUS = ("cuda", "mps")
# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str
    cpu: str


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    import torch

    if device == "auto":
        device = next((name for name in _GPUS if is_usable(name)), "cpu")
    elif device != "cpu" and not is_usable(device):
        raise UserError(
            f"This machine has no {device!r} device that this PyTorch can run on. Set {mention('device')} to cpu."
        )
    capabilities = torch.cpu.get_capabilities()
    if precision == "auto":
        # Emulated bf16 is slower than fp32, and on a GPU a model this small gains nothing from it.
        native = device == "cpu" and (capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
        precision = "bf16" if native else "fp32"
    return Hardware(device, precision, str(capabilities.get("cpu_name") or platform.machine()))


def is_usable(gpu: str) -> bool:
    """A card may be listed, and still be too old or too new for the kernels in this build."""
    import torch

    if not getattr(torch, gpu).is_available():
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=gpu)
            return bool((ones @ ones).sum() == 8)
    except (RuntimeError, AssertionError):
        return False


def why_not_the_gpu(asked: str, hardware: Hardware) -> list[str]:
    import torch

    if (asked, hardware.device) != ("auto", "cpu"):
        return []
    with warnings.catch_warnings(action="ignore"):
        is_there = torch.cuda.device_count() or torch.mps.is_available()
    if not is_there:
        return []
    return ["This PyTorch cannot run on this machine's GPU or its driver, so training uses the CPU."]


@contextmanager
def reproducible(seed: int, device: str = "cpu", one_thread: bool = True) -> Iterator[None]:
    """One seed, one thread, one result. Both are process-wide, so runs take turns and the caller's are put back."""
    import torch

    cards = [torch.cuda.current_device()] if device == "cuda" else []  # by default, it would start every one
    with _PROCESS, torch.random.fork_rng(cards, device_type="cuda"), _exact_cudnn():
        threads = torch.get_num_threads()
        torch.set_num_threads(1 if one_thread else threads)
        reseed(seed, device)
        torch.set_flush_denormal(True)  # late epochs' vanishing gradients would halve an Intel CPU's speed
        try:
            yield
        finally:
            torch.set_flush_denormal(False)
            torch.set_num_threads(threads)


@contextmanager
def _exact_cudnn() -> Iterator[None]:
    """Deterministic, and without TF32. `cudnn.flags` raises if the caller has set one operation's precision."""
    from torch.backends import cudnn

    wanted: list[tuple[object, str, object]] = [(cudnn, "deterministic", True), (cudnn, "benchmark", False)]
    wanted += [(getattr(cudnn, operation), "fp32_precision", "ieee") for operation in ("rnn", "conv")]
    with ExitStack() as restoring:
        for owner, name, value in wanted:
            restoring.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield


def reseed(seed: int, device: str) -> None:
    """Not `torch.manual_seed`, which would reach the caller's other devices."""
    import torch

    torch.default_generator.manual_seed(seed)
    if device != "cpu":
        getattr(torch, device).manual_seed(seed)


def collect_garbage_seldom() -> None:
    """For condattn's own processes. Modules and tokens are millions of objects, and hardly any are in dead cycles."""
    gc.set_threshold(100_000)
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)  # or Python would go through them all again on its way out


def take_over_process(device: str, precision: str) -> None:
    """Tunes the whole process for training. So it is for condattn's own processes, and never for a caller's."""
    _keep_freed_memory()
    if choose_hardware(device, precision).precision == "bf16":
        _limit_kernel_caches()


def _limit_kernel_caches() -> None:
    """In bf16, oneDNN keeps a kernel for each of the last 1,024 shapes. Batches all differ, so that fills a gigabyte.

    The limits are read once, when the process first uses oneDNN.
    """
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):  # its own cache, and PyTorch's on top
        os.environ.setdefault(variable, "64")


def _keep_freed_memory() -> None:
    """glibc hands freed tensors back to the system, and faulting them in again can take a tenth of a step.

    So up to 256 MB stay at the top of the heap. Blocks over 32 MB, the most that glibc itself would allow there, must
    stay off the heap: small results between them would keep them all from being used again.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
