"""Sends a function to the executors, to run on each partition of a frame."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator
from io import BytesIO
from threading import Lock, RLock
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import TaskContext
from pyspark.cloudpickle import Pickler
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from fairgate.plugin_api import FairgateError, __version__
from fairgate.plugin_api.data import Parts

from .failures import INSTALL, as_fault

Batches = Iterator[pa.RecordBatch]

FAULT = "fault"
"""A task that fails ends with a row that has only this column. The least is the earliest's."""
PARTITION_BYTES = 4

_LOCKS = {type(Lock()): Lock, type(RLock()): RLock}


class _Packer(Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: object) -> Any:
        """Other rows stay behind, and a lock guards nothing in another process."""
        if isinstance(obj, Parts):
            return type(None), ()
        if type(obj) in _LOCKS:
            return _LOCKS[type(obj)], ()
        return super().reducer_override(obj)


def packed(thing: object) -> bytes:
    written = BytesIO()
    _Packer(written, protocol=5).dump(thing)
    return written.getvalue()


def partition() -> int:
    """Of the task that is running."""
    task = TaskContext.get()
    assert task
    return int(task.partitionId())


def mapped(frame: DataFrame, work: Callable[[Batches], Batches], schema: pa.Schema) -> DataFrame:
    """`schema` is that of the batches that `work` gives. It has the binary column FAULT."""
    try:
        shipped = packed((work, np.geterr()))
    except (pickle.PicklingError, TypeError, ValueError, RuntimeError) as error:
        raise FairgateError(
            f"the model or a metric cannot be sent to Spark's executors: {error}. Have it open "
            "files and connections when it is called, or store the scores as a `score.column`."
        ) from error
    return frame.mapInArrow(_task(shipped, schema, __version__), from_arrow_schema(schema))


def _task(shipped: bytes, schema: pa.Schema, version: str) -> Callable[[Any], Any]:
    """Pickled by value, and so able to run on an executor that has no fairgate."""
    module = __name__

    def task(batches: Any) -> Any:
        from importlib import import_module

        try:
            here = import_module(module)
            found = f"fairgate {here.__version__}"
        except ImportError as error:
            found = f"no {error.name}"
        if found == f"fairgate {version}":
            yield from here.run(shipped, batches, schema)
        else:
            message = f"a Spark executor has {found}, but the driver has fairgate {version}."
            fault = bytes(PARTITION_BYTES) + pickle.dumps((None, f"{message} {INSTALL}", ""))
            yield pa.RecordBatch.from_pylist([{FAULT: fault}], schema)
        # Spark uses a worker again only if it has read all of its input.
        deque(batches, maxlen=0)

    return task


def run(shipped: bytes, batches: Batches, schema: pa.Schema) -> Batches:
    """On an executor. The fault of an earlier stage is passed on."""
    faults: list[bytes] = []

    def sound() -> Batches:
        for batch in batches:
            if FAULT in batch.schema.names and batch[FAULT].null_count < len(batch):
                faults.extend(batch[FAULT].drop_null().to_pylist())
            elif not faults:
                yield batch

    try:
        work, on_errors = pickle.loads(shipped)
        with np.errstate(**on_errors):
            yield from work(sound())
    except (Exception, SystemExit) as error:
        faults = faults or [partition().to_bytes(PARTITION_BYTES) + as_fault(error)]
    if faults:
        yield pa.RecordBatch.from_pylist([{FAULT: min(faults)}], schema)
