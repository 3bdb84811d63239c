"""What a part must know of a whole column, to read it as every other part does."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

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
    def uncounted(cls, column: pa.ChunkedArray) -> "Census":
        """Of whole numbers that nothing reads as labels."""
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
        known = self.values
        if known.type == pa.float16():
            values, known = values.view(pa.uint16()), known.view(pa.uint16())
        found = np.nan_to_num(to_numpy(pc.index_in(values, known)), nan=-1).astype(np.intp)
        positions = found.take(positions)
        return (
            None if positions.min(initial=0) < 0 else Distinct(self.values, positions, self.counts)
        )


_Amounts = tuple[Census, bool]
"""With whether the column holds a fraction."""


def census_of_amounts(
    stream: Stream, columns: Sequence[str], never_labels: Container[str]
) -> dict[str, Census]:
    """Uncounted, of the text columns that hold fractions, or any numbers if in `never_labels`."""
    texts = [name for name in columns if stream.types[name] == pa.string()]

    def survey(table: Table) -> dict[str, _Amounts]:
        found = {}
        for name, column in table.columns.items():
            if (numbers := _plain_numbers(column)) is not None:
                census = replace(Census.uncounted(column), is_whole=is_whole(numbers))
                found[name] = census, bool((np.floor(numbers) < numbers).any())
        return found

    def merge(one: dict[str, _Amounts], other: dict[str, _Amounts]) -> dict[str, _Amounts]:
        both = (name for name in one if name in other)
        return {k: (one[k][0] + other[k][0], one[k][1] or other[k][1]) for k in both}

    found = stream.parts(texts).reduce(survey, merge) if texts else {}
    return {k: census for k, (census, fractions) in found.items() if fractions or k in never_labels}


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
