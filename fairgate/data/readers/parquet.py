"""Parquet files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fairgate.data.request import Request, Table
from fairgate.errors import DataError


def read_parquet(path: Path, request: Request) -> Table:
    try:
        with pq.ParquetFile(path) as file:
            header, metadata = file.schema_arrow.names, file.metadata
        stored = {name: header[position] for name, position in request.match(header).items()}
        names = list(dict.fromkeys(stored.values()))
        # Labels stay in the file's own dictionary encoding, so no text is copied for each row.
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=names) as file:
            table = file.read(names)
    except (pa.ArrowException, OSError) as error:
        raise DataError(
            f"{request.name}: not a readable Parquet file: {error} Export it again."
        ) from error
    return Table({name: table[column] for name, column in stored.items()})
