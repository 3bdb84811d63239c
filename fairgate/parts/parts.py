"""All that fairgate asks of an engine, whether that is this machine or a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from fairgate.arrays import Array, Floats

Part = TypeVar("Part", covariant=True)
Made = TypeVar("Made")


class Parts(ABC, Generic[Part]):
    """One part or more, which can be gone through any number of times.

    The functions given may run on another thread or machine. So they change nothing outside
    themselves, and refer to nothing large.
    """

    is_remote = False
    """If so, only summaries and samples may be brought here."""

    @abstractmethod
    def map(self, change: Callable[[Part], Made]) -> "Parts[Made]":
        """Each part changed, which is done anew in every pass."""

    @abstractmethod
    def keep(self) -> "Parts[Part]":
        """The same parts, worked out once and stored."""

    @abstractmethod
    def reduce(self, summary: Callable[[Part], Made], merge: Callable[[Made, Made], Made]) -> Made:
        """One pass. `merge` is associative, and is given the earlier parts' summary first."""

    @abstractmethod
    def exchange(self, split: Callable[[Part], Sequence[Made]]) -> "Parts[list[Made]]":
        """Every part is split into as many pieces, and new part i holds the piece i of each."""

    def total(self, sums: Callable[[Part], Sequence[Array]]) -> list[Floats]:
        """Add up the arrays that `sums` gives for each part."""
        return self.reduce(lambda part: as_floats(sums(part)), added)


def as_floats(arrays: Sequence[Array]) -> list[Floats]:
    return [np.array(each, np.float64) for each in arrays]


def added(first: Sequence[Array], second: Sequence[Array]) -> list[Floats]:
    return [np.asarray(one + other) for one, other in zip(first, second, strict=True)]
