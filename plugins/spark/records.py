"""How a part lies in a Spark frame: as one row, pickled."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from .failures import explaining
from .shipping import FAULT, Batches, mapped

MARKS = 1 << 63
"""Marks are added modulo this."""


@dataclass(frozen=True)
class Record:
    group: int
    """Parts are in order of group, and then of turn. A group lies in one partition."""
    turn: int
    mark: int
    """The sum of the hashes of the source's rows that it was made from. See `Origin`."""
    pickles: list[Any]


def schema_of(pickles: int) -> pa.Schema:
    numbers = [(name, pa.int64()) for name in ("group", "turn", "mark")]
    return pa.schema([*numbers, *((name, pa.binary()) for name in (FAULT, *slots(range(pickles))))])


def slots(positions: Iterable[int]) -> list[str]:
    """The columns that hold those pickles."""
    return [f"pickle{at}" for at in positions]


def read_records(batches: Batches) -> Iterator[Record]:
    for batch in batches:
        for row in range(len(batch)):
            group, turn, mark, _, *pickles = (column[row] for column in batch.columns)
            buffers = [each.as_buffer() for each in pickles]
            yield Record(group.as_py(), turn.as_py(), mark.as_py(), buffers)


def written(record: Record) -> pa.RecordBatch:
    cells = (record.group, record.turn, record.mark % MARKS, None, *record.pickles)
    return pa.record_batch([[each] for each in cells], schema=schema_of(len(record.pickles)))


def through(
    frame: DataFrame,
    work: Callable[[Iterator[Record]], Iterable[Record]],
    name: str,
    regrouped_into: int = 0,
) -> DataFrame:
    """The records, of one pickle each, that `work` makes of each partition's."""
    with explaining(name):
        frame = mapped(frame, lambda each: map(written, work(read_records(each))), schema_of(1))
        if not regrouped_into:
            return frame
        return frame.repartition(regrouped_into, "group").sortWithinPartitions("group", "turn")
