"""Predicts an attribute from all of the inputs together, by gradient boosting."""

from collections.abc import Sequence
from functools import partial

import lightgbm
import numpy as np

from fairgate.arrays import Array, Ints
from fairgate.data.attributes import even_edges
from fairgate.parts.local import on_threads
from fairgate.parts.memory import return_freed_memory
from fairgate.proxies.learning import Fit, Predictor, Target, taught_means

_FOLDS = 3
_MOST_NATIVE_LABELS = 32
_BINS = 63
_BOOSTING = {
    "objective": "l2",
    "learning_rate": 0.15,
    "max_bin": _BINS,
    "num_iterations": 150,
    "early_stopping_round": 10,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class Together:
    """An input with many labels enters as the rank of its shrunken means."""

    def __init__(self, predictors: Sequence[Predictor]) -> None:
        self._many = [p.labels for p in predictors if p.labels is not None and _has_many(p.labels)]
        few = [p.labels for p in predictors if p.labels is not None and p.numbers is None]
        few = [labels for labels in few if not _has_many(labels)]
        plain = [*few, *(p.numbers for p in predictors if p.numbers is not None)]
        self._categorical = [*range(len(few))]
        # Finding bins takes longer than boosting, and ranks let every group and fold share them.
        ranks = [np.arange(len(codes), dtype=np.int32) % _BINS for codes in self._many[:1]]
        kind = np.float32 if all(map(_fits_single_precision, plain)) else np.float64
        self._inputs = np.array([*plain, *ranks * len(self._many)], kind).T
        self._bins = lightgbm.Dataset(
            self._inputs, categorical_feature=self._categorical, params=_BOOSTING
        ).construct()
        return_freed_memory()

    def fit(self, target: Target) -> Fit:
        predicted, training_loss = np.empty(len(target.values)), 0.0
        for fold in range(_FOLDS):
            is_held = target.folds % _FOLDS == fold
            held, taught = np.flatnonzero(is_held), np.flatnonzero(~is_held)
            ranks = on_threads(partial(_ranks, taught, target.of(taught)), self._many)
            for column, own in enumerate(ranks, start=-len(self._many)):
                self._inputs[:, column] = own
            training, testing = (self._rows(rows, target) for rows in (taught, held))
            booster = lightgbm.train(
                _BOOSTING, training, valid_sets=[training, testing], valid_names=["taught", "held"]
            )
            predicted[held] = np.asarray(booster.predict(self._inputs[held]))
            training_loss += booster.best_score["taught"]["l2"] / _FOLDS
        return Fit.of(target, predicted, training_loss)

    def _rows(self, rows: Ints, target: Target) -> lightgbm.Dataset:
        target = target.of(rows)
        if not self._many:
            # The inputs are then the same for every group, and have been put in bins already.
            binned = self._bins.subset(rows.tolist()).construct()
            return binned.set_label(target.values).set_weight(target.weights)
        return lightgbm.Dataset(
            self._inputs[rows],
            target.values,
            reference=self._bins,
            weight=target.weights,
            categorical_feature=self._categorical,
            params=_BOOSTING,
        )


def _has_many(codes: Ints) -> bool:
    return bool(codes.max() >= _MOST_NATIVE_LABELS)


def _fits_single_precision(values: Array) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(values, values.astype(np.float32), equal_nan=True)


def _ranks(taught: Ints, lesson: Target, codes: Ints) -> Ints:
    means = taught_means(codes, taught, lesson)
    return np.searchsorted(even_edges(means[taught], _BINS), means, side="right")
