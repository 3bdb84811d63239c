"""The mixers behind every hash of rows and keys."""

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]


def scattered(words: Words) -> Words:
    """Changes them in place, one to one, so that every bit depends on every bit (SplitMix64)."""
    words += np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words


def stirred(words: Words) -> Words:
    """Likewise in a third of the time, and only so far that the next word cannot undo the last."""
    words ^= words >> np.uint64(32)
    words *= np.uint64(0xBF58476D1CE4E5B9)
    return words
