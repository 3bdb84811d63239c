"""Parquet files, and folders of them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fairgate.data.columns import in_older_layout
from fairgate.data.folders import data_files
from fairgate.data.request import Request, Table
from fairgate.data.stream import Stream, end_to_end, from_row
from fairgate.errors import DataError
from fairgate.parts import sizes
from fairgate.parts.local import LocalParts

_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Without a buffer, Arrow takes in a column of a row group whole, however large that is.
_BUFFER_BYTES = 1 << 16
# Positions in a dictionary take less than this for each row, and text that is written out more.
_MOST_POSITION_BYTES = 2.5


def read_parquet(path: Path, request: Request) -> Stream:
    if not (paths := data_files(path)):
        raise DataError(f"{path}: the folder holds no Parquet files. Check the path.")
    files = [_File.open(each, each.relative_to(path), request) for each in paths]
    try:
        schema = pa.unify_schemas([each.schema for each in files], promote_options="permissive")
    except pa.ArrowException as error:
        message = f"{path}: its files disagree on a column's type: {error}. Export them again."
        raise DataError(message) from error
    types = dict(zip(schema.names, schema.types, strict=True))
    keys = frozenset(key for file in files for key in file.partition)

    def tables(names: Sequence[str]) -> Iterator[Table]:
        wanted, size = {name: types[name] for name in names}, sizes.part_rows(len(names))
        batches = (each for file in files for each in file.batches(wanted, size))
        return (replace(each, untyped=keys) for each in _gathered(batches, size))

    reading = {"files": len(files), "partitioned_by": sorted(keys)} if path.is_dir() else {}
    rows = sum(file.rows for file in files)
    return Stream(rows, types, lambda names: LocalParts.of(partial(tables, names)), reading)


@dataclass(frozen=True)
class _File:
    path: Path
    within: Path
    """Its place in the folder, or `.` for a file by itself."""
    rows: int
    partition: dict[str, str]
    headers: dict[str, str]
    """For each wanted column, the file's own name for it, or the partition's."""
    labels: list[str]
    """These stay in the file's own dictionary encoding, so no text is copied for each row."""
    written_out: frozenset[str]
    """But Arrow's dictionary of these would grow through a long row group, so each batch's is made
    apart."""
    empty: pa.Table

    @classmethod
    def open(cls, path: Path, within: Path, request: Request) -> "_File":
        partition = _partition(within)
        with _refusing_unreadable(path):
            metadata = pq.read_metadata(path)
            own = metadata.schema.to_arrow_schema().names
            header = [*own, *(key for key in partition if key not in own)]
            positions = replace(request, name=str(path)).match(header)
            headers = {name: header[at] for name, at in positions.items()}
            flat = list(set(headers.values()) & {column.path for column in metadata.schema})
            with pq.ParquetFile(path, metadata=metadata, read_dictionary=flat) as file:
                empty = pa.Table.from_batches([], file.schema_arrow)
        encoded = {each.name for each in empty.schema if pa.types.is_dictionary(each.type)}
        written_out = _written_out(metadata, encoded.intersection(flat))
        labels = [name for name in flat if name not in written_out]
        return cls(path, within, metadata.num_rows, partition, headers, labels, written_out, empty)

    @property
    def schema(self) -> pa.Schema:
        columns = self._columns(self.headers, self.empty)
        return pa.schema((name, column.type) for name, column in columns.items())

    def batches(self, types: dict[str, pa.DataType], size: int) -> Iterator[Table]:
        wanted = {self.headers.get(name) for name in types}
        own, start = [name for name in self.empty.column_names if name in wanted], 0
        options = {"read_dictionary": self.labels, "buffer_size": _BUFFER_BYTES}
        with (
            _refusing_unreadable(self.path),
            pq.ParquetFile(self.path, pre_buffer=False, **options) as file,
        ):
            for batch in file.iter_batches(size, columns=own):
                found = self._columns(types, pa.Table.from_batches([batch]))
                columns = {name: self._as(name, found[name], to) for name, to in types.items()}
                yield Table(columns, locate=from_row(self._locate, start))
                start += len(batch)

    def _as(self, name: str, column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
        try:
            return column if column.type == kind else column.cast(kind)
        except pa.ArrowException as error:
            raise DataError(
                f"{self.path}: the folder's files disagree on a column's type: {name!r} holds "
                f"{column.type} here, which does not fit in {kind}. Export them again."
            ) from error

    def _columns(self, names: Iterable[str], rows: pa.Table) -> dict[str, pa.ChunkedArray]:
        stored = dict(zip(rows.column_names, rows.columns, strict=True))
        return {name: self._column(name, stored, len(rows)) for name in names}

    def _column(self, name: str, stored: dict[str, pa.ChunkedArray], rows: int) -> pa.ChunkedArray:
        if name not in self.headers:
            return pa.chunked_array([pa.nulls(rows)])
        if (header := self.headers[name]) in stored:
            column = in_older_layout(stored[header])
            return column.dictionary_encode() if header in self.written_out else column
        return _repeated(self.partition[header], rows)

    def _locate(self, row: int) -> str:
        return f"row {row + 1}" + (f" of {self.within.as_posix()}" if self.within.name else "")


@contextmanager
def _refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise DataError(
            f"{path}: not a readable Parquet file: {error} Export it again, or remove it."
        ) from error


def _written_out(metadata: pq.FileMetaData, names: set[str]) -> frozenset[str]:
    """Those of the columns that some long row group does not hold as positions in a dictionary."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return frozenset(
        chunk.path_in_schema
        for group in groups
        if group.num_rows > sizes.PART_ROWS
        for chunk in map(group.column, range(group.num_columns))
        if chunk.path_in_schema in names
        and chunk.total_uncompressed_size > _MOST_POSITION_BYTES * group.num_rows
    )


def _gathered(batches: Iterable[Table], size: int) -> Iterator[Table]:
    """Small files and row groups are put together, since every part has a cost of its own."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        if (rows := rows + batch.size) > size // 2:
            yield end_to_end(waiting) if len(waiting) > 1 else batch
            waiting, rows = [], 0
    if rows:
        yield end_to_end(waiting)


def _partition(file: Path) -> dict[str, str]:
    """Folders named `region=east` stand for a column. Its values stay text, as `01000` must."""
    pairs = (folder.split("=", 1) for folder in file.parent.parts if "=" in folder)
    return {unquote(key): unquote(value) for key, value in pairs}


def _repeated(label: str, rows: int) -> pa.ChunkedArray:
    """Built from buffers, since `pa.array` would import pandas."""
    text = label.encode(errors="replace")
    ends = pa.py_buffer(np.array([0, len(text)], np.int32))
    value = pa.StringArray.from_buffers(1, ends, pa.py_buffer(text))
    value = pa.nulls(1, pa.string()) if label == _BLANK_PARTITION else value
    return pa.chunked_array([pa.repeat(value[0], rows).dictionary_encode()])
