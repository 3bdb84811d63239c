"""A digest for a model that has no file."""

import pickle
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

from fairgate.errors import ModelError
from fairgate.models.tabular import TabularModel


class LiveModel(TabularModel):
    """For a live model, which needs no digest of its own if it turns out to have a file."""

    live: Any

    @cached_property
    def sha256(self) -> str:  # type: ignore[override]
        """Covers its fitted state and its functions' code, but not the variables that they read."""
        written = BytesIO()
        try:
            _Describer(written, protocol=5).dump(self.live)
        except (TypeError, pickle.PicklingError, NotImplementedError) as error:
            raise ModelError(
                f"{self.name}: the evidence cannot identify a model that cannot be pickled "
                f"({error}). Call it from a plain function, and pass that."
            ) from error
        return sha256(written.getbuffer()).hexdigest()


class _Describer(pickle.Pickler):
    """Describes what pickle would only name, or refuse. What it writes is never loaded."""

    def persistent_id(self, obj: object) -> object:
        if isinstance(obj, FunctionType):
            return obj.__qualname__, obj.__code__, obj.__defaults__
        if isinstance(obj, CodeType):
            return obj.co_code, obj.co_consts, obj.co_names
        if isinstance(obj, ModuleType) or (isinstance(obj, type) and "<" in obj.__qualname__):
            return obj.__name__
        return None
