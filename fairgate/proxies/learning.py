"""Predicts an attribute from inputs, each row by what was learnt from other rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairgate.arrays import Floats, Ints, code_type
from fairgate.data.attributes import even_edges
from fairgate.data.dataset import Dataset
from fairgate.proxies.variables import in_order_of_appearance, quantity, written_dates

FOLDS = 12
_BINS = (8, 64)
_ROWS_A_FINE_BIN = 25


@dataclass(frozen=True)
class Target:
    """What is to be predicted, in the rows of a sample."""

    values: Floats
    weights: Floats
    """With a mean of 1."""
    folds: Ints

    def of(self, rows: Ints) -> "Target":
        return Target(self.values[rows], self.weights[rows], self.folds[rows])

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @cached_property
    def variance(self) -> float:
        return self.loss(self.mean)

    @cached_property
    def spread(self) -> Floats:
        return (self.values - self.mean) ** 2

    @cached_property
    def skew(self) -> float:
        """1 if every row adds as much to the variance, and more if a few add most of it."""
        lost = self.weights * self.spread
        return float(np.mean(lost**2) / np.mean(lost) ** 2)

    @cached_property
    def terms(self) -> tuple[Floats, ...]:
        """What is summed in each bin."""
        values, weights = self.values, self.weights
        return weights, weights * values, weights * values**2, weights**2

    def loss(self, predicted: Floats | float) -> float:
        return float(np.average((self.values - predicted) ** 2, weights=self.weights))


@dataclass(frozen=True)
class Fit:
    predicted: Floats
    r_squared: float
    error: float
    shortfall: float
    """About how much more there is to learn: half the way to the R squared in training."""
    reach_error: float
    """The standard error of the R squared and the shortfall together."""

    @classmethod
    def of(cls, target: Target, predicted: Floats, training_loss: float) -> "Fit":
        loss, variance = target.loss(predicted), target.variance
        lost = (target.values - predicted) ** 2
        influence = target.weights * (lost - loss / variance * target.spread) / variance
        error = float(np.sqrt(influence @ influence)) / len(predicted)
        shortfall = max(loss - training_loss, 0) / variance / 2
        return cls(predicted, 1 - loss / variance, error, shortfall, error)


class Predictor:
    """One input, with each way of dividing its rows that might tell of an attribute."""

    def __init__(self, sample: Dataset, column: str) -> None:
        dates = written_dates(sample, column)
        self.numbers = quantity(sample, column) if dates is None else dates
        self.labels: Ints | None = None
        self._finer: list[Ints] = []
        if self.numbers is None:
            self.labels = _compact(in_order_of_appearance(sample.labels(column).codes)[0])
            self._divisions = [self.labels]
            return
        distinct, codes = np.unique(self.numbers, return_inverse=True)
        known = self.numbers[~np.isnan(self.numbers)]

        def binned(bins: int) -> Ints:
            # Blanks sort last, into a bin of their own.
            edges = np.append(even_edges(known, bins), np.inf)
            return _compact(np.searchsorted(edges, distinct, side="right"))[codes]

        self._divisions = list(map(binned, _BINS))
        # A small group may fill a narrow range, which is lost in a wide bin.
        if max(_BINS) < (bins := len(known) // _ROWS_A_FINE_BIN) < len(distinct):
            self._finer.append(binned(bins))
        # Numbers that repeat may stand for places, as a postcode or an area's latitude does.
        if len(distinct) < 0.8 * sample.size:
            self.labels = _compact(codes)
            self._finer.append(self.labels)

    def fit(self, target: Target) -> Fit:
        """The division that does best, with the most that any leaves to learn."""
        fits = [_fit_means(codes, target) for codes in self._divisions]
        # Unless a finer one clearly tells more, the input is an amount with nothing more to learn.
        coarse = max(fit.r_squared for fit in fits)
        finer = (_fit_means(codes, target) for codes in self._finer)
        fits += [fit for fit in finer if fit.r_squared - fit.error > coarse]
        best = max(fits, key=lambda fit: fit.r_squared)
        reach = max(fit.r_squared + fit.shortfall for fit in fits)
        error = max(fit.reach_error for fit in fits)
        return replace(best, shortfall=reach - best.r_squared, reach_error=error)


def _compact(codes: Ints) -> Ints:
    """Every input's are held at once."""
    return codes.astype(code_type(int(codes.max()) + 1))


def _fit_means(codes: Ints, target: Target) -> Fit:
    """Where bins hold few rows each, how far they truly differ is itself poorly known."""
    fit = Fit.of(target, *_out_of_fold(codes, target))
    counts = np.bincount(codes)
    counts, rows = counts[counts > 0], len(codes)
    reach = min(max(fit.r_squared + fit.shortfall, 0), 1)
    among_bins = 2 * max(np.sum(1 - 1 / counts), 1) / max(rows - len(counts), 1) ** 2
    # Skewed values, such as a small group's marks, and uneven weights both make it worse.
    among_bins *= np.mean(target.weights**2) * (1 + reach * target.skew)
    variance = among_bins + reach * (1 - reach) * (3 + target.skew) / rows
    return replace(fit, reach_error=max(fit.error, float(np.sqrt(variance))))


def taught_means(codes: Ints, taught: Ints, lesson: Target) -> Floats:
    """Each row's shrunken mean from the rows `taught`, with target `lesson`, bar its own fold."""
    means = _shrunken_means(_sums(codes[taught], lesson, int(codes.max()) + 1))[codes]
    means[taught] = _out_of_fold(codes[taught], lesson)[0]
    return means


def _out_of_fold(codes: Ints, target: Target) -> tuple[Floats, float]:
    """Each row's shrunken mean from the other folds, and those means' loss in training."""
    size = int(codes.max()) + 1
    cells = target.folds * size + codes
    by_fold = _sums(cells, target, FOLDS * size).reshape(-1, FOLDS, size)
    taught = by_fold.sum(axis=1, keepdims=True) - by_fold
    means = _shrunken_means(taught)
    weight, total, squares, _ = taught
    loss = (squares - 2 * means * total + means**2 * weight).sum() / weight.sum()
    return means.take(cells), float(loss)


def _sums(codes: Ints, target: Target, size: int) -> Floats:
    codes = codes.astype(np.intp, copy=False)
    return np.array([np.bincount(codes, term, size) for term in target.terms], np.float64)


def _shrunken_means(sums: Floats) -> Floats:
    """Empirical Bayes: bins keep of their own means only what differs by more than noise."""

    def summed(values: Floats) -> Floats:
        return np.asarray(values.sum(axis=-1, keepdims=True))

    weight, total, squares, squared_weight = sums
    tiny = np.finfo(float).tiny
    mean = summed(total) / summed(weight)
    variance = summed(squares) / summed(weight) - mean**2
    excess = total - mean * weight
    # The products of different rows in one bin estimate the variance between bins without bias.
    between = summed(excess**2 / np.maximum(weight, tiny))
    own = summed(squared_weight / np.maximum(weight, tiny))
    between = (between - variance * own) / np.maximum(summed(weight) - own, 1)
    between = np.clip(between, 0, variance)
    noise = (variance - between) * squared_weight / np.maximum(weight, tiny)
    return np.asarray(mean + between * excess / np.maximum(between * weight + noise, tiny))
