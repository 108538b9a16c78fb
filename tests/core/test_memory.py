"""Long commands tune the allocator, and must not grow for it."""

import platform
import subprocess
import sys

import pytest
import torch
from conftest import ROOT

from condattn.align import spaces

_FREEING_LARGE_BLOCKS = """
import psutil
from condattn.core import hardware
hardware._keep_freed_memory()
before = psutil.Process().memory_info().rss
blocks = [(b"x" * 33 * 2**20, b"y" * 2**20) for _ in range(3)]
results = [small for _, small in blocks]
del blocks
print((psutil.Process().memory_info().rss - before) // 2**20)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is tuned")
def test_small_results_do_not_pin_the_large_blocks_between_them():
    megabytes = int(subprocess.check_output([sys.executable, "-c", _FREEING_LARGE_BLOCKS], cwd=ROOT))
    assert megabytes < 33


def test_blocks_of_similarities_share_their_memory(monkeypatch, seeded_torch):
    monkeypatch.setattr(spaces, "_SIMILARITIES_AT_ONCE", 1)
    queries, others = torch.randn(600, 4), torch.randn(30, 4)
    blocks = list(spaces.similarities(queries, others))
    assert [len(block) for block in blocks] == [256, 256, 88]
    assert len({block.data_ptr() for block in blocks}) == 1
    expected = (queries @ others.T).topk(spaces.NEIGHBOURS).values.mean(dim=1)
    torch.testing.assert_close(spaces.hubness(queries, others), expected)
