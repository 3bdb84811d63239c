"""Comparisons by an attribute that is only estimated: a range of true values, on assumptions."""

from collections.abc import Callable
from typing import Any

from fairgate.extensions import deferred


def ranged(metric: str) -> Callable[..., Any]:
    """A built-in metric's `measure_estimated`."""
    return deferred(f"fairgate.metrics.estimated.measures:{metric}")
