"""Keys, such as customers' numbers and postcodes, as 64-bit words that can be indexed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Array, Bools, Ints
from fairgate.bits import Words, scattered
from fairgate.data.columns import Distinct, decoded, from_numbers, to_bools, to_numpy
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError

_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


@dataclass(frozen=True)
class Keys:
    """They match as labels do: 7, 7.0 and ` 7` are one key, and 007 another."""

    values: pa.Array
    """Whole numbers or text. Blanks are null."""
    positions: Ints | None
    """Of each row among `values`, unless every row has its own."""

    @classmethod
    def of(cls, dataset: Dataset, column: str, *, as_text: bool = False) -> "Keys":
        given, positions = dataset.arrow(column), None
        try:
            if _has_short_dictionary(given):
                distinct = Distinct.of(given)
                given, positions = pa.chunked_array([distinct.values]), distinct.positions
            values = _spelt_alike(decoded(given))
        except pa.ArrowException as error:
            message = f"column {column!r} is no key. Store it as text or whole numbers."
            raise DataError(f"{dataset.name}: {message}") from error
        return cls(
            (values.cast(pa.large_string()) if as_text else values).combine_chunks(), positions
        )

    @property
    def is_filled(self) -> Bools:
        """For each of `values`."""
        if not self.values.null_count:
            return np.ones(len(self.values), bool)
        return to_bools(self.values.is_valid())

    def words(self, seed: int = 0) -> Words:
        """For each of `values`: the number itself, or a hash of the text."""
        if not pa.types.is_integer(self.values.type):
            return _hashed(self.values, seed)
        if not self.values.null_count:
            return to_numpy(self.values).astype(np.uint64)
        words = np.zeros(len(self.values), np.uint64)
        words[self.is_filled] = to_numpy(self.values.drop_null()).astype(np.uint64)
        return words

    def by_row(self, of_values: Array) -> Array:
        return of_values if self.positions is None else of_values.take(self.positions)

    def at(self, positions: Ints) -> pa.Array:
        return self.values.take(from_numbers(positions))


def compare_as_numbers(*types: pa.DataType) -> bool:
    """Whether keys of these types are equal when their words are, with no need to spell them."""
    kinds = [each.value_type if pa.types.is_dictionary(each) else each for each in types]
    are_whole = all(pa.types.is_integer(each) or pa.types.is_floating(each) for each in kinds)
    # The upper half of this type has the same words as the negative numbers.
    return are_whole and len({each == pa.uint64() for each in kinds}) == 1


def _has_short_dictionary(column: pa.ChunkedArray) -> bool:
    if not pa.types.is_dictionary(column.type) or pa.types.is_floating(column.type.value_type):
        return False
    return max(len(chunk.dictionary) for chunk in column.chunks) < len(column)


def _spelt_alike(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_integer(column.type):
        return column
    if pa.types.is_floating(column.type):
        blank = pa.nulls(len(column), column.type)
        return pc.if_else(pc.is_nan(column), blank, column).cast(pa.int64())
    text = pc.utf8_lower(pc.utf8_trim_whitespace(column.cast(pa.large_string())))
    if pc.any(pc.match_substring(text, ".")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?[0-9]+)\.0+$", r"\1")
    is_filled = pc.binary_length(text).cast(pa.bool_())
    return pc.if_else(is_filled, text, pa.nulls(len(text), text.type))


def _hashed(text: pa.LargeStringArray, seed: int) -> Words:
    """Eight bytes at a time, and all the rows at once."""
    _, offsets, content = text.buffers()
    ends = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    padded = np.append(np.frombuffer(content, np.uint8)[ends[0] : ends[-1]], np.zeros(8, np.uint8))
    from_each_byte: Words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    starts, left = ends[:-1] - ends[0], np.diff(ends)
    hashes = scattered(left.astype(np.uint64) + np.uint64(seed << 32))
    rows, going = np.arange(len(text)), hashes
    while len(rows):
        going = scattered(going ^ (from_each_byte[starts] & _FIRST_BYTES[np.minimum(left, 8)]))
        starts, left = starts + 8, left - 8
        if not (goes_on := left > 0).all():
            hashes[rows] = going
            rows, going, starts, left = (
                rows[goes_on],
                going[goes_on],
                starts[goes_on],
                left[goes_on],
            )
    return hashes
