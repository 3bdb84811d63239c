"""Looks through a live model, to tell whose code it runs."""

import pickle
from collections.abc import Callable
from io import BytesIO
from types import FunctionType, ModuleType

import numpy as np

from fairgate.models.packing import Packer


def holds_only(model: object, is_known: Callable[[object, str], bool]) -> bool:
    """`is_known` is asked about each object in it, and given the module that defines that."""

    class Inspector(Packer):
        def reducer_override(self, obj: object) -> object:
            if isinstance(obj, ModuleType):
                module = obj.__name__
            else:
                module = (obj if isinstance(obj, type | FunctionType) else type(obj)).__module__
            if not (module.startswith("cloudpickle") or is_known(obj, module)):
                raise pickle.PicklingError(module)
            is_plain = isinstance(obj, np.ndarray) and not obj.dtype.hasobject
            return (tuple, ()) if is_plain else super().reducer_override(obj)

    try:
        Inspector(BytesIO()).dump(model)
    # What cannot be looked through is not known.
    except Exception:
        return False
    return True
