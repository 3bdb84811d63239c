"""Sends a loaded model to another process, as on a cluster."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from io import BytesIO
from pickle import loads
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from fairgate.data.dataset import Dataset
from fairgate.data.request import Wanted
from fairgate.errors import ModelError
from fairgate.models.failures import refusing_unloadable
from fairgate.models.model import Model, Scores
from fairgate.models.recognising import comes_from
from fairgate.policy.schema import Policy


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Code that cannot be imported, as that beside a policy, goes along with the model."""

    def reducer_override(self, obj: object) -> Any:
        # patsy declines to be pickled only because the format might change between its releases.
        if comes_from(obj, "patsy") and "__getstate__" in vars(type(obj)):
            return object.__new__, (type(obj),), vars(obj)
        return super().reducer_override(obj)


def pack(name: str, make: Model | Callable[[], Model]) -> bytes:
    packed = BytesIO()
    try:
        Packer(packed).dump(make)
    # Pickling runs the model's own code.
    except Exception as error:
        raise ModelError(
            f"{name}: the model cannot be sent to other machines, since it cannot be pickled "
            f"({error}). Have it open what it needs when it is first called, or put its scores "
            "in a column and name that as `score.column`."
        ) from error
    return packed.getvalue()


@lru_cache(maxsize=2)
def unpack(name: str, packed: bytes) -> Model:
    """Once in each process, however many tasks bring it."""
    try:
        with refusing_unloadable(f"{name}, on another machine"):
            made: Model | Callable[[], Model] = loads(packed)
            return made if isinstance(made, Model) else made()
    except ModelError as error:
        return _Lost(str(error))


class _Lost(Model):
    """Fails when it is used, since an engine garbles an error in unpickling its task."""

    def __init__(self, message: str) -> None:
        self._message = message

    def columns(self) -> Sequence[Wanted]:
        raise ModelError(self._message)

    def score(self, dataset: Dataset, policy: Policy) -> Scores:
        raise ModelError(self._message)
