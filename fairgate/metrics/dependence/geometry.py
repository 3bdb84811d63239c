"""How far apart two rows' attributes are.

Different labels are at distance 1. Numbers and ordered labels are scaled to run from 0 to 1, and
a blank among them is at distance 1 from both ends. Attributes combine as Euclidean.
"""

from dataclasses import dataclass, replace

import numpy as np

from fairgate.arrays import Array, Floats, Ints, code_type
from fairgate.data.attributes import Protected
from fairgate.errors import DataError
from fairgate.metrics.dependence.spaces import Line, Space, Table

MOST_CELLS = 2000

_BLANK_SQUARED_OFFSET = 0.75
_USUAL_RANGE = [0.01, 0.99]
_LEAST_USUAL_SPAN = 0.2


@dataclass(frozen=True)
class Axis:
    """One attribute's distinct values, and each row's position among them."""

    attribute: Protected
    codes: Ints
    count: int
    places: Floats | None = None
    """From 0 to 1, with NaN for the blank. None for labels that have no order."""

    @classmethod
    def of(cls, attribute: Protected, rows: slice | Ints) -> "Axis":
        if attribute.quantity is None:
            assert attribute.codes is not None
            return cls(attribute, attribute.codes[rows], len(attribute.groups))
        numbers = attribute.quantity[rows]
        distinct = np.unique(numbers)
        above_least = distinct - distinct[0]
        places = above_least / (np.fmax.reduce(above_least) or 1)
        codes = np.searchsorted(distinct, numbers).astype(code_type(len(places)))
        return cls(attribute, codes, len(places), places)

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
        return coarse, float(moved @ moved) / len(moved)

    @property
    def is_squashed(self) -> bool:
        """Whether a few extreme numbers, such as 999 for unknown, press the rest together."""
        if self.places is None or self.count < 3:
            return False
        stated = ~np.isnan(self.places)
        rows = np.bincount(self.codes, minlength=self.count)[stated].cumsum()
        low, high = self.places[np.searchsorted(rows / rows[-1], _USUAL_RANGE)]
        return bool(0 < high - low < _LEAST_USUAL_SPAN)


@dataclass(frozen=True)
class Layout:
    space: Space
    cell_rows: Ints
    """How many rows share each combination of values."""
    rounding: float = 0
    """The root mean square of how far rows were moved to a grid."""


def lay_out(axes: list[Axis]) -> Layout:
    """Exact for any one number, and for up to MOST_CELLS combinations. Otherwise on a grid."""
    first = axes[0]
    is_one_long_axis = len(axes) == 1 and first.count > MOST_CELLS
    if is_one_long_axis and first.places is not None and not np.isnan(first.places).any():
        return Layout(Line(first.places[first.codes]), np.bincount(first.codes))
    coarse, moves, steps = tuple(axes), (0.0,), MOST_CELLS
    while not (space := _table(coarse)):
        if steps == 1:
            raise DataError(
                f"{first.attribute.place}: {' by '.join(axis.attribute.name for axis in axes)} "
                f"makes over {MOST_CELLS:,} combinations of labels, which is the limit. "
                "Merge labels with `groups`, or intersect fewer attributes."
            )
        steps = steps * 2 // 3
        coarse, moves = zip(*(axis.rounded(steps) for axis in axes), strict=True)
    return Layout(space, np.bincount(space.cells), float(np.sqrt(sum(moves))))


def _table(axes: tuple[Axis, ...]) -> Table | None:
    """The distances between the combinations that occur, unless there are too many."""
    cells: Ints = np.zeros(len(axes[0].codes), np.intp)
    members: list[Ints] = []
    for axis in axes:
        if axis.count > MOST_CELLS:
            return None
        cells *= axis.count
        cells += axis.codes
        occurs = np.bincount(cells) > 0
        if np.count_nonzero(occurs) > MOST_CELLS:
            return None
        old, new = np.divmod(np.flatnonzero(occurs), axis.count)
        members = [*(codes[old] for codes in members), new]
        cells = (np.cumsum(occurs) - 1)[cells]
    squares = np.zeros((len(members[0]),) * 2)
    for axis, codes in zip(axes, members, strict=True):
        squares += axis.squared_distances(codes)
    return Table(cells, np.sqrt(squares))
