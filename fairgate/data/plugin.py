"""Registers the built-in data readers."""

import sys
from collections.abc import Callable
from pathlib import Path

from fairgate.extensions import DataReader, deferred
from fairgate.hookspecs import hookimpl


def _file_ending(*endings: str) -> Callable[[object], bool]:
    return lambda source: isinstance(source, Path) and source.name.lower().endswith(endings)


def _is_pandas_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)


@hookimpl
def fairgate_data_readers() -> list[DataReader]:
    return [
        DataReader(
            name="csv",
            accepts=_file_ending(".csv"),
            read=deferred("fairgate.data.readers.delimited:read_delimited"),
        ),
        DataReader(
            name="parquet",
            accepts=_file_ending(".parquet", ".pq"),
            read=deferred("fairgate.data.readers.parquet:read_parquet"),
        ),
        DataReader(
            name="pandas",
            accepts=_is_pandas_frame,
            read=deferred("fairgate.data.readers.frames:read_pandas"),
        ),
    ]
