"""A lookup file, held compactly and indexed by its key."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Array, Bools, Ints, code_type
from fairgate.data.census import MOST_SPELLINGS
from fairgate.data.columns import copied, from_numbers
from fairgate.data.dataset import Dataset
from fairgate.data.faults import Faults
from fairgate.data.key_index import KeyIndex, index_of
from fairgate.data.keys import Keys, Words, compare_as_numbers
from fairgate.data.reading import Source
from fairgate.errors import changed_while_read
from fairgate.parts.local import LocalParts

Made = TypeVar("Made")

_GLANCE = 1000


@dataclass(frozen=True)
class Finder:
    """From a key to its slot. The last slot is that of every key with no match."""

    key: str
    index: KeyIndex
    seed: int
    checks: Words | None
    """For text, a second hash in each slot. Two keys do not agree in all 128 bits by chance."""

    @property
    def nbytes(self) -> int:
        return self.index.nbytes + (0 if self.checks is None else self.checks.nbytes)

    def slots(self, dataset: Dataset) -> Ints:
        keys = Keys.of(dataset, self.key, as_text=self.checks is not None)
        slots, is_known = self.index.slots(keys.words(self.seed)), keys.is_filled
        if self.checks is not None:
            is_known = is_known & (self.checks.take(slots) == keys.words(self.seed + 1))
        slots[~is_known] = self.index.size
        return keys.by_row(slots)


@dataclass(frozen=True)
class Column:
    values: pa.Array
    """The first is null."""
    codes: Ints
    """For each slot, a position among them."""

    def at(self, slots: Ints) -> pa.ChunkedArray:
        return pa.chunked_array([self.values.take(from_numbers(self.codes.take(slots)))])


@dataclass(frozen=True)
class Contents:
    columns: dict[str, Column]
    is_filled: Bools
    """For each slot, whether a row of the file is there."""
    untyped: frozenset[str]

    @property
    def nbytes(self) -> int:
        sizes = (each.values.nbytes + each.codes.nbytes for each in self.columns.values())
        return self.is_filled.nbytes + sum(sizes)


def index_lookup(
    source: Source, key: str, sought: pa.DataType, numbers: Sequence[str]
) -> tuple[Finder, Contents]:
    """For keys of the type `sought`. `numbers` are checked while an error can point to the file."""
    as_text = not compare_as_numbers(sought, source.stream.types[key])
    for seed in count(step=2):
        index = index_of(_all_words(source, key, seed, as_text=as_text))
        finder = Finder(key, index, seed, np.zeros(index.size + 1, np.uint64) if as_text else None)
        contents = _fill(source, finder, numbers)
        if contents.is_filled[-1]:
            raise changed_while_read(source.name)
        if np.count_nonzero(contents.is_filled) == source.stream.rows:
            break
        # If no key repeats, two had one hash, which other seeds will part.
        _repeats(source, finder).refuse(source.name, key, "repeats a key", "Keep one row for each.")
    return finder, contents


def _each_part(
    source: Source, names: Iterable[str], change: Callable[[Dataset], Made]
) -> Iterator[Made]:
    if (table := source.stream.table) and source.is_small:
        return iter([change(Dataset(source.name, table))])
    parts = source.stream.parts(list(names))
    assert isinstance(parts, LocalParts)
    return iter(parts.map(lambda part: change(Dataset(source.name, part, census={}))))


def _all_words(source: Source, key: str, seed: int, *, as_text: bool) -> Words:
    def read(dataset: Dataset) -> tuple[Words, Faults]:
        keys = Keys.of(dataset, key, as_text=as_text)
        return keys.by_row(keys.words(seed)), Faults.of(~keys.by_row(keys.is_filled), dataset.table)

    words, start, blanks = np.zeros(source.stream.rows, np.uint64), 0, Faults()
    for own, faults in _each_part(source, [key], read):
        if start + len(own) > len(words):
            raise changed_while_read(source.name)
        words[start : start + len(own)] = own
        start, blanks = start + len(own), blanks + faults
    blanks.refuse(source.name, key, "is blank", "Give every row its key.")
    return words


def _fill(source: Source, finder: Finder, numbers: Sequence[str]) -> Contents:
    names = [name for name in source.stream.types if name != finder.key]

    def read(dataset: Dataset) -> tuple[Ints, Array, list[tuple[pa.Array, Ints]], frozenset[str]]:
        for name in numbers:
            dataset.numbers(name)
        keys = Keys.of(dataset, finder.key, as_text=finder.checks is not None)
        slots = keys.by_row(finder.index.slots(keys.words(finder.seed)))
        checks = slots if finder.checks is None else keys.by_row(keys.words(finder.seed + 1))
        return slots, checks, list(map(partial(_packed, dataset), names)), dataset.table.untyped

    is_filled, untyped = np.zeros(finder.index.size + 1, bool), frozenset[str]()
    codes: dict[str, Ints] = {name: np.zeros(len(is_filled), np.int8) for name in names}
    pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
    for slots, checks, packed, own in _each_part(source, source.stream.types, read):
        is_filled[slots], untyped = True, untyped | own
        if finder.checks is not None:
            finder.checks[slots] = checks
        for name, (values, positions) in zip(names, packed, strict=True):
            before = 1 + sum(map(len, pieces[name]))
            codes[name] = codes[name].astype(code_type(before + len(values)), copy=False)
            codes[name][slots] = positions.astype(codes[name].dtype) + before
            pieces[name].append(values)
    columns = {name: Column(_end_to_end(pieces.pop(name)), codes[name]) for name in names}
    return Contents(columns, is_filled, untyped)


def _packed(dataset: Dataset, name: str) -> tuple[pa.Array, Ints]:
    """Each value once, unless they seem to be all different, and each row's place among them."""
    column = dataset.arrow(name)
    if pa.types.is_floating(column.type) and len(pc.unique(column[:_GLANCE])) > _GLANCE // 2:
        return copied(column).combine_chunks(), np.arange(len(column))
    distinct = dataset.distinct(name)
    is_used = distinct.counts > 0
    values = distinct.values.take(from_numbers(np.flatnonzero(is_used)))
    return values, (np.cumsum(is_used) - 1).take(distinct.positions)


def _end_to_end(pieces: list[pa.Array]) -> pa.Array:
    values = pa.concat_arrays([pa.nulls(1, pieces[0].type), *pieces])
    if values.type not in (pa.string(), pa.large_string()):
        return values
    # Labels stay encoded, so that no text is copied for each row.
    encoded = values.dictionary_encode()
    return encoded if len(encoded.dictionary) <= MOST_SPELLINGS else values


def _repeats(source: Source, finder: Finder) -> Faults:
    is_seen, repeats = np.zeros(finder.index.size + 1, bool), Faults()
    for slots, table in _each_part(source, [finder.key], lambda d: (finder.slots(d), d.table)):
        is_again = np.ones(len(slots), bool)
        is_again[np.unique(slots, return_index=True)[1]] = False
        repeats += Faults.of((is_again | is_seen[slots]) & (slots < finder.index.size), table)
        is_seen[slots] = True
    return repeats
