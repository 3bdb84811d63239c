"""Lets a function score a book in parts, on its author's word, and tests that word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.data.request import Wanted
from fairgate.errors import ModelError
from fairgate.models.loading import LoadedModel
from fairgate.models.model import Model, Scores
from fairgate.policy.schema import Policy

_ROWS_RESCORED = 2_000
# Vectorised arithmetic rounds a little differently with the size of the batch, in single precision.
_ROUNDING = 1e-6


def for_parts(loaded: LoadedModel) -> LoadedModel:
    """No test can prove a model row-wise: one that rebases may find every part alike."""
    if loaded.model.is_row_wise:
        return loaded
    name = loaded.file or "the model"
    if getattr(getattr(loaded.model, "live", None), "is_row_wise", False) is not True:
        raise ModelError(
            f"{name}: a cluster scores the rows in parts, which would change any score that "
            "depends on other rows, as a price rebased on the whole book does. If each score "
            "depends on its own row alone, declare that on the function or the Model: "
            "`price.is_row_wise = True`. If not, store the scores, and name that `score.column`."
        )
    return replace(loaded, model=_Probed(loaded.model, name))


class _Probed(Model):
    """Scores some rows of each part again, in other company."""

    is_row_wise = True

    def __init__(self, model: Model, name: str) -> None:
        self._model, self._name = model, name
        self.features, self.sha256 = model.features, model.sha256

    def columns(self) -> Sequence[Wanted]:
        return self._model.columns()

    def score(self, dataset: Dataset, policy: Policy) -> Scores:
        scores = self._model.score(dataset, policy)
        if dataset.is_derived or not np.isfinite(scores.values).all():
            return scores
        floor = _ROUNDING * float(np.abs(scores.values).mean())
        for rows in _companies(scores.values):
            some = replace(dataset.take(rows), census=dataset.census)
            again = self._model.score(some, policy).values
            if not (agrees := np.isclose(again, scores.values[rows], _ROUNDING, floor)).all():
                raise ModelError(
                    f"{self._name}: it is declared `is_row_wise`, but the score of "
                    f"{some.table.locate(int(agrees.argmin()))} changes with the rows beside it. "
                    "Store the scores, and name that `score.column`."
                )
        return scores


def _companies(scores: Floats) -> list[Ints]:
    """The extremes are the likeliest to move with a mean, a rank or a cap that is worked out."""
    order = np.argsort(scores)
    some = min(_ROWS_RESCORED, (len(order) + 1) // 2)
    return [order[:some], order[-some:], order[:1], order[-1:]]
