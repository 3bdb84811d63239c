"""Checks the arrays that users hand to the public pieces."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairgate.arrays import Floats, Ints
from fairgate.errors import DataError


def numbers(values: ArrayLike, name: str, size: int | None = None) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise DataError(f"`{name}` holds something other than numbers. Convert it.") from None
    require_rows(array.shape, name, size)
    if not np.isfinite(array).all():
        raise DataError(f"`{name}` is blank or infinite in some rows. Leave those rows out.")
    return array


def weights(values: ArrayLike | None, size: int) -> Floats:
    array = np.ones(size) if values is None else numbers(values, "weight", size)
    if (array < 0).any() or not array.any():
        raise DataError("`weight` is negative in some rows, or zero in all. Correct it.")
    return array


def group_codes(labels: ArrayLike, name: str = "groups", size: int | None = None) -> Ints:
    """Labels numbered from 0. Blanks are a group too."""
    require_rows(np.shape(labels), name, size)
    codes: Ints = pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]
    return codes


def require_rows(shape: tuple[int, ...], name: str, size: int | None) -> None:
    if len(shape) != 1 or not shape[0] or size not in (None, shape[0]):
        rows = "each row" if size is None else f"each of {size:,} rows"
        raise DataError(f"`{name}` has shape {shape}. Give one value for {rows}.")
