"""A digest of rows that depends on neither their order nor their partitions.

Each row's SHA-256 is sorted and hashed, in 65,536 buckets so that no task holds them all. Nothing
is summed, so a collision is one of SHA-256. docs/spark.md gives the definition.
"""

import json
import pickle
from collections.abc import Iterator, Mapping
from functools import partial
from hashlib import sha256
from itertools import groupby, pairwise
from math import ceil
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.types import DataType

from fairgate.plugin_api.data import Array

from .records import Record, through
from .storing import Stored, collected

_HASH_BYTES = 32
_COUNTED = np.dtype([("hash", f"S{_HASH_BYTES}"), ("copies", "<i8")])
_MOST_TASKS = 1 << 15
_ROWS_A_TASK = 1_000_000
_ROWS_AT_ONCE = 1 << 15


def rows_digest(stored: Stored, columns: Mapping[str, DataType], rows: int) -> str:
    """`columns` are those of the records, sorted by name."""
    name, tasks = stored.origin.name, min(ceil(rows / _ROWS_A_TASK), _MOST_TASKS)
    dealt = through(stored.frame.drop("rows"), partial(_dealt, tasks), name, regrouped_into=tasks)
    buckets = through(dealt, _of_buckets, name, regrouped_into=1)
    (whole,) = collected(through(buckets, _of_all, name), name)
    stored.origin.confirm([whole.mark])
    header = json.dumps({name: kind.simpleString() for name, kind in columns.items()})
    return sha256(f"{header}\n{whole[-1].decode()}".encode()).hexdigest()


def _dealt(tasks: int, records: Iterator[Record]) -> Iterator[Record]:
    """Hashes travel in blocks, since Spark takes longer over a row than SHA-256 does."""
    for record in records:
        counted = np.concatenate(list(_hashed([pickle.loads(each) for each in record.pickles])))
        shares, mark = _buckets(counted) % tasks, record.mark
        order = np.argsort(shares, kind="stable")
        for start, stop in _runs(shares[order]):
            yield Record(int(shares[order[start]]), 0, mark, [counted[order[start:stop]].tobytes()])
            mark = 0


def _hashed(columns: list[pa.Array]) -> Iterator[Array]:
    """Equal rows are counted here, or a table of few different rows would all go to few tasks."""
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        cells = [_cells(column.slice(start, _ROWS_AT_ONCE)) for column in columns]
        rows, copies = pc.value_counts(pc.binary_join_element_wise(*cells, b"")).flatten()
        hashes = b"".join([sha256(row).digest() for row in rows.to_numpy(zero_copy_only=False)])
        counted = np.empty(len(rows), _COUNTED)
        counted["hash"], counted["copies"] = np.frombuffer(hashes, _COUNTED["hash"]), copies
        yield counted


def _of_buckets(records: Iterator[Record]) -> Iterator[Record]:
    for _, own in groupby(records, attrgetter("group")):
        blocks = list(own)
        counted = np.concatenate([np.frombuffer(each.pickles[0], _COUNTED) for each in blocks])
        # With their first bytes in order, sorting them in full is all but done.
        counted = counted[np.argsort(_buckets(counted), kind="stable")]
        counted = counted[np.argsort(counted["hash"], kind="stable")]
        (firsts,) = np.nonzero(np.append(True, counted["hash"][1:] != counted["hash"][:-1]))
        distinct, copies = counted[firsts], np.add.reduceat(counted["copies"], firsts)
        digests = []
        for start, stop in _runs(_buckets(distinct)):
            hashes = distinct["hash"][start:stop].tobytes().hex(" ", _HASH_BYTES).split()
            lines = map("{} {}".format, hashes, copies[start:stop].tolist())
            digests.append(sha256("\n".join(lines).encode()).hexdigest())
        yield Record(0, 0, sum(each.mark for each in blocks), [" ".join(digests).encode()])


def _of_all(records: Iterator[Record]) -> Iterator[Record]:
    shares = list(records)
    digests = sorted(line for each in shares for line in each.pickles[0].to_pybytes().split())
    whole = sha256(b"\n".join(digests)).hexdigest()
    yield Record(0, 0, sum(each.mark for each in shares), [whole.encode()])


def _buckets(counted: Array) -> Array:
    """The first two bytes of each hash."""
    return counted.view(">u2")[:: _COUNTED.itemsize // 2].astype(np.uint16)


def _runs(in_order: Array) -> Iterator[tuple[int, int]]:
    changes = np.flatnonzero(in_order[1:] != in_order[:-1]) + 1
    return pairwise([0, *changes.tolist(), len(in_order)])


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
