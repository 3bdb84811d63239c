"""How far apart two rows' attributes are.

Different labels are at distance 1. Numbers and ordered labels are scaled to run from 0 to 1, and
a blank among them is at distance 1 from both ends. Attributes combine as Euclidean.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgate.arrays import Array, Floats, Ints, code_type
from fairgate.data.attributes import Protected
from fairgate.errors import DataError
from fairgate.metrics.dependence.mixed import Mixed
from fairgate.metrics.dependence.spaces import Line, Space, Table

MOST_CELLS = 2000

# Each one more doubles the work of `Mixed`.
_MOST_LABELS_APART = 4
_BLANK_SQUARED_OFFSET = 0.75
_USUAL_RANGE = [0.1, 0.9]
_LEAST_USUAL_SPAN = 0.15


def values_of(attribute: Protected) -> Array:
    """Each row's number, or if the labels have no order, its code."""
    values = attribute.codes if attribute.quantity is None else attribute.quantity
    assert values is not None
    return values


@dataclass(frozen=True)
class Axis:
    """One attribute's distinct values, and each entry's position among them."""

    attribute: Protected
    rows: Floats
    """That each entry stands for."""
    codes: Ints
    count: int
    places: Floats | None = None
    """From 0 to 1, with NaN for the blank. None for labels that have no order."""

    @classmethod
    def of(cls, attribute: Protected, rows: slice | Ints) -> "Axis":
        """With an entry for each of some rows."""
        values = values_of(attribute)[rows]
        return cls.of_entries(attribute, values, np.ones(len(values)))

    @classmethod
    def of_entries(cls, attribute: Protected, values: Array, rows: Floats) -> "Axis":
        if attribute.quantity is None:
            return cls(attribute, rows, values, len(attribute.groups))
        distinct = np.unique(values)
        above_least = distinct - distinct[0]
        places = above_least / (np.fmax.reduce(above_least) or 1)
        codes = np.searchsorted(distinct, values).astype(code_type(len(places)))
        return cls(attribute, rows, codes, len(places), places)

    def squared_distances(self, codes: Ints) -> Array:
        if self.places is None:
            return np.not_equal.outer(codes, codes)
        places = self.places[codes]
        blank, along = np.isnan(places), np.nan_to_num(places, nan=0.5)
        aside = _BLANK_SQUARED_OFFSET * np.not_equal.outer(blank, blank)
        return np.asarray(np.subtract.outer(along, along) ** 2 + aside)

    def rounded(self, steps: int) -> tuple["Axis", float]:
        """On a grid if it has more values than one, and the mean square of how far rows move."""
        if self.places is None or self.count <= steps + 1:
            return self, 0
        nearest = np.round(self.places * steps) / steps
        places, codes = np.unique(nearest, return_inverse=True)
        moved = np.nan_to_num(nearest - self.places)[self.codes]
        coarse = replace(self, codes=codes[self.codes], count=len(places), places=places)
        return coarse, float(self.rows @ moved**2 / self.rows.sum())

    @property
    def is_squashed(self) -> bool:
        """Whether a few extreme numbers, such as 999 for unknown, press the rest together."""
        if self.places is None or self.count < 3:
            return False
        stated = ~np.isnan(self.places)
        rows = np.bincount(self.codes, self.rows, self.count)[stated].cumsum()
        low, high = self.places[np.searchsorted(rows / rows[-1], _USUAL_RANGE)]
        return bool(0 < high - low < _LEAST_USUAL_SPAN)


@dataclass(frozen=True)
class Layout:
    space: Space
    cell_rows: Array
    """How many rows share each combination of values."""
    rounding: float = 0
    """The root mean square of how far rows were moved to a grid."""


def lay_out(axes: list[Axis]) -> Layout:
    """Exact for one number alone, and while the numbers make at most MOST_CELLS combinations."""
    first = axes[0]
    if whole := _Cells.of(axes):
        return Layout(whole.table(), whole.rows)
    if len(axes) == 1 and first.places is not None and not np.isnan(first.places).any():
        line = Line(first.places[first.codes], first.rows)
        return Layout(line, np.bincount(first.codes, first.rows))
    labels = [axis for axis in axes if axis.places is None]
    if len(labels) > _MOST_LABELS_APART or len(labels) in (0, len(axes)):
        cells, rounding = _on_a_grid(axes)
        return Layout(cells.table(), cells.rows, rounding)
    kinds, _ = _on_a_grid(labels)
    cells, rounding = _on_a_grid([axis for axis in axes if axis.places is not None])
    mismatches = np.arange(len(labels), -1, -1)
    distances = np.sqrt(np.add.outer(mismatches, cells.squared_distances()))
    space = Mixed(kinds.codes, np.column_stack(kinds.members), cells.codes, distances, first.rows)
    rows = np.bincount(kinds.codes * len(cells.rows) + cells.codes, first.rows)
    return Layout(space, rows[rows > 0], rounding)


@dataclass(frozen=True)
class _Cells:
    """The combinations of values that occur."""

    axes: Sequence[Axis]
    codes: Ints
    """Each row's combination."""
    rows: Array
    members: list[Ints]
    """For each axis, its code in each combination."""

    @classmethod
    def of(cls, axes: Sequence[Axis]) -> "_Cells | None":
        """None if there are too many."""
        if any(axis.count > MOST_CELLS for axis in axes):
            return None
        codes: Ints = np.zeros(len(axes[0].codes), np.intp)
        members: list[Ints] = []
        for axis in axes:
            codes *= axis.count
            codes += axis.codes
            rows = np.bincount(codes, axis.rows)
            if np.count_nonzero(rows) > MOST_CELLS:
                return None
            old, new = np.divmod(np.flatnonzero(rows), axis.count)
            members = [*(each[old] for each in members), new]
            codes = (np.cumsum(rows > 0) - 1)[codes]
        return cls(axes, codes, rows[rows > 0], members)

    def table(self) -> Table:
        return Table(self.codes, np.sqrt(self.squared_distances()), self.axes[0].rows)

    def squared_distances(self) -> Floats:
        squares = np.zeros((len(self.rows),) * 2)
        for axis, codes in zip(self.axes, self.members, strict=True):
            squares += axis.squared_distances(codes)
        return squares


def _on_a_grid(axes: list[Axis]) -> tuple[_Cells, float]:
    """The cells of the finest grid that is small enough, and how far it moves the rows."""
    coarse, moves, steps = tuple(axes), (0.0,), MOST_CELLS
    while not (cells := _Cells.of(coarse)):
        if steps == 1:
            names = " by ".join(axis.attribute.name for axis in axes)
            raise DataError(
                f"{axes[0].attribute.place}: {names} makes over {MOST_CELLS:,} combinations of "
                "labels, which is the limit. Merge labels with `groups`, or intersect fewer."
            )
        steps = steps * 2 // 3
        coarse, moves = zip(*(axis.rounded(steps) for axis in axes), strict=True)
    return cells, float(np.sqrt(sum(moves)))
