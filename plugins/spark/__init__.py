"""Runs the gate on Spark, where the rows stay."""

import sys
from pathlib import Path
from typing import Any

from fairgate.plugin_api import DataReader, Engine, FairgateError, deferred, hookimpl


def _is_frame(source: object) -> bool:
    """Spark Connect's frames are of this class too."""
    return "pyspark.sql" in sys.modules and isinstance(source, sys.modules["pyspark.sql"].DataFrame)


def _read_named(place: Path | str, request: Any) -> Any:
    try:
        import pyspark  # noqa: F401
    except ModuleNotFoundError as error:
        raise FairgateError(
            'the Spark engine needs PySpark. In fairgate\'s folder, run: pip install ".[spark]"'
        ) from error
    return deferred("fairgate.plugins.spark.opening:read_named")(place, request)


@hookimpl
def fairgate_data_readers() -> list[DataReader]:
    read = deferred("fairgate.plugins.spark.reading:read_frame")
    return [DataReader(name="spark", accepts=_is_frame, read=read, is_remote=True)]


@hookimpl
def fairgate_engines() -> list[Engine]:
    return [Engine(name="spark", read=_read_named)]
