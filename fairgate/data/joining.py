"""Brings columns from a lookup file to the rows that share its key, a part at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairgate.arrays import Bools, Ints, code_type
from fairgate.data.columns import copied
from fairgate.data.dataset import Dataset
from fairgate.data.faults import Faults
from fairgate.data.key_index import Run
from fairgate.data.lookups import Contents, Finder, index_lookup
from fairgate.data.reading import Source
from fairgate.data.request import Table
from fairgate.data.stream import Stream
from fairgate.errors import DataError
from fairgate.labels import label_key
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts

MOST_BYTES_SENT = 100_000_000
"""Of a lookup that goes to every machine of a cluster."""
_MOST_COLUMNS_KEPT = 16
"""With more, to read the rows again costs more than to match them again."""

Matched = tuple[Table, Ints]
"""Some rows, and the lookup's slot for each."""
Matching = Callable[[Sequence[str]], Parts[Matched]]
"""A pass over them all, given the names of the columns that it needs."""


@dataclass(frozen=True)
class Joined:
    source: Source
    unmatched: Faults
    columns: list[str]
    """Those of the lookup, but for its key."""


def join(source: Source, lookup: Source, key: str, numbers: Sequence[str]) -> Joined:
    """Every row stays, and one with no match has blanks. A key may repeat only in `source`."""
    stream = source.stream
    finder, contents = index_lookup(lookup, key, stream.types[key], numbers)
    if stream.is_remote and (size := finder.nbytes + contents.nbytes) > MOST_BYTES_SENT:
        raise DataError(
            f"{lookup.name}: it takes {size / 1e6:,.0f} MB, and the limit for a lookup that is "
            f"sent to every executor is {MOST_BYTES_SENT / 1e6:,.0f} MB. Join it to the data in "
            "Spark first, and take it out of the policy."
        )
    matching = _matching(source, finder)
    shared = [name for name in contents.columns if name in stream.types]
    unmatched, *differing = matching(shared).reduce(
        partial(_faults, name=source.name, contents=contents, shared=shared),
        lambda first, second: [a + b for a, b in zip(first, second, strict=True)],
    )
    if unmatched.count == stream.rows:
        raise DataError(
            f"{source.name}: no value in column {key!r} is in {lookup.name}. Check that both "
            "write it alike, leading zeros included."
        )
    for name, faults in zip(shared, differing, strict=True):
        remedy = "Correct them, or keep the column in one file only."
        faults.refuse(source.name, name, f"differs from {lookup.name}", remedy)
    joined = _widened(source, matching, contents)
    return Joined(replace(source, stream=joined), unmatched, list(contents.columns))


def _matching(source: Source, finder: Finder) -> Matching:
    """Matches once and for all where that is the main cost, which also lets the index go."""
    name, stream = source.name, source.stream

    def match(table: Table) -> Matched:
        return table, finder.slots(Dataset(name, table))

    def stored(table: Table) -> Matched:
        columns = {name: copied(each) for name, each in table.columns.items()}
        return replace(table, columns=columns), match(table)[1].astype(code_type(finder.index.size))

    if source.is_small:
        whole = match(stream.whole())
        return lambda _: LocalParts.of(lambda: [whole])
    if stream.is_remote or isinstance(finder.index, Run) or len(stream.types) > _MOST_COLUMNS_KEPT:
        return lambda names: stream.parts(list(dict.fromkeys([finder.key, *names]))).map(match)
    kept = stream.parts(list(stream.types)).map(stored).keep()
    return lambda _: kept


def _widened(source: Source, matching: Matching, contents: Contents) -> Stream:
    stream, own = source.stream, source.stream.types
    types = {name: each.values.type for name, each in contents.columns.items()} | own

    def parts(names: Sequence[str]) -> Parts[Table]:
        if own.keys() >= set(names):
            return stream.parts(names)
        bring = partial(_brought, contents=contents, names=names, own=set(own))
        return matching([name for name in names if name in own]).map(bring)

    widened = replace(stream, types=types, parts=parts, table=None)
    return Stream.of(widened.whole()) if source.is_small else widened


def _brought(part: Matched, contents: Contents, names: Iterable[str], own: set[str]) -> Table:
    table, slots = part
    columns = {
        name: table.columns[name] if name in own else contents.columns[name].at(slots)
        for name in names
    }
    return replace(table, columns=columns, untyped=table.untyped | (contents.untyped - own))


def _faults(part: Matched, name: str, contents: Contents, shared: list[str]) -> list[Faults]:
    """The rows with no match, and then those that differ in each column that both files hold."""
    table, slots = part
    is_matched = contents.is_filled.take(slots)
    ours, theirs = Dataset(name, table), Dataset(name, _brought(part, contents, shared, set()))
    marks = [~is_matched, *(_differs(ours, theirs, column) & is_matched for column in shared)]
    return [Faults.of(rows, table) for rows in marks]


def _differs(first: Dataset, second: Dataset, column: str) -> Bools:
    ours, theirs = first.labels(column), second.labels(column)
    code_of = {label_key(name): code for code, name in enumerate(ours.names)}
    recoded = np.array([code_of.get(label_key(name), -1) for name in theirs.names])
    differs: Bools = ours.codes != recoded[theirs.codes]
    return differs
