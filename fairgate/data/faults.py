"""Rows at fault, counted over any number of parts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgate.arrays import Bools
from fairgate.data.request import Table
from fairgate.errors import DataError


@dataclass(frozen=True)
class Faults:
    count: int = 0
    first: Callable[[], str] = str
    """Says where the first of them is. That can mean reading the source again, so it waits."""

    @classmethod
    def of(cls, rows: Bools, table: Table) -> "Faults":
        count = int(np.count_nonzero(rows))
        return cls(count, partial(table.locate, int(rows.argmax()))) if count else cls()

    def __add__(self, later: "Faults") -> "Faults":
        return Faults(self.count + later.count, self.first if self.count else later.first)

    def __str__(self) -> str:
        if self.count == 1:
            return f"1 row, at {self.first()}"
        return f"{self.count:,} rows, first at {self.first()}"

    def refuse(self, name: str, column: str, problem: str, remedy: str) -> None:
        if self.count:
            raise DataError(f"{name}: column {column!r} {problem} in {self}. {remedy}")
