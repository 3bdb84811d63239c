"""Tables that are already in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fairgate.data.columns import in_older_layout
from fairgate.data.request import Request, Table

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


def read_pandas(frame: pd.DataFrame, request: Request) -> Table:
    """Columns are taken by position, so the index plays no part."""
    positions = request.match([str(name) for name in frame.columns])
    return Table({name: _to_arrow(frame.iloc[:, at]) for name, at in positions.items()})


def read_polars(frame: pl.DataFrame | pl.LazyFrame, request: Request) -> Table:
    """A lazy frame computes only the wanted columns."""
    import polars as pl

    positions = request.match(frame.collect_schema().names())
    wanted = frame.lazy().select(pl.nth(at).alias(name) for name, at in positions.items())
    table = wanted.collect().to_arrow()
    return Table({name: in_older_layout(table[name]) for name in positions})


def read_arrow(table: pa.Table | pa.RecordBatch, request: Request) -> Table:
    table = pa.table(table)
    positions = request.match(table.column_names)
    return Table({name: in_older_layout(table.column(at)) for name, at in positions.items()})


def _to_arrow(column: pd.Series[Any]) -> pa.ChunkedArray:
    try:
        values = pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        # A column that mixes 1 with "1" has no Arrow type.
        values = pa.array(column.astype(object).astype("string"), from_pandas=True)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
