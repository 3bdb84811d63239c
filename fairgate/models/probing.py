"""Tests that a model is row-wise, by scoring a few rows again in other company."""

from collections.abc import Callable, Sequence

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.dataset import Dataset
from fairgate.errors import ModelError

_ROWS_A_PROBE = 20
_ROUNDING = 1e-5
# Single precision rounds differently with the size of the batch, as trees are summed in other
# orders. A probability may also be one less its complement, whose error does not shrink with it.
_SINGLE_ROUNDING, _COMPLEMENT_ERROR = 1e-4, 1e-6


def probe(
    name: str,
    dataset: Dataset,
    scores: Floats,
    score_again: Callable[[Ints], Floats],
    blank_rows: Sequence[int] = (),
) -> None:
    """The extremes move with any mean, rank or cap, and the blanks with what fills them."""
    if not np.isfinite(scores).all():
        return
    spread = np.arange(0, len(scores), max(len(scores) // _ROWS_A_PROBE, 1))
    low = spread[np.argsort(scores[spread])][: len(spread) // 4 + 1]
    lowest = np.array([scores.argmin(), *low, *blank_rows])
    share, floor = _tolerances(scores[spread])
    for rows in (np.unique(lowest), np.unique([scores.argmax(), *spread])[::-1]):
        try:
            agrees = np.isclose(score_again(rows), scores[rows], share, floor)
        except ModelError as error:
            raise _not_row_wise(name, f"it fails on {len(rows)} rows by themselves") from error
        if not agrees.all():
            place = dataset.table.locate(int(rows[~agrees].min()))
            raise _not_row_wise(name, f"the score of {place} changes with the rows beside it")


def _tolerances(scores: Floats) -> tuple[float, float]:
    """Relative and absolute."""
    with np.errstate(over="ignore"):
        is_single = np.array_equal(scores, scores.astype(np.float32))
    share = _SINGLE_ROUNDING if is_single else _ROUNDING
    is_probability = is_single and scores.min() >= 0 and scores.max() <= 1
    return share, share / 10 * float(np.abs(scores).mean()) + _COMPLEMENT_ERROR * is_probability


def _not_row_wise(name: str, sign: str) -> ModelError:
    return ModelError(
        f"{name}: the model is not row-wise, since {sign}. Fix in it any mean or rank that it "
        "takes from the rows, or have the book scored in one call: `model: {row_wise: false}`."
    )
