"""Brings columns from a lookup file to the rows that share its key."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Bools
from fairgate.data.columns import decoded, to_bools, to_numpy
from fairgate.data.dataset import Dataset
from fairgate.data.reading import Source, open_source
from fairgate.data.request import Wanted
from fairgate.errors import DataError
from fairgate.labels import label_key
from fairgate.policy.data import LookupSpec
from fairgate.registry import Registry


def read_lookup(
    folder: Path, spec: LookupSpec, key: Wanted, columns: list[Wanted], registry: Registry
) -> Source:
    """Numbers are checked here, while an error can still point into the lookup file."""
    lookup = open_source(folder / spec.path, spec, [key, *columns], registry).held()
    for wanted in columns:
        if wanted.is_number and wanted.name in lookup.dataset.table.columns:
            lookup.dataset.numbers(wanted.name)
    return lookup


def join(dataset: Dataset, lookup: Source, key: str, recorded_as: str) -> Dataset:
    """Every row stays, and one with no match has blanks. A key may repeat only in `dataset`."""
    other = lookup.dataset
    ours, theirs = keys_of(dataset, key), keys_of(other, key)
    if ours.type != theirs.type:
        ours, theirs = ours.cast(pa.large_string()), theirs.cast(pa.large_string())
    other.refuse_any(to_bools(theirs.is_null()), key, "is blank", "Give every row its key.")
    both = pc.dictionary_encode(pa.chunked_array([*theirs.chunks, *ours.chunks])).combine_chunks()
    # Codes are given in order of first appearance, so unique keys are numbered as their rows are.
    codes = to_numpy(both.indices[: other.size])
    repeats = np.append(False, codes[1:] <= np.maximum.accumulate(codes)[:-1])
    other.refuse_any(repeats, key, "repeats a key", "Keep one row for each.")
    found = both.indices[other.size :]
    matched = pc.less_equal(found, both.indices[other.size - 1])
    rows = pc.if_else(matched, found, pa.nulls(len(found), found.type))
    if rows.null_count == dataset.size:
        raise DataError(
            f"{dataset.name}: no value in column {key!r} is in {other.name}. Check that both "
            "write it alike, leading zeros included."
        )
    brought = {name: each.take(rows) for name, each in other.table.columns.items() if name != key}
    joined = Dataset(dataset.name, replace(dataset.table, columns=brought))
    for name in brought.keys() & dataset.table.columns.keys():
        remedy = "Correct them, or keep the column in one file only."
        differs = _differs(dataset, joined, name) & to_bools(rows.is_valid())
        dataset.refuse_any(differs, name, f"differs from {other.name}", remedy)
    record = lookup.record | {"key": key, "columns": list(brought), "unmatched": rows.null_count}
    table = replace(
        dataset.table,
        columns=brought | dataset.table.columns,
        reading=dataset.table.reading | {recorded_as: record},
        untyped=dataset.table.untyped | (other.table.untyped - dataset.table.columns.keys()),
    )
    return replace(dataset, table=table)


def keys_of(dataset: Dataset, key: str) -> pa.ChunkedArray:
    """As labels match: 7, 7.0 and ` 7` are one key, and 007 another. Blanks are null."""
    column = decoded(dataset.arrow(key))
    if pa.types.is_integer(column.type):
        return column
    try:
        if pa.types.is_floating(column.type):
            blank = pa.nulls(len(column), column.type)
            column = pc.if_else(pc.is_nan(column), blank, column).cast(pa.int64())
        text = pc.utf8_lower(pc.utf8_trim_whitespace(column.cast(pa.large_string())))
    except pa.ArrowException as error:
        message = f"{dataset.name}: column {key!r} is no key. Store it as text or whole numbers."
        raise DataError(message) from error
    if pc.any(pc.match_substring(text, ".")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?[0-9]+)\.0+$", r"\1")
    is_filled = pc.binary_length(text).cast(pa.bool_())
    return pc.if_else(is_filled, text, pa.nulls(len(text), text.type))


def _differs(first: Dataset, second: Dataset, column: str) -> Bools:
    ours, theirs = first.labels(column), second.labels(column)
    code_of = {label_key(name): code for code, name in enumerate(ours.names)}
    recoded = np.array([code_of.get(label_key(name), -1) for name in theirs.names])
    differs: Bools = ours.codes != recoded[theirs.codes]
    return differs
