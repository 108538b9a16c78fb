"""Choosing where and how precisely a run computes."""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from condattn.errors import UserError

_PROCESS = threading.Lock()


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str
    cpu: str


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        device = next(name for name, here in present.items() if here)
    if not present[device]:
        raise UserError(f"This machine has no {device!r} device that PyTorch can use. Use --device cpu.")
    capabilities = torch.cpu.get_capabilities()
    if precision == "auto":
        # Emulated bf16 is slower than fp32, and on a GPU a model this small gains nothing from it.
        native = device == "cpu" and (capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
        precision = "bf16" if native else "fp32"
    return Hardware(device, precision, str(capabilities.get("cpu_name") or platform.machine()))


@contextmanager
def reproducible(seed: int) -> Iterator[None]:
    """One seed, one thread, one result. Both are process-wide, so runs take turns and the caller's are put back."""
    with _PROCESS, torch.random.fork_rng(), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)  # late epochs' vanishing gradients would halve an Intel CPU's speed
        try:
            yield
        finally:
            torch.set_flush_denormal(False)
            torch.set_num_threads(threads)


def limit_kernel_caches() -> None:
    """In bf16, oneDNN keeps a kernel for each of the last 1,024 shapes. Batches all differ, so that fills a gigabyte.

    The limits are read once, when the process first uses oneDNN.
    """
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):  # its own cache, and PyTorch's on top
        os.environ.setdefault(variable, "64")


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and faulting it in again takes a seventh of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 512 * 2**20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 256 * 2**20)
