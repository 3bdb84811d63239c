"""What a part must know of a whole column, to read it as every other part does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Floats, Ints
from fairgate.data.columns import (
    Distinct,
    encoded,
    from_bools,
    holds_codes,
    is_whole,
    to_numbers,
    to_numpy,
)
from fairgate.data.request import Table
from fairgate.data.stream import Stream

MOST_SPELLINGS = 100_000
_FIRST_ROWS = 100


@dataclass(frozen=True)
class Census:
    values: pa.Array | None
    """The different values, with a null last. None if there are too many, or they are amounts."""
    counts: Ints
    holds_numbers: bool
    holds_codes: bool
    is_whole: bool
    """Every row holds a whole number."""
    has_nulls: bool

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Census":
        distinct = Distinct.of(column)
        values, counts = _merged([distinct.values], distinct.counts)
        present = values if counts[-1] else values[:-1]
        numbers, unreadable = to_numbers(present)
        counted = _unless_too_many(values, counts)
        kinds = unreadable is None, holds_codes(present), is_whole(numbers)
        return cls(*counted, *kinds, has_nulls=bool(counts[-1]))

    @classmethod
    def of_integers(cls, column: pa.ChunkedArray) -> "Census":
        """Uncounted, for a column that nothing reads as labels."""
        has_nulls = bool(column.null_count)
        return cls(None, np.zeros(0, np.int64), True, False, not has_nulls, has_nulls)

    def __add__(self, other: "Census") -> "Census":
        counted = None, self.counts[:0]
        if self.values is not None and other.values is not None:
            counts = np.append(self.counts, other.counts)
            counted = _unless_too_many(*_merged([self.values, other.values], counts))
        return Census(
            *counted,
            self.holds_numbers and other.holds_numbers,
            self.holds_codes or other.holds_codes,
            self.is_whole and other.is_whole,
            self.has_nulls or other.has_nulls,
        )

    def place(self, column: pa.ChunkedArray) -> Distinct | None:
        """A part's rows among the whole column's values. None if it has a value that is new."""
        if self.values is None:
            return Distinct.of(column)
        values, positions = encoded(column)
        found = np.nan_to_num(to_numpy(pc.index_in(values, self.values)), nan=-1).astype(np.intp)
        positions = found.take(positions)
        return (
            None if positions.min(initial=0) < 0 else Distinct(self.values, positions, self.counts)
        )


def census_of_amounts(stream: Stream, columns: Sequence[str]) -> dict[str, Census]:
    """Of those columns that are fractions written as text. Like floats, they are not counted."""
    texts = [name for name in columns if stream.types[name] == pa.string()]

    def survey(table: Table) -> dict[str, bool]:
        """For each column of plain numbers, whether it holds a fraction."""
        numbers = ((name, _plain_numbers(table.columns[name])) for name in texts)
        return {name: bool((np.floor(x) < x).any()) for name, x in numbers if x is not None}

    def merge(one: dict[str, bool], other: dict[str, bool]) -> dict[str, bool]:
        return {name: one[name] or other[name] for name in one if name in other}

    found = stream.parts(texts).reduce(survey, merge) if texts else {}
    amounts = Census(
        None, np.zeros(0, np.int64), holds_numbers=True, holds_codes=False, is_whole=False
    )
    return {name: amounts for name, holds_fractions in found.items() if holds_fractions}


def _plain_numbers(column: pa.ChunkedArray) -> Floats | None:
    """None if it holds words or codes. The first rows often show words, and far more quickly."""
    if to_numbers(column[:_FIRST_ROWS])[1] is not None or holds_codes(column):
        return None
    numbers, unreadable = to_numbers(column)
    return numbers if unreadable is None else None


def _merged(values: list[pa.Array], counts: Ints) -> tuple[pa.Array, Ints]:
    """Each value that some row has, once."""
    distinct = Distinct.of(pa.chunked_array(values).filter(from_bools(counts > 0)))
    merged = np.bincount(distinct.positions, counts[counts > 0], len(distinct.values))
    return distinct.values, merged.astype(np.int64)


def _unless_too_many(values: pa.Array, counts: Ints) -> tuple[pa.Array | None, Ints]:
    return (values, counts) if np.count_nonzero(counts) <= MOST_SPELLINGS else (None, counts[:0])
