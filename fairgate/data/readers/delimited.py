"""Comma-separated text."""

from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from fairgate.data.request import Request, Table
from fairgate.errors import DataError


def read_delimited(path: Path, request: Request) -> Table:
    """Every column is read as text, so that `NA` and `01000` stay what they are."""
    parsing = csv.ParseOptions(newlines_in_values=True)
    try:
        with csv.open_csv(path, parse_options=parsing) as reader:
            header = reader.schema.names
        stored = {name: header[position] for name, position in request.match(header).items()}
        types = dict.fromkeys(stored.values(), pa.string())
        converting = csv.ConvertOptions(column_types=types, include_columns=list(types))
        table = csv.read_csv(path, parse_options=parsing, convert_options=converting)
    except (pa.ArrowException, UnicodeError) as error:
        raise DataError(f"{request.name}: not readable as CSV: {error}") from error
    columns = {name: table[column] for name, column in stored.items()}
    return Table(columns, {"delimiter": ","}, lambda row: f"line {row + 2}")
