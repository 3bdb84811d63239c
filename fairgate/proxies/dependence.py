"""Whether one column is a function of another, in all but a few rows."""

from dataclasses import dataclass

import numpy as np

from fairgate.arrays import Bools, Floats, Ints
from fairgate.labels import FEWEST_PUBLISHED_ROWS

_MOST_WRONG = 0.04
"""As a share of the rows that a random guess gets wrong: 2% of the rows, for two even groups."""
_FEWEST_STEPS = 30


@dataclass(frozen=True)
class Coded:
    """Each row's rank among a column's values. Blanks rank last."""

    ranks: Ints
    known: Bools

    @classmethod
    def of(cls, values: Floats) -> "Coded":
        return cls(np.unique(values, return_inverse=True)[1], ~np.isnan(values))


def follows(column: Coded, source: Coded, rows: Bools, most_unordered: float) -> bool:
    """Among those `rows` in which `source` is not blank.

    If it has over `most_unordered` values, the function must also heed their order.
    """
    rows = rows & source.known
    # A blank in the column may be one of its values, or a gap in it.
    readings = [rows] if column.known[rows].all() else [rows, rows & column.known]
    return any(
        _is_function(column.ranks[each], source.ranks[each], most_unordered)
        for each in readings
        if each.any()
    )


def _is_function(values: Ints, given: Ints, most_unordered: float) -> bool:
    width, variety = int(values.max()) + 1, _variety(values)
    cells, counts = np.unique(given * width + values, return_counts=True)
    is_first = np.diff(cells // width, prepend=-1) > 0
    starts = np.flatnonzero(is_first)
    commonest = np.maximum.reduceat(counts * width + cells % width, starts)
    table, wrong = commonest % width, len(values) - (commonest // width).sum()
    is_unordered = len(table) <= most_unordered
    # A column that hardly varies, or a source that never repeats, fits a table by luck.
    surprises = (len(values) - len(table) * is_unordered) * variety
    if surprises < FEWEST_PUBLISHED_ROWS or wrong > _MOST_WRONG * surprises:
        return False
    return is_unordered or _is_bands(table) or _is_curve(table)


def _is_bands(table: Ints) -> bool:
    """Whether neighbours agree far more than by chance. A wrong value makes two changes."""
    needed = np.count_nonzero(np.bincount(table)) - 1
    changes, by_chance = np.count_nonzero(np.diff(table)), len(table) * _variety(table)
    room = by_chance - needed
    return bool(room >= FEWEST_PUBLISHED_ROWS and changes - needed <= 2 * _MOST_WRONG * room)


def _is_curve(table: Ints) -> bool:
    """Whether it seldom turns from rising to falling, or back."""
    steps = np.diff(table)
    rises = steps[steps != 0] > 0
    allowed = 2 * _MOST_WRONG * len(rises) if len(rises) >= _FEWEST_STEPS else 0
    return bool(len(rises) and np.count_nonzero(np.diff(rises)) <= allowed)


def _variety(codes: Ints) -> float:
    """The chance that two rows differ."""
    shares = np.bincount(codes) / len(codes)
    return float(1 - shares @ shares)
