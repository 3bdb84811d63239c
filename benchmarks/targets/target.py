"""A target, and what measuring it gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.workspace import Workspace


@dataclass(frozen=True)
class Outcome:
    about: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    unit: str = "x"
    note: str = ""

    @property
    def met(self) -> bool:
        return self.value >= self.at_least if self.at_most is None else self.value <= self.at_most


@dataclass(frozen=True)
class Target:
    name: str
    measure: Callable[[Workspace], Iterable[Outcome]]
    needs: tuple[int, ...] = ()
    """The sizes of book without which it is left out."""
    threads: int | None = None
    """One suits processor time, in which LightGBM's idle threads would count as they spin."""
