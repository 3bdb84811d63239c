"""Reads a frame once, into cached parts that every later pass works on."""

import pickle
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as f
from pyspark.sql import types as t
from pyspark.sql.pandas.types import to_arrow_type

from fairgate.plugin_api import DataError
from fairgate.plugin_api.data import Request, Stream, Table, sizes

from .digests import rows_digest
from .failures import explaining
from .parts import SparkParts
from .records import Record, schema_of, slots, written
from .sessions import EVERY_FILE, set_to
from .shipping import Batches, mapped, partition
from .storing import store

_READABLE = (
    *(t.NumericType, t.BooleanType, t.StringType, t.BinaryType, t.NullType),
    *(t.DateType, t.TimestampType, t.TimestampNTZType),
)


def read_frame(frame: DataFrame, request: Request, untyped: Collection[str] = ()) -> Stream:
    """`untyped` are the frame's columns that hold numbers and labels alike as text."""
    with explaining(request.name), set_to(frame.sparkSession, EVERY_FILE):
        fields = frame.schema.fields
        positions = dict(sorted(request.match([each.name for each in fields]).items()))
        wanted = {name: fields[at].dataType for name, at in positions.items()}
        _refuse_unreadable(frame, request.name, wanted)
        kinds = list(map(_arrow_type, wanted.values()))
        cut = partial(_cut, kinds=kinds, size=sizes.part_rows(len(wanted)))
        schema = schema_of(len(wanted)).append(pa.field("rows", pa.int64()))
        records = mapped(_marked(frame, list(positions.values())), cut, schema)
        stored, totals = store(records, request.name, f.sum("rows").alias("rows"))
    as_text = frozenset(name for name, at in positions.items() if fields[at].name in untyped)

    def parts(names: Sequence[str]) -> SparkParts[Table]:
        own = [*schema_of(0).names, *slots(map(list(wanted).index, names))]
        narrowed = replace(stored, frame=records.select(own))
        return SparkParts(narrowed, partial(_table, names=list(names), untyped=as_text))

    types = {name: _held_as(kind) for name, kind in zip(wanted, kinds, strict=True)}
    rows = totals.rows or 0
    sha256 = rows_digest(stored, wanted, rows) if rows else None
    return Stream(rows, types, parts, {"engine": "spark"}, sha256)


def _refuse_unreadable(frame: DataFrame, name: str, wanted: dict[str, t.DataType]) -> None:
    if frame.isStreaming:
        raise DataError(f"{name}: a streaming frame has no last row. Pass a table or one batch.")
    for column, kind in wanted.items():
        if not isinstance(kind, _READABLE):
            raise DataError(
                f"{name}: column {column!r} holds {kind.simpleString()}, which is neither numbers "
                "nor labels. Convert it."
            )


def by_position(frame: DataFrame, positions: list[int]) -> tuple[DataFrame, list[Column]]:
    """The frame renamed, so that Spark parses no name of the user's, and those of its columns."""
    numbered = frame.toDF(*(f"column{at}" for at in range(len(frame.columns))))
    return numbered, [f.col(f"column{at}") for at in positions]


def _marked(frame: DataFrame, positions: list[int]) -> DataFrame:
    """Those columns and a hash of them."""
    numbered, columns = by_position(frame, positions)
    # Spark's hash passes over a null, whichever column has it.
    mark = f.xxhash64(*columns, *(each.isNull() for each in columns))
    return numbered.select(
        *(each.alias(f"wanted{at}") for at, each in enumerate(columns)), mark.alias("mark")
    )


def _arrow_type(kind: t.DataType) -> pa.DataType:
    """The session's zone would change a timestamp's label."""
    return pa.timestamp("us", "UTC") if isinstance(kind, t.TimestampType) else to_arrow_type(kind)


def _held_as(kind: pa.DataType) -> pa.DataType:
    """Text is held once for each part, not once for each row."""
    return pa.dictionary(pa.int32(), kind) if pa.types.is_string(kind) else kind


def _cut(batches: Batches, kinds: list[pa.DataType], size: int) -> Batches:
    """A pickle for each column, so that a pass takes from the cache only those that it needs."""
    start = 0
    for rows in _rebatched(batches, size):
        *columns, marks = rows.columns
        pickles = [
            pickle.dumps(pa.concat_arrays(column.cast(kind).chunks).cast(_held_as(kind)), 5)
            for column, kind in zip(columns, kinds, strict=True)
        ]
        record = Record(partition(), start, int(np.sum(marks.to_numpy())), pickles)
        yield written(record).append_column("rows", pa.array([len(rows)]))
        start += len(rows)


def _rebatched(batches: Batches, size: int) -> Iterator[pa.Table]:
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        while rows >= size:
            table = pa.Table.from_batches(waiting)
            yield table.slice(0, size)
            waiting, rows = table.slice(size).to_batches(), rows - size
    if rows:
        yield pa.Table.from_batches(waiting)


def _table(record: Record, names: list[str], untyped: frozenset[str]) -> Table:
    columns = [pa.chunked_array([pickle.loads(each)]) for each in record.pickles]
    locate = partial(_place, record.group, record.turn)
    return Table(dict(zip(names, columns, strict=True)), locate=locate, untyped=untyped)


def _place(group: int, start: int, row: int) -> str:
    return f"row {start + row + 1} of partition {group}"
