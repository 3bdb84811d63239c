"""Gives each of many words a slot, and finds it again in a step or two."""

from dataclasses import dataclass

import numpy as np

from fairgate.arrays import Ints
from fairgate.bits import Words

# Multiplying by an odd number loses nothing, and by this one spreads a run of words evenly.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_MOST_STEPS = 6
_CHUNK = 1 << 18


@dataclass(frozen=True)
class Run:
    """Numbers with few gaps between them, which need only be counted from the least."""

    least: np.uint64
    size: int
    nbytes = 0

    def slots(self, words: Words) -> Ints:
        """A word in a gap has a slot of its own, and any other stranger has the slot `size`."""
        slots: Words = np.minimum(words - self.least, np.uint64(self.size))
        return slots.view(np.int64)


@dataclass(frozen=True)
class Sorted:
    spread: Words
    starts: Ints
    """Where to begin looking, by the leading bits."""
    shift: np.uint64

    @property
    def size(self) -> int:
        return len(self.spread)

    @property
    def nbytes(self) -> int:
        return self.spread.nbytes + self.starts.nbytes

    def slots(self, words: Words) -> Ints:
        """A stranger has the slot `size`."""
        wanted = words * _SPREAD
        slots = self.starts.take((wanted >> self.shift).view(np.int64)).astype(np.intp)
        behind = np.flatnonzero(self.spread.take(slots, mode="clip") < wanted)
        for _ in range(_MOST_STEPS):
            slots[behind] = further = slots[behind] + 1
            behind = behind[self.spread.take(further, mode="clip") < wanted[behind]]
        slots[behind] = np.searchsorted(self.spread, wanted[behind])
        return np.where(self.spread.take(slots, mode="clip") == wanted, slots, self.size)


KeyIndex = Run | Sorted


def index_of(words: Words) -> KeyIndex:
    """Takes `words` over, since a copy of them may not fit in memory."""
    signed = words.view(np.int64)
    if not len(words):
        return Run(np.uint64(0), 0)
    if (span := int(signed.max()) - int(signed.min()) + 1) <= 2 * len(words):
        return Run(words[signed.argmin()], span)
    words *= _SPREAD
    words.sort()
    bits = len(words).bit_length() - 1
    starts, shift = np.empty(1 << bits, np.min_scalar_type(-len(words) - 1)), np.uint64(64 - bits)
    for start in range(0, len(starts), _CHUNK):
        leading = np.arange(start, min(start + _CHUNK, len(starts)), dtype=np.uint64)
        starts[start : start + _CHUNK] = np.searchsorted(words, leading << shift)
    return Sorted(words, starts, shift)
