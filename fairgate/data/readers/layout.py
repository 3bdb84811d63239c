"""Where the table is among the rows of a sheet or a text file, which may hold titles and totals."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyarrow import csv as arrow_csv

from fairgate.data.readers.marks import is_number
from fairgate.data.request import Request
from fairgate.errors import DataError

HEADER_WITHIN = 100
"""The header is looked for in this many rows."""

_MOST_BLOCK_BYTES = 1 << 28
_TOTAL = re.compile(r"(grand ?|sub-?)?(totals?|totaal|totale|sum|summe|gesamt):?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    row: int
    """Counted from 0."""
    names: list[str]
    wanted: int
    """How many of the wanted columns it names."""
    words: int

    @property
    def fit(self) -> tuple[int, int]:
        return self.wanted, self.words


NO_HEADER = Header(0, [], 0, 0)


def best_header(rows: Sequence[list[str]], request: Request) -> Header:
    """The first row that names the most wanted columns, and among those, has the most words."""
    headers = (
        Header(at, row, request.count_in(row), sum(not is_number(c) for c in row if c.strip()))
        for at, row in enumerate(rows[:HEADER_WITHIN])
    )
    return max(headers, key=lambda header: header.fit, default=NO_HEADER)


def match_header(header: Header, request: Request) -> dict[str, int]:
    """Each wanted column's position."""
    if not header.words and not header.wanted:
        raise DataError(f"{request.name}: it holds no table. Check how the data were exported.")
    if request.columns and not header.wanted:
        # The likeliest row may be a customer's, so its cells are not offered as suggestions.
        names = ", ".join(map(repr, dict.fromkeys(wanted.name for wanted in request.columns)))
        raise DataError(
            f"{request.name}: none of the first {HEADER_WITHIN} rows names any of the columns "
            f"{names}. Check the names, and that the file has a header."
        )
    return request.match(header.names)


def is_blank(row: Iterable[str]) -> bool:
    return not "".join(row).strip()


def is_totals(last_row: Iterable[str]) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, map(str.strip, last_row)), "")))


def totals_error(request: Request, place: str) -> DataError:
    return DataError(f"{request.name}: {place} holds totals, which are not a customer. Delete it.")


def parse_columns(
    text: bytes | bytearray,
    width: int,
    types: Mapping[int, pa.DataType],
    delimiter: str = ",",
    decimal: str = ".",
) -> dict[int, pa.ChunkedArray]:
    """Some columns of regular UTF-8 rows. Only an empty cell is null, so `NA` stays a label."""
    # Arrow refuses an empty buffer and drops a leading BOM, but passes over an empty line.
    text = b"\n" + text if not text or text.startswith(codecs.BOM_UTF8) else text
    table = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        arrow_csv.ReadOptions(
            column_names=[str(at) for at in range(width)],
            block_size=min(len(text), _MOST_BLOCK_BYTES),
            use_threads=False,
        ),
        arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in text),
        arrow_csv.ConvertOptions(
            column_types={str(at): kind for at, kind in types.items()},
            include_columns=[str(at) for at in types],
            null_values=[""],
            strings_can_be_null=True,
            decimal_point=decimal,
        ),
    )
    return {at: table[str(at)] for at in types}


def gather_columns(
    rows: Iterable[Sequence[str]], positions: Sequence[int]
) -> dict[int, pa.ChunkedArray]:
    """Written out and parsed again, which takes less memory than lists and imports no pandas."""
    written = io.BytesIO()
    with io.TextIOWrapper(written, "utf-8", newline="") as text:
        csv.writer(text).writerows([row[at] for at in positions] for row in rows)
        text.flush()
        types = dict.fromkeys(range(len(positions)), pa.string())
        columns = parse_columns(written.getvalue(), len(positions), types)
    return dict(zip(positions, columns.values(), strict=True))
