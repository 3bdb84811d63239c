"""Registers the built-in data readers and the pandera contract."""

import sys
from collections.abc import Callable
from pathlib import Path

from fairgate.extensions import ContractFormat, DataReader, deferred
from fairgate.hookspecs import hookimpl


def _file_ending(*endings: str) -> Callable[[object], bool]:
    return lambda source: isinstance(source, Path) and source.name.lower().endswith(endings)


def _frame_of(library: str, *kinds: str) -> Callable[[object], bool]:
    """A library that has not been imported cannot have made the frame."""
    return lambda source: (
        library in sys.modules
        and isinstance(source, tuple(getattr(sys.modules[library], kind) for kind in kinds))
    )


def _is_parquet(source: object) -> bool:
    return _file_ending(".parquet", ".pq")(source) or (isinstance(source, Path) and source.is_dir())


@hookimpl
def fairgate_data_readers() -> list[DataReader]:
    text = [kind + packing for kind in (".csv", ".tsv", ".txt") for packing in ("", ".gz")]
    readers = {
        "csv": (_file_ending(*text), "delimited:read_delimited"),
        "xlsx": (_file_ending(".xlsx", ".xlsm"), "workbooks:read_workbook"),
        "parquet": (_is_parquet, "parquet:read_parquet"),
        "pandas": (_frame_of("pandas", "DataFrame"), "frames:read_pandas"),
        "polars": (_frame_of("polars", "DataFrame", "LazyFrame"), "frames:read_polars"),
        "arrow": (_frame_of("pyarrow", "Table", "RecordBatch"), "frames:read_arrow"),
    }
    return [
        DataReader(name=name, accepts=accepts, read=deferred(f"fairgate.data.readers.{function}"))
        for name, (accepts, function) in readers.items()
    ]


@hookimpl
def fairgate_contract_formats() -> list[ContractFormat]:
    load = deferred("fairgate.data.contracts.pandera:PanderaContract")
    return [ContractFormat(name="pandera", key="contract", load=load)]
