"""An Arrow column of any type, seen as numbers or as labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Array, Bools, Floats, Ints, code_type
from fairgate.errors import suggest
from fairgate.labels import FEWEST_PUBLISHED_ROWS, label_key, label_name

_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|inf(inity)?)$"
NO_VALUE = r"^([+-]?inf(inity)?|nan|na|n/a|#n/a|null|\\n|\.)?$"
"""What R, SQL, SAS and spreadsheets write where a value is missing, in lower case."""
_NO_NUMBER = rf"{NO_VALUE}|^none$"


@dataclass(frozen=True)
class Labels:
    """Each row's label as a position in `names`, which are sorted. A blank is the name ''."""

    codes: Ints
    names: list[str]
    counts: Ints

    def find(self, label: str) -> int | None:
        key = label_key(label)
        return next((code for code, name in enumerate(self.names) if label_key(name) == key), None)

    def rows_with(self, codes: Iterable[int | None]) -> Bools:
        chosen = np.zeros(len(self.names), dtype=bool)
        chosen[[code for code in codes if code is not None]] = True
        return chosen.take(self.codes)

    def suggestion(self, label: str) -> str:
        """Messages end up in CI logs, so they name no rare label either."""
        common = self.counts >= FEWEST_PUBLISHED_ROWS
        names = [name for name, shown in zip(self.names, common, strict=True) if shown and name]
        return suggest(label, names) if names else "Check it against the data."


@dataclass(frozen=True)
class Distinct:
    """A column's different values, and the position of each row's value among them."""

    values: pa.Array
    positions: Ints
    counts: Ints

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Distinct":
        values, positions = encoded(column)
        return cls(values, positions, np.bincount(positions, minlength=len(values)))

    @property
    def present(self) -> pa.Array:
        """Without the levels of a categorical column that no row has."""
        return self.values.filter(from_bools(self.counts > 0))

    def texts(self) -> list[str]:
        """The values as they would be typed, with '' for a blank."""
        if not pa.types.is_floating(self.values.type):
            return [text or "" for text in self.values.cast(pa.string()).to_pylist()]
        numbers = np.array(self.values.to_pylist(), dtype=f"f{self.values.type.byte_width}")
        return ["" if np.isnan(x) else np.format_float_positional(x, trim="-") for x in numbers]

    def labels(self) -> Labels:
        spellings: dict[str, Counter[str]] = {}
        texts = self.texts()
        for text, count in zip(texts, self.counts.tolist(), strict=True):
            if count:
                spellings.setdefault(label_key(text), Counter())[label_name(text)] += count
        keys = sorted(spellings)
        code_of = {key: code for code, key in enumerate(keys)}
        codes = np.array([code_of.get(label_key(text), 0) for text in texts], code_type(len(keys)))
        return Labels(
            codes=codes.take(self.positions),
            names=[max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in keys],
            counts=np.array([spellings[key].total() for key in keys]),
        )


def encoded(column: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """Different values with a null last, and the position of each row's value among them."""
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    if column.type == pa.float16():
        # Arrow garbles these when it unifies dictionaries, so their bits stand in for them.
        bits, positions = encoded(pa.chunked_array([column.combine_chunks().view(pa.uint16())]))
        return bits.view(pa.float16()), positions
    if not len(column):
        return pa.nulls(1, decoded(column).type), np.zeros(0, np.int32)
    if not pa.types.is_dictionary(column.type):
        column = pc.dictionary_encode(column)
    is_one = column.num_chunks == 1
    whole = column.chunk(0) if is_one else column.unify_dictionaries().combine_chunks()
    values = pa.concat_arrays([whole.dictionary, pa.nulls(1, whole.dictionary.type)])
    positions = to_numpy(whole.indices)
    if whole.null_count:
        positions = np.nan_to_num(positions, nan=len(values) - 1).astype(np.int32)
    return values, positions


def to_numbers(column: pa.ChunkedArray | pa.Array) -> tuple[Floats, Bools | None]:
    """The values, with NaN for blanks, and the rows that hold something else, if any do."""
    if pa.types.is_dictionary(column.type):
        distinct = Distinct.of(column)
        values, unreadable = to_numbers(distinct.values)
        rows = None if unreadable is None else unreadable[distinct.positions]
        return values[distinct.positions], rows if rows is not None and rows.any() else None
    if pa.types.is_decimal(column.type):
        # Arrow's direct cast can land one step off the nearest double, and so across a cut-off.
        column = column.cast(pa.string())
    if pa.types.is_integer(column.type):
        return to_numpy(column).astype(np.float64, copy=False), None
    try:
        return to_numpy(column.cast(pa.float64(), safe=False)), None
    except pa.ArrowException:
        text = pc.utf8_lower(pc.utf8_trim_whitespace(column.cast(pa.string())))
    is_number = pc.match_substring_regex(text, _NUMBER)
    is_readable = pc.or_kleene(pc.match_substring_regex(text, _NO_NUMBER), is_number)
    numbers = pc.if_else(is_number, text, pa.nulls(len(text), pa.string())).cast(pa.float64())
    unreadable = to_numpy(is_readable.cast(pa.float32())) == 0
    return to_numpy(numbers), unreadable if unreadable.any() else None


def holds_codes(column: pa.ChunkedArray | pa.Array) -> bool:
    """Whether a value has a leading zero, as the postcode 01000 does and no number would."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return False
    # The pattern is slow, so it is spared the many values that begin otherwise.
    text = column.cast(pa.string())
    trimmed = pc.ascii_ltrim_whitespace(text)
    text = text.filter(pc.and_not(pc.starts_with(trimmed, "0"), pc.starts_with(trimmed, "0.")))
    return bool(pc.any(pc.match_substring_regex(text, r"^\s*0[0-9x]")).as_py())


def is_whole(numbers: Floats) -> bool:
    return bool(np.all(np.abs(numbers) < 2**53) and np.all(numbers == np.trunc(numbers)))


def in_older_layout(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Most of Arrow's functions do not take its newer layouts for text and decimals."""
    if pa.types.is_decimal(column.type) and column.type.bit_width < 128:
        return column.cast(pa.decimal128(column.type.precision, column.type.scale))
    if column.type == pa.binary_view():
        return column.cast(pa.large_binary())
    if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
        return column.cast(pa.dictionary(pa.int32(), pa.large_string()))
    return column.cast(pa.large_string()) if column.type == pa.string_view() else column


def decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The values themselves, if the column holds positions in a dictionary."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def copied(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A slice keeps alive, and is saved with, the whole of what it was cut from."""
    return pa.chunked_array([pa.concat_arrays([chunk]) for chunk in column.chunks], column.type)


def from_bools(marks: Bools) -> pa.Array:
    """Built from a buffer, since `pa.array` would import pandas."""
    bits = pa.py_buffer(np.packbits(marks, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(marks), [None, bits])


def from_numbers(numbers: Array) -> pa.Array:
    """Likewise."""
    content = pa.py_buffer(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, content])


def to_bools(column: pa.ChunkedArray | pa.Array) -> Bools:
    """A null is false."""
    marked: Bools = to_numpy(column.cast(pa.int8())) == 1
    return marked


def to_numpy(column: pa.ChunkedArray | pa.Array) -> Array:
    """Numbers, with NaN for nulls. Arrow's own `to_numpy` imports pandas, which is slow."""
    if column.null_count:
        present = to_numpy(column.is_valid().cast(pa.int8())).view(bool)
        values = np.full(len(column), np.nan)
        values[present] = to_numpy(column.drop_null())
        return values
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return np.from_dlpack(column)
