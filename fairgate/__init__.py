"""Policy as code for the fairness of credit and insurance models."""

from importlib import import_module
from typing import TYPE_CHECKING

from fairgate.errors import (
    BlockedError,
    DataError,
    FairgateError,
    ModelError,
    PluginError,
    PolicyError,
)
from fairgate.hookspecs import hookimpl
from fairgate.version import __version__

if TYPE_CHECKING:
    from fairgate.engine import check
    from fairgate.result import Result

__all__ = [
    "BlockedError",
    "DataError",
    "FairgateError",
    "ModelError",
    "PluginError",
    "PolicyError",
    "Result",
    "__version__",
    "check",
    "hookimpl",
]

# These bring in NumPy and Arrow, which `fairgate lint` must not wait for.
_IMPORTED_LATE = {"check": "fairgate.engine", "Result": "fairgate.result"}


def __getattr__(name: str) -> object:
    if name not in _IMPORTED_LATE:
        raise AttributeError(f"module 'fairgate' has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_LATE[name]), name)
