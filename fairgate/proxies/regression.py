"""The expected value of a column given its causes.

It is linear, and takes on curves and interactions one at a time where they lower the Bayesian
information criterion. So a linear system is fitted with no needless noise, and others closely.
"""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.data.dataset import Dataset
from fairgate.labels import label_key
from fairgate.proxies.variables import as_numbers, in_order_of_appearance, quantity

_KNOTS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
_MOST_LEVELS = 200
_WIDEST_TERM = 100

Factor = tuple[str, bool]
"""A cause, and whether it is its curve that is meant."""


class Regression:
    def __init__(
        self,
        sample: Dataset,
        causes: Sequence[str],
        categorical: Sequence[str],
        targets: Floats,
        weights: Floats,
    ) -> None:
        """`targets` has a column for each thing to predict. Rows of no weight are left out."""
        self._bases = {name: _basis(sample, name, name in categorical) for name in causes}
        self._terms: list[tuple[Factor, ...]] = [((name, False),) for name in causes]
        factors, rows = self._factors(sample), np.count_nonzero(weights)
        root = np.sqrt(weights / weights.sum())[:, None]
        targets = (targets - np.average(targets, axis=0, weights=weights)) * root
        # A floor, so that rounding error in an exact fit does not look like room to improve.
        total = (targets**2).sum(axis=0)
        floor = 1e-12 * total + np.finfo(float).tiny

        def fit(terms: list[tuple[Factor, ...]]) -> tuple[float, Floats]:
            design = _design(factors, terms) * root
            products = design.T @ targets
            slopes, _, rank, _ = np.linalg.lstsq(design.T @ design, products, rcond=1e-11)
            left = np.maximum(total - (slopes * products).sum(axis=0), floor)
            return float(rows * np.log(left).mean() + rank * np.log(rows)), slopes

        best, self._slopes = fit(self._terms)
        for term in _further_terms(causes):
            if 0 < np.prod([factors[factor].shape[1] for factor in term]) <= _WIDEST_TERM:
                criterion, slopes = fit([*self._terms, term])
                if criterion < best:
                    best, self._slopes = criterion, slopes
                    self._terms.append(term)
        self.explains = bool(best < rows * np.log(total + floor).mean() + np.log(rows))
        """Whether the causes tell more of the targets than chance would."""

    def departure(self, table: Dataset) -> Floats:
        """Each row's expected targets, less their means in the sample."""
        return _design(self._factors(table), self._terms) @ self._slopes

    def _factors(self, table: Dataset) -> dict[Factor, Floats]:
        return {
            (name, is_curve): block
            for name, basis in self._bases.items()
            for is_curve, block in zip((False, True), basis(table), strict=True)
        }


def _further_terms(causes: Sequence[str]) -> list[tuple[Factor, ...]]:
    return [
        *(((name, True),) for name in causes),
        *(((first, False), (second, False)) for first, second in combinations(causes, 2)),
        *(((first, True), (second, False)) for first, second in permutations(causes, 2)),
    ]


def _design(factors: dict[Factor, Floats], terms: list[tuple[Factor, ...]]) -> Floats:
    blocks = []
    for first, *others in terms:
        block = factors[first]
        for other in others:
            block = (block[:, :, None] * factors[other][:, None, :]).reshape(len(block), -1)
        blocks.append(block)
    return np.column_stack([np.ones(len(blocks[0])), *blocks])


class _Line:
    """A quantity's straight line, with a mark for blanks, and the hinges that bend it."""

    def __init__(self, column: str, values: Floats) -> None:
        known = values[~np.isnan(values)]
        self._column, self._centre, self._spread = column, known.mean(), known.std()
        self._knots = (np.unique(np.quantile(known, _KNOTS)) - self._centre) / self._spread
        self._has_blanks = len(known) < len(values)

    def __call__(self, table: Dataset) -> tuple[Floats, Floats]:
        values = (as_numbers(table, self._column)[:, None] - self._centre) / self._spread
        blank: Bools = ~np.isfinite(values)
        values[blank] = 0
        line = np.hstack([values, blank]) if self._has_blanks else values
        return line, np.maximum(values - self._knots, 0)


class _Marks:
    """A mark for each of the commonest labels but the first, which the rest are pooled with."""

    def __init__(self, column: str, sample: Dataset) -> None:
        labels = sample.labels(column)
        codes, firsts = in_order_of_appearance(labels.codes)
        common = firsts[np.argsort(-np.bincount(codes), kind="stable")[1:_MOST_LEVELS]]
        self._column = column
        self._places = {label_key(labels.names[c]): at for at, c in enumerate(labels.codes[common])}

    def __call__(self, table: Dataset) -> tuple[Floats, Floats]:
        labels = table.labels(self._column)
        places = np.array([self._places.get(label_key(name), -1) for name in labels.names])
        marks = places[labels.codes][:, None] == np.arange(len(self._places))
        return marks.astype(float), np.empty((table.size, 0))


def _basis(sample: Dataset, column: str, is_categorical: bool) -> _Line | _Marks:
    values = None if is_categorical else quantity(sample, column)
    return _Marks(column, sample) if values is None else _Line(column, values)
