"""The inputs that `vif` compares, as sums of products for each group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.models.inputs import is_quantity, read_numbers
from fairgate.summaries.batch import Batch

MOST_COLUMNS = 500
CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Moments:
    rows: int
    origin: Floats
    """One of the rows, so that the products keep their precision and a constant gives zeros."""
    products: Floats
    """Weighted, and of deviations from the origin. The first column is one of ones."""

    @classmethod
    def of(cls, values: Floats, weight: Floats) -> "Moments":
        origin = np.append(0, values[1:, 0])
        scaled = values - origin[:, None]
        scaled *= np.sqrt(weight)
        return cls(len(weight), origin, scaled @ scaled.T)

    def __add__(self, other: "Moments") -> "Moments":
        shift = other.origin - self.origin
        halfway = other.products[0] + other.products[0, 0] * shift / 2
        products = np.array([shift, halfway]).T @ np.array([halfway, shift])
        products += self.products
        products += other.products
        return Moments(self.rows + other.rows, self.origin, products)


def merged(first: dict[int, Moments], second: dict[int, Moments]) -> dict[int, Moments]:
    return first | {at: first[at] + each if at in first else each for at, each in second.items()}


class Design:
    """A row of ones, a row for each number, and a row of zeros and ones for each label."""

    def __init__(self, dataset: Dataset, names: Sequence[str]) -> None:
        self._names, self._numbers = names, {name for name in names if is_quantity(dataset, name)}
        self.spans: list[slice] = []
        self.height = 1
        for name in names:
            height = 1 if name in self._numbers else len(dataset.common_labels(name).names)
            self.spans.append(slice(self.height, self.height + height))
            self.height += height
        if self.height - 1 > MOST_COLUMNS:
            raise DataError(
                f"{dataset.name}: vif takes at most {MOST_COLUMNS} numbers and categories, and "
                f"these inputs have {self.height - 1:,}. List fewer as the check's `inputs`."
            )

    def moments(self, batch: Batch, groups: range) -> dict[int, Moments]:
        found: dict[int, Moments] = {}
        for group, values, weight in self.complete_rows(batch, groups):
            own = Moments.of(values, weight)
            found[group] = found[group] + own if group in found else own
        return found

    def complete_rows(self, batch: Batch, groups: range) -> Iterator[tuple[int, Floats, Floats]]:
        """The values and weights of some of a group's rows, until all have been given."""
        columns = [self._column(batch, name) for name in self._names]
        chosen = (batch.group >= groups.start) & (batch.group < groups.stop)
        for column in columns:
            chosen &= np.isfinite(column)
        order = np.flatnonzero(chosen)[np.argsort(batch.group[chosen], kind="stable")]
        for start in range(0, len(order), size := CELLS_AT_ONCE // self.height):
            rows = order[start : start + size]
            values = np.empty((self.height, len(rows)))
            values[0] = 1
            for name, span, column in zip(self._names, self.spans, columns, strict=True):
                own = column.take(rows)
                is_number = name in self._numbers
                values[span] = own if is_number else own == np.arange(len(values[span]))[:, None]
            group, weight = batch.group[rows], batch.weight[rows]
            for first, end in pairwise([0, *np.flatnonzero(np.diff(group)) + 1, len(rows)]):
                yield int(group[first]), values[:, first:end], weight[first:end]

    def _column(self, batch: Batch, name: str) -> Array:
        if name in self._numbers:
            return batch.take(batch.book.read(read_numbers, name))
        return batch.labels(name).codes
