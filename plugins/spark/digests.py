"""A digest of rows that depends on neither their order nor their partitions.

Each row's SHA-256 is sorted and hashed, in 65,536 buckets so that no task holds them all. Nothing
is summed, so a collision is one of SHA-256. docs/spark.md gives the definition.
"""

import json
import pickle
from collections.abc import Mapping
from hashlib import sha256
from math import ceil

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column
from pyspark.sql import functions as f
from pyspark.sql.types import DataType

from .failures import explaining
from .records import read_records
from .shipping import FAULT, Batches, mapped
from .storing import Stored, collected, tallies

_HASHES = pa.schema(
    [("hash", pa.binary()), ("copies", pa.int64()), ("mark", pa.int64()), (FAULT, pa.binary())]
)
_BUCKET_BYTES = 2
_ROWS_A_TASK = 1_000_000
_ROWS_AT_ONCE = 1 << 15


def rows_digest(stored: Stored, columns: Mapping[str, DataType], rows: int) -> str:
    """`columns` are those of the records, sorted by name."""
    with explaining(stored.origin.name):
        counted = f.concat(f.lower(f.hex("hash")), f.lit(" "), f.col("copies").cast("string"))
        whole = (
            mapped(stored.frame.drop("rows"), _hashed, _HASHES)
            .withColumn("bucket", f.substring("hash", 1, _BUCKET_BYTES))
            .repartition(ceil(rows / _ROWS_A_TASK), "bucket")
            .groupBy("bucket", "hash")
            .agg(f.sum("copies").alias("copies"), *tallies())
            .groupBy("bucket")
            .agg(_of_sorted(counted), *tallies())
            .agg(_of_sorted(f.col("sha256")), *tallies())
        )
    (totals,) = collected(whole, stored.origin.name)
    stored.origin.confirm([int(totals.mark)])
    header = json.dumps({name: kind.simpleString() for name, kind in columns.items()})
    return sha256(f"{header}\n{totals.sha256}".encode()).hexdigest()


def _of_sorted(lines: Column) -> Column:
    return f.sha2(f.array_join(f.sort_array(f.collect_list(lines)), "\n"), 256).alias("sha256")


def _hashed(batches: Batches) -> Batches:
    """Equal rows are counted here, or a table of few different rows would all go to few tasks."""
    for record in read_records(batches):
        columns, mark = [pickle.loads(each) for each in record.pickles], record.mark
        for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
            cells = [_cells(column.slice(start, _ROWS_AT_ONCE)) for column in columns]
            counted = pc.value_counts(pc.binary_join_element_wise(*cells, b""))
            rows, copies = counted.flatten()
            hashes = [sha256(row).digest() for row in rows.to_numpy(zero_copy_only=False)]
            marks = np.zeros(len(rows), np.int64)
            marks[0], mark = mark, 0
            faults = pa.nulls(len(rows), pa.binary())
            yield pa.record_batch([hashes, copies, marks, faults], schema=_HASHES)


def _cells(column: pa.Array) -> pa.Array:
    """Each as `LENGTH:TEXT`, or `-` for a null, so that no two rows are written alike."""
    if pa.types.is_dictionary(column.type):
        return _cells(column.dictionary).take(column.indices).fill_null(b"-")
    if pa.types.is_floating(column.type):
        # Libraries differ in how they print a fraction, and in the bits of a NaN.
        numbers = column.cast(pa.float64())
        column = pc.if_else(pc.is_nan(numbers), np.nan, pc.add(numbers, 0.0)).view(pa.int64())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.int64())
    text = (column if pa.types.is_binary(column.type) else column.cast(pa.string())).cast(
        pa.binary()
    )
    length = pc.binary_length(text).cast(pa.string()).cast(pa.binary())
    return pc.binary_join_element_wise(length, text, b":").fill_null(b"-")
