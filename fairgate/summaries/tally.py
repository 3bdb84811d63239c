"""Counts by group, decision and outcome: all that rate metrics need."""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.summaries.batch import Batch
from fairgate.summaries.summaries import Summaries


class Decided(IntEnum):
    DECLINED = 0
    APPROVED = 1


class Turned(IntEnum):
    GOOD = 0
    BAD = 1
    UNKNOWN = 2


@dataclass(frozen=True)
class Count:
    """Some rows of each group: how many, their weight, and the sum of their squared weights."""

    rows: Floats
    weight: Floats
    squares: Floats

    def __add__(self, other: "Count") -> "Count":
        return Count(
            self.rows + other.rows, self.weight + other.weight, self.squares + other.squares
        )


@dataclass(frozen=True)
class Tally:
    cells: Floats
    """Indexed by the fields of Count, then group, decision and outcome."""

    def count(self, decided: Decided | None = None, turned: Turned | None = None) -> Count:
        cells = self.cells if decided is None else self.cells[:, :, [decided]]
        cells = cells if turned is None else cells[:, :, :, [turned]]
        return Count(*cells.sum(axis=(2, 3)))


def tally(summaries: Summaries) -> Tally:
    """Use it through `summaries.shared`."""
    outcome = summaries.policy.outcome
    sums = partial(_cells, with_outcome=bool(outcome and outcome.favourable))
    return Tally(summaries.total(sums)[0].reshape(3, -1, len(Decided), len(Turned)))


def _cells(batch: Batch, with_outcome: bool) -> list[Array]:
    cell = (batch.group * len(Decided) + batch.favoured) * len(Turned)
    # fmin passes over NaN, which so becomes UNKNOWN.
    cell += (
        np.fmin(batch.outcome, Turned.UNKNOWN).astype(np.intp) if with_outcome else Turned.UNKNOWN
    )
    size = batch.group_count * len(Decided) * len(Turned)
    rows = np.bincount(cell, minlength=size)
    if not batch.policy.weight:
        return [np.array([rows, rows, rows])]
    weights = [np.bincount(cell, batch.weight**power, size) for power in (1, 2)]
    return [np.array([rows, *weights])]
