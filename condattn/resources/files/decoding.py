"""Bytes to text."""

import math

from charset_normalizer import CharsetMatch, from_bytes


def decoded(data: bytes) -> CharsetMatch | None:
    """UTF-16 by its byte-order mark, else UTF-8 where that is valid, else Windows-1252."""
    # A sample of one byte leaves validity alone to decide. In more, the library takes emoticons for a wrong encoding.
    return from_bytes(
        data, 1, 1, threshold=math.inf, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
