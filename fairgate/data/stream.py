"""A table that is read a part at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from operator import add
from typing import Any

import pyarrow as pa

from fairgate.data.request import Table
from fairgate.errors import DataError
from fairgate.parts import sizes
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts


@dataclass(frozen=True)
class Stream:
    """What a reader gives in place of a Table, when the rows may be more than memory holds."""

    rows: int
    types: dict[str, pa.DataType]
    """Of the wanted columns, under the names that they were asked for by."""
    parts: Callable[[Sequence[str]], Parts[Table]]
    """Given some of those names. No part is empty, and each locates its rows in the source."""
    reading: dict[str, Any] = field(default_factory=dict)
    """How the source was read, for the evidence."""
    sha256: str | None = None
    """For a source that is no file of this machine's."""
    table: Table | None = None
    """The whole of it, if that is in memory already."""

    @classmethod
    def of(cls, table: Table) -> "Stream":
        def parts(names: Sequence[str]) -> Parts[Table]:
            return LocalParts.of(partial(slices, table, names))

        types = {name: column.type for name, column in table.columns.items()}
        return cls(table.size, types, parts, table.reading, table=table)

    @property
    def is_remote(self) -> bool:
        return self.parts(list(self.types)).is_remote

    def whole(self) -> Table:
        if self.table:
            return self.table
        if self.is_remote:
            raise DataError(
                "this run needs the whole table on one machine, but its rows stay on the cluster. "
                "Export the columns that the policy uses, and run it on that file."
            )
        tables = self.parts(list(self.types)).reduce(lambda part: [part], add)
        return replace(end_to_end(tables), reading=self.reading)


def end_to_end(tables: Sequence[Table]) -> Table:
    """One table of them all, which copies no rows."""
    starts, places = [0, *accumulate(each.size for each in tables)], [t.locate for t in tables]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return places[part](row - starts[part])

    columns = {
        name: pa.chunked_array([c for each in tables for c in each.columns[name].chunks], own.type)
        for name, own in tables[0].columns.items()
    }
    return replace(tables[0], columns=columns, locate=locate)


def from_row(locate: Callable[[int], str], start: int) -> Callable[[int], str]:
    """Locates the rows of a part that begins at `start`."""
    return lambda row: locate(start + row)


def slices(table: Table, names: Sequence[str]) -> Iterator[Table]:
    size = sizes.part_rows(len(names))
    for start in range(0, table.size, size):
        columns = {name: table.columns[name].slice(start, size) for name in names}
        yield replace(table, columns=columns, locate=from_row(table.locate, start))
