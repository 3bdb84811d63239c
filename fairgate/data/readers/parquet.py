"""Parquet files, and folders of them."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fairgate.data.columns import without_views
from fairgate.data.folders import data_files
from fairgate.data.request import Request, Table
from fairgate.errors import DataError

_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path, request: Request) -> Table:
    if path.is_dir():
        return _read_folder(path, request)
    return Table(_read_file(path, request, {}))


def _read_folder(folder: Path, request: Request) -> Table:
    files = [file.relative_to(folder) for file in data_files(folder)]
    if not files:
        raise DataError(f"{folder}: the folder holds no Parquet files. Check the path.")
    partitions = [_partition(file) for file in files]
    parts = [
        pa.table(_read_file(folder / file, request, partition))
        for file, partition in zip(files, partitions, strict=True)
    ]
    try:
        table = pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as error:
        message = f"{folder}: its files disagree on a column's type: {error}. Export them again."
        raise DataError(message) from error
    starts = [0, *accumulate(map(len, parts))]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"row {row - starts[part] + 1} of {files[part].as_posix()}"

    keys = frozenset(key for partition in partitions for key in partition)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return Table(columns, {"files": len(files), "partitioned_by": sorted(keys)}, locate, keys)


def _partition(file: Path) -> dict[str, str]:
    """Folders named `region=east` stand for a column. Its values stay text, as `01000` must."""
    pairs = (folder.split("=", 1) for folder in file.parent.parts if "=" in folder)
    return {unquote(key): unquote(value) for key, value in pairs}


def _read_file(
    path: Path, request: Request, partition: dict[str, str]
) -> dict[str, pa.ChunkedArray]:
    try:
        with pq.ParquetFile(path) as file:
            own, metadata = file.schema_arrow.names, file.metadata
        header = [*own, *(key for key in partition if key not in own)]
        positions = replace(request, name=str(path)).match(header)
        names = [own[at] for at in sorted(set(positions.values())) if at < len(own)]
        # Labels stay in the file's own dictionary encoding, so no text is copied for each row.
        flat = set(names) & {column.path for column in metadata.schema}
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=list(flat)) as file:
            table = file.read(names)
    except (pa.ArrowException, OSError) as error:
        raise DataError(
            f"{path}: not a readable Parquet file: {error} Export it again, or remove it."
        ) from error
    return {
        name: without_views(table[own[at]])
        if at < len(own)
        else _repeated(partition[header[at]], metadata.num_rows)
        for name, at in positions.items()
    }


def _repeated(label: str, rows: int) -> pa.ChunkedArray:
    """Built from buffers, since `pa.array` would import pandas."""
    text = label.encode(errors="replace")
    ends = pa.py_buffer(np.array([0, len(text)], np.int32))
    value = pa.StringArray.from_buffers(1, ends, pa.py_buffer(text))
    value = pa.nulls(1, pa.string()) if label == _BLANK_PARTITION else value
    return pa.chunked_array([pa.repeat(value[0], rows).dictionary_encode()])
