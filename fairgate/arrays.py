"""Short names for the NumPy array types that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]


def code_type(count: int) -> np.dtype[Any]:
    """The smallest signed type that holds the codes from -1 to `count`."""
    return np.min_scalar_type(-count - 1)
