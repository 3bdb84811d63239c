"""Caches records for a run, and makes sure that every pass meets the same rows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as f

from fairgate.plugin_api import DataError
from fairgate.plugin_api.data import on_release

from .failures import explaining, raise_fault
from .records import MARKS
from .shipping import FAULT, PARTITION_BYTES


@dataclass(frozen=True)
class Origin:
    """Spark works a lost partition out again, and may then draw other rows than it first did.

    So every record carries a mark of its rows, and every pass must add up to the first's.
    """

    name: str
    mark: int

    def confirm(self, marks: Iterable[int]) -> None:
        if sum(marks) % MARKS != self.mark:
            raise DataError(
                f"{self.name}: Spark lost some cached rows, and found others when it read them "
                "again. Write the frame to a table that stays as it is, and run the gate on that."
            )


@dataclass(frozen=True)
class Stored:
    frame: DataFrame
    origin: Origin
    groups: int
    records: int


def store(frame: DataFrame, name: str, *further: Column) -> tuple[Stored, Row]:
    """One pass, which also works out any `further` aggregates."""

    def free() -> None:
        # A session that has died has no cache, and its error is already on its way.
        with suppress(DataError), explaining(name):
            frame.unpersist()

    with explaining(name):
        on_release(free)
        frame.persist(StorageLevel.MEMORY_AND_DISK)
        mark = f.sum(f.col("mark").cast("decimal(38,0)")).alias("mark")
        extent = f.max("group").alias("last"), f.count("group").alias("records")
        (totals,) = collected(frame.agg(mark, f.min(FAULT).alias(FAULT), *extent, *further), name)
    origin = Origin(name, int(totals.mark or 0) % MARKS)
    return Stored(frame, origin, (totals.last or 0) + 1, totals.records), totals


def collected(frame: DataFrame, name: str) -> list[Row]:
    """The only way by which anything of the rows reaches the driver."""
    with explaining(name):
        rows: list[Row] = frame.collect()
    if faults := [row[FAULT] for row in rows if row[FAULT]]:
        raise_fault(min(faults)[PARTITION_BYTES:])
    return rows
