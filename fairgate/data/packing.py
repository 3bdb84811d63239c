"""Holds a lookup's column in little memory, with a value for each slot of its index."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Ints, code_type
from fairgate.data.census import MOST_SPELLINGS
from fairgate.data.columns import from_numbers, to_numpy
from fairgate.data.dataset import Dataset

Piece = tuple[pa.Array, Ints]
"""Some values, and each row's position among them."""

_GLANCE = 1000


@dataclass(frozen=True)
class Packed:
    values: pa.Array
    codes: Ints | None
    """Each slot's position among them, unless every slot has its own."""

    @property
    def nbytes(self) -> int:
        return int(self.values.nbytes) + (0 if self.codes is None else self.codes.nbytes)

    def at(self, slots: Ints) -> pa.ChunkedArray:
        """Blank where a slot is empty."""
        positions = slots if self.codes is None else self.codes.take(slots)
        return pa.chunked_array([self.values.take(from_numbers(positions))])


def piece_of(dataset: Dataset, name: str) -> Piece:
    """Each value once, unless they seem to be all different."""
    column = dataset.arrow(name)
    if pa.types.is_floating(column.type) and len(pc.unique(column[:_GLANCE])) > _GLANCE // 2:
        return column.combine_chunks(), np.arange(len(column))
    distinct = dataset.distinct(name)
    values = distinct.present
    # The pieces together may hold more text than 32 bits can count.
    values = values.cast(pa.large_string()) if values.type == pa.string() else values
    return values, (np.cumsum(distinct.counts > 0) - 1).take(distinct.positions)


class Packer:
    def __init__(self, slots: int) -> None:
        self._codes: Ints = np.zeros(slots, np.int8)
        self._values: list[pa.Array] = []
        # Code 0 stands for a blank.
        self._count = 1

    def add(self, slots: Ints, piece: Piece) -> None:
        values, positions = piece
        self._codes = self._codes.astype(code_type(self._count + len(values)), copy=False)
        self._codes[slots] = positions.astype(self._codes.dtype) + self._count
        self._values.append(values)
        self._count += len(values)

    def column(self) -> Packed:
        kind = self._values[0].type
        values = pa.concat_arrays([pa.nulls(1, kind), *self._values])
        if pa.types.is_floating(kind) and 2 * len(values) > len(self._codes):
            numbers = to_numpy(values).astype(f"f{kind.byte_width}", copy=False)
            return Packed(from_numbers(numbers[self._codes]), None)
        if kind == pa.large_string():
            # Labels stay encoded, so that no text is copied for each row.
            encoded = values.dictionary_encode()
            values = encoded if len(encoded.dictionary) <= MOST_SPELLINGS else values
        return Packed(values, self._codes)
