"""A lookup file, held compactly and indexed by its key."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np
import pyarrow as pa

from fairgate.arrays import Array, Bools, Ints
from fairgate.bits import Words
from fairgate.data.dataset import Dataset
from fairgate.data.faults import Faults
from fairgate.data.key_index import KeyIndex, index_of
from fairgate.data.keys import Keys, compare_as_numbers
from fairgate.data.packing import Packed, Packer, Piece, piece_of
from fairgate.data.reading import Source
from fairgate.errors import changed_while_read
from fairgate.parts.local import LocalParts

Made = TypeVar("Made")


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
class Contents:
    columns: dict[str, Packed]
    is_filled: Bools
    """For each slot, whether a row of the file is there."""
    untyped: frozenset[str]

    @property
    def nbytes(self) -> int:
        return self.is_filled.nbytes + sum(each.nbytes for each in self.columns.values())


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
    parts = source.stream.parts(list(names))
    if source.is_small or not isinstance(parts, LocalParts):
        return iter([change(source.dataset)])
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

    def read(dataset: Dataset) -> tuple[Ints, Array, list[Piece], frozenset[str]]:
        for name in numbers:
            dataset.numbers(name)
        keys = Keys.of(dataset, finder.key, as_text=finder.checks is not None)
        slots = keys.by_row(finder.index.slots(keys.words(finder.seed)))
        checks = slots if finder.checks is None else keys.by_row(keys.words(finder.seed + 1))
        return slots, checks, [piece_of(dataset, name) for name in names], dataset.table.untyped

    is_filled, untyped = np.zeros(finder.index.size + 1, bool), frozenset[str]()
    packers = {name: Packer(len(is_filled)) for name in names}
    for slots, checks, pieces, own in _each_part(source, source.stream.types, read):
        is_filled[slots], untyped = True, untyped | own
        if finder.checks is not None:
            finder.checks[slots] = checks
        for name, piece in zip(names, pieces, strict=True):
            packers[name].add(slots, piece)
    return Contents({name: packers.pop(name).column() for name in names}, is_filled, untyped)


def _repeats(source: Source, finder: Finder) -> Faults:
    is_seen, repeats = np.zeros(finder.index.size + 1, bool), Faults()
    for slots, table in _each_part(source, [finder.key], lambda d: (finder.slots(d), d.table)):
        is_again = np.ones(len(slots), bool)
        is_again[np.unique(slots, return_index=True)[1]] = False
        repeats += Faults.of((is_again | is_seen[slots]) & (slots < finder.index.size), table)
        is_seen[slots] = True
    return repeats
