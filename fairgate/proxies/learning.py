"""Predicts an attribute from inputs, each row by what was learnt from other rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.attributes import even_edges
from fairgate.data.dataset import Dataset
from fairgate.proxies.variables import in_order_of_appearance, quantity, written_dates

FOLDS = 12
_BOOSTED_FOLDS = 3
_BINS = (8, 64)
_ROWS_A_FINE_BIN = 25
_MOST_NATIVE_LABELS = 32
_BOOSTING = {
    "objective": "l2",
    "learning_rate": 0.15,
    "max_bin": 63,
    "num_iterations": 150,
    "early_stopping_round": 10,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


@dataclass(frozen=True)
class Target:
    """What is to be predicted, in the rows of a sample."""

    values: Floats
    weights: Floats
    """With a mean of 1."""
    folds: Ints

    def of(self, rows: Ints) -> "Target":
        return Target(self.values[rows], self.weights[rows], self.folds[rows])

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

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
        loss, variance = target.loss(predicted), target.loss(target.mean)
        lost, spread = (target.values - predicted) ** 2, (target.values - target.mean) ** 2
        influence = target.weights * (lost - loss / variance * spread) / variance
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
            self.labels = in_order_of_appearance(sample.labels(column).codes)[0]
            self._divisions = [self.labels]
            return
        distinct, codes = np.unique(self.numbers, return_inverse=True)
        known = self.numbers[~np.isnan(self.numbers)]

        def binned(bins: int) -> Ints:
            # Blanks sort last, into a bin of their own.
            edges = np.append(even_edges(known, bins), np.inf)
            return np.searchsorted(edges, distinct, side="right")[codes]

        self._divisions = list(map(binned, _BINS))
        # A small group may fill a narrow range, which is lost in a wide bin.
        if max(_BINS) < (bins := len(known) // _ROWS_A_FINE_BIN) < len(distinct):
            self._finer.append(binned(bins))
        # Numbers that repeat may stand for places, as a postcode or an area's latitude does.
        if len(distinct) < 0.8 * sample.size:
            self.labels = codes
            self._finer.append(codes)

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


def _fit_means(codes: Ints, target: Target) -> Fit:
    """Where bins hold few rows each, how far they truly differ is itself poorly known."""
    fit = Fit.of(target, *_out_of_fold(codes, target))
    counts = np.bincount(codes)
    counts, rows = counts[counts > 0], len(codes)
    reach = min(max(fit.r_squared + fit.shortfall, 0), 1)
    among_bins = 2 * max(np.sum(1 - 1 / counts), 1) / max(rows - len(counts), 1) ** 2
    # Skewed values, such as a small group's marks, and uneven weights both make it worse.
    lost = target.weights * (target.values - target.mean) ** 2
    skew = np.mean(lost**2) / np.mean(lost) ** 2
    among_bins *= np.mean(target.weights**2) * (1 + reach * skew)
    variance = among_bins + reach * (1 - reach) * (3 + skew) / rows
    return replace(fit, reach_error=max(fit.error, float(np.sqrt(variance))))


def fit_together(predictors: Sequence[Predictor], target: Target) -> Fit:
    """Gradient boosting. An input with many labels enters as its shrunken means."""
    import lightgbm

    many = [p.labels for p in predictors if p.labels is not None and _has_many(p.labels)]
    few = [p.labels for p in predictors if p.labels is not None and p.numbers is None]
    few = [labels for labels in few if not _has_many(labels)]
    plain = [*few, *(p.numbers for p in predictors if p.numbers is not None)]
    predicted, training_loss = np.empty(len(target.values)), 0.0
    for fold in range(_BOOSTED_FOLDS):
        is_held = target.folds % _BOOSTED_FOLDS == fold
        held, taught = np.flatnonzero(is_held), np.flatnonzero(~is_held)
        lesson, exam = target.of(taught), target.of(held)
        inputs = np.array([*plain, *many], np.float64).T
        for at, codes in enumerate(many, len(plain)):
            inputs[taught, at] = _out_of_fold(codes[taught], lesson)[0]
            means = _shrunken_means(_sums(codes[taught], lesson, int(codes.max()) + 1))
            inputs[held, at] = means[codes[held]]
        training = lightgbm.Dataset(
            inputs[taught],
            lesson.values,
            weight=lesson.weights,
            categorical_feature=[*range(len(few))],
        )
        testing = training.create_valid(inputs[held], exam.values, weight=exam.weights)
        booster = lightgbm.train(
            _BOOSTING, training, valid_sets=[training, testing], valid_names=["taught", "held"]
        )
        predicted[held] = np.asarray(booster.predict(inputs[held]))
        training_loss += booster.best_score["taught"]["l2"] / _BOOSTED_FOLDS
    return Fit.of(target, predicted, training_loss)


def _has_many(codes: Ints) -> bool:
    return bool(codes.max() >= _MOST_NATIVE_LABELS)


def _out_of_fold(codes: Ints, target: Target) -> tuple[Floats, float]:
    """Each row's shrunken mean from the other folds, and those means' loss in training."""
    size = int(codes.max()) + 1
    by_fold = _sums(target.folds * size + codes, target, FOLDS * size).reshape(-1, FOLDS, size)
    taught = by_fold.sum(axis=1, keepdims=True) - by_fold
    means = _shrunken_means(taught)
    weight, total, squares, _ = taught
    loss = (squares - 2 * means * total + means**2 * weight).sum() / weight.sum()
    return means[target.folds, codes], float(loss)


def _sums(codes: Ints, target: Target, size: int) -> Floats:
    values, weights = target.values, target.weights
    terms = (weights, weights * values, weights * values**2, weights**2)
    return np.array([np.bincount(codes, term, size) for term in terms], np.float64)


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
