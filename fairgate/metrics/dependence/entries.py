"""A book as (score, attributes, count) entries, with bounds on what buckets then hide.

Beyond the budget, the rows of one bucket and one cell all take their mean score. Between two
buckets that changes no sum of distances, so only the pairs inside a bucket add to the error.
"""

from dataclasses import dataclass
from functools import partial
from math import prod, sqrt

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.metrics.dependence.geometry import MOST_CELLS, Axis, values_of
from fairgate.metrics.dependence.spaces import Line
from fairgate.summaries.batch import Batch
from fairgate.summaries.distribution import Bins, Distribution
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.triples import (
    Triples,
    buckets,
    fits_budget,
    has_few_scores,
    score_buckets,
    triples,
)

# Beyond the budget. Cells and buckets of the score share it, so more of one is fewer of the other.
MOST_EXACT_CELLS = 1 << 15
_ROUNDED_CELLS = 1 << 12
_FEWEST_STEPS, _FINE_STEPS = 8, 1000


@dataclass(frozen=True)
class Blur:
    """The most by which buckets of the score can have moved each figure."""

    spread: float = 0
    """The root of the score's distance variance."""
    covariance: float = 0
    standard_error: float = 0
    """Of the covariance."""


@dataclass(frozen=True)
class Entries:
    """In order of score."""

    score: Line
    axes: list[Axis]
    blur: Blur = Blur()
    rounding: float = 0
    """At least the root mean square of how far the attributes' numbers were moved."""

    @classmethod
    def of(cls, summaries: Summaries) -> "Entries":
        rows, by = summaries.ungrouped, summaries.by
        attributes = [summaries.portfolio.outline.attributes[name] for name in by]
        if fits_budget(rows):
            found = triples(rows, partial(_as_they_are, by=by))
            (score, *keys), (counts,) = found.keys, found.sums
            values = [np.where(np.isinf(k), np.nan, k) if k.dtype.kind == "f" else k for k in keys]
            axes = map(partial(Axis.of_entries, rows=counts), attributes, values)
            return cls(Line(score, counts), list(axes))
        grids = _grids(summaries)
        cells = triples(rows, lambda batch: Triples(_cells(batch, grids), []))
        bins = score_buckets(rows, len(cells))
        found = triples(rows, partial(_in_buckets, grids=grids, bins=bins))
        (bucket, *keys), (counts, offsets, squares) = found.keys, found.sums
        score = bins.low[bucket] + offsets / counts
        moved = np.bincount(bucket, np.maximum(squares - offsets**2 / counts, 0), len(bins))
        order = np.argsort(score, kind="stable")
        line = Line(score[order], counts[order])
        values = [
            key[order] if grid is None else np.append(_stand_ins(grid), np.nan)[key[order]]
            for key, grid in zip(keys, grids.values(), strict=True)
        ]
        axes = map(partial(Axis.of_entries, rows=line.counts), attributes, values)
        rounding = sqrt(sum(_squared_moves(grid) for grid in grids.values() if grid) / line.rows)
        return cls(line, list(axes), _blur(moved, bins.rows.astype(float), len(by)), rounding)


def _values(batch: Batch, name: str) -> Array:
    return batch.take(values_of(batch.book.attributes[name]))


def _as_they_are(batch: Batch, by: tuple[str, ...]) -> Triples:
    values = (_values(batch, name) for name in by)
    # Infinity stands for a blank, since NaN equals nothing.
    keys = [np.fmin(each, np.inf) if each.dtype.kind == "f" else each for each in values]
    return Triples([batch.score, *keys], [np.ones(len(batch.score))])


def _grids(summaries: Summaries) -> dict[str, Bins | None]:
    """Buckets for each attribute that has numbers. They hold one value each if few enough do."""
    rows, attributes = summaries.ungrouped, summaries.portfolio.outline.attributes
    numbers = {
        name: Distribution.of(rows.of_each_part(partial(_values, name=name)))
        for name in summaries.by
        if attributes[name].quantity is not None
    }
    labels = (np.count_nonzero(rows.headcount.sizes[n]) for n in summaries.by if n not in numbers)
    kinds = min(prod(map(int, labels)), MOST_CELLS)

    def cells(steps: int) -> int:
        return kinds * prod(min(len(each.bins), steps) for each in numbers.values())

    steps = exact = MOST_EXACT_CELLS + 1
    while cells(steps) > _ROUNDED_CELLS and steps > _FEWEST_STEPS:
        steps = steps * 7 // 8
    # A fine grid hides less than the coarse buckets that exact numbers would leave the score.
    gains = steps >= _FINE_STEPS and not has_few_scores(rows, cells(exact))
    if cells(exact) <= MOST_EXACT_CELLS and not gains:
        steps = exact
    return {
        name: buckets(numbers[name], steps) if name in numbers else None for name in summaries.by
    }


def _cells(batch: Batch, grids: dict[str, Bins | None]) -> list[Array]:
    """A blank number sorts last, and so takes the code after the last bucket's."""
    values = {name: _values(batch, name) for name in grids}
    return [values[name] if g is None else g.codes(values[name]) for name, g in grids.items()]


def _in_buckets(batch: Batch, grids: dict[str, Bins | None], bins: Bins) -> Triples:
    bucket = bins.codes(batch.score)
    offset = batch.score - bins.low[bucket]
    return Triples([bucket, *_cells(batch, grids)], [np.ones(len(offset)), offset, offset**2])


def _stand_ins(grid: Bins) -> Floats:
    """Each bucket's middle, but for the two ends, which set the attribute's scale."""
    middles = grid.low + (grid.high - grid.low) / 2
    middles[:1], middles[-1:] = grid.low[:1], grid.high[-1:]
    return middles


def _squared_moves(grid: Bins) -> float:
    stand_ins, span = _stand_ins(grid), grid.high[-1] - grid.low[0]
    furthest = np.maximum(stand_ins - grid.low, grid.high - stand_ins) / (span or 1)
    return float(grid.rows @ furthest**2)


def _blur(moved: Array, rows: Floats, attributes: int) -> Blur:
    """From each bucket's rows, and the sum of the squares of how far their scores moved.

    Two rows' distance moves by at most the difference of their moves, and U-centring is a
    projection. The rest is Cauchy and Schwarz.
    """
    n = rows.sum()
    if not moved.any() or n <= 4:
        return Blur()
    spread = sqrt(2 * moved.sum() / (n - 3))
    # No attribute sets two rows further apart than 1, and U-centring at most doubles that.
    furthest = 2 * sqrt(attributes) * n / (n - 2)
    return Blur(
        spread=spread,
        covariance=furthest * float(rows @ np.sqrt(2 * rows * moved)) / (n * (n - 3)),
        standard_error=2 * spread * furthest * n**1.5 / (n - 4) ** 2,
    )
