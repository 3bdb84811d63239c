"""Turns what goes wrong on a cluster into a message with no row values and no Java trace."""

import os
import pickle
import re
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger

from fairgate.plugin_api import DataError, FairgateError

INSTALL = "Give every executor the driver's Python environment."
_DEBUG = "Set FAIRGATE_DEBUG=1 to see its message, which may hold values from the data."
_CAUSES = {
    "JAVA_GATEWAY_EXITED": "Spark did not start. Install Java 17 or later, or set JAVA_HOME.",
    "PATH_NOT_FOUND": "Spark finds nothing there. Check the path.",
    "UNABLE_TO_INFER_SCHEMA": "Spark finds no data files there. Check the path.",
    "DATA_SOURCE_NOT_FOUND": "Spark has no reader for this format. Add it to spark.jars.packages.",
    "CANNOT_MERGE_SCHEMAS": "its files disagree on a column's type. Export them again.",
    "CANNOT_READ_FILE_FOOTER|is not a Parquet file": (
        "not every file is Parquet. Export it again, or set `data.format`."
    ),
    "No FileSystem for scheme|ClassNotFoundException: Class org.apache.hadoop.fs": (
        "Spark has no connector for this kind of URI. Add it to spark.jars.packages."
    ),
    "PYTHON_VERSION_MISMATCH|PACKAGE_NOT_INSTALLED|No module named|Cannot run program": (
        f"an executor lacks the Python version or a package that the job needs. {INSTALL}"
    ),
    "spark.driver.maxResultSize": "the summaries are too large. Raise spark.driver.maxResultSize.",
    "OutOfMemoryError": "Spark ran out of memory. Give its executors or its driver more.",
}


def is_debugging() -> bool:
    return bool(os.environ.get("FAIRGATE_DEBUG"))


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """For calls to Spark, whose messages can quote rows, hosts and credentials."""
    try:
        with _quietly():
            yield
    except (PySparkException, Py4JError, ConnectionError) as error:
        raise DataError(f"{name}: {_cause(error)}") from (error if is_debugging() else None)


@contextmanager
def _quietly() -> Iterator[None]:
    """PySpark logs a failed query's message and trace before it raises them."""
    with ExitStack() as undo, warnings.catch_warnings():
        # No row goes through Spark's conversions to pandas.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        for name in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
            logger = PySparkLogger.getLogger(name)
            undo.callback(setattr, logger, "disabled", logger.disabled)
            logger.disabled = True
        yield


def _cause(error: Exception) -> str:
    text = str(error)
    for sign, cause in _CAUSES.items():
        if re.search(sign, text):
            return cause
    condition = error.getCondition() if isinstance(error, PySparkException) else None
    causes = re.findall(r"^(?:Caused by)?: [\w.]+\.(\w+(?:Exception|Error))\b", text, re.MULTILINE)
    kinds = dict.fromkeys(filter(None, [condition, *causes[-1:]])) or [type(error).__name__]
    return f"Spark failed with {', from '.join(kinds)}. {_DEBUG}"


def as_fault(error: BaseException) -> bytes:
    """An executor's error travels as data, or Spark would try again and then print its trace."""
    kind, message = FairgateError, f"a Spark executor raised {type(error).__name__}. {_DEBUG}"
    if isinstance(error, FairgateError):
        kind, message = type(error), str(error)
    elif isinstance(error, ModuleNotFoundError):
        message = f"a Spark executor lacks the module {error.name}. {INSTALL}"
    return pickle.dumps((kind, message, "".join(traceback.format_exception(error))))


def raise_fault(fault: bytes) -> NoReturn:
    """An executor without fairgate can name none of its kinds of error."""
    kind, message, trace = pickle.loads(fault)
    cause = RuntimeError(f"on the executor:\n{trace}") if is_debugging() else None
    raise (kind or FairgateError)(message) from cause
