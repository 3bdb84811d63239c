"""Delimited text, as programs and spreadsheets save it."""

import csv
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fairgate.data.columns import decoded
from fairgate.data.readers import layout
from fairgate.data.readers.numbers import NumberStyle, marks_shown
from fairgate.data.readers.text import TextFile, is_gzipped
from fairgate.data.request import Request, Table

_SAMPLE_ROWS = 200
_LABELS = pa.dictionary(pa.int32(), pa.string())


def read_delimited(path: Path, request: Request) -> Table:
    """Every column is read as text, so that `NA` and `01000` stay what they are."""
    file = TextFile.open(path, request)
    positions = layout.match_header(file.header, request)
    wanted = sorted(set(positions.values()))
    sample = [row for _, row in islice(file.rows(), _SAMPLE_ROWS)]
    columns = _read_regular(file, sample, positions) or layout.gather_columns(
        (row for _, row in file.rows()), wanted
    )
    locate = partial(_locate, path, request)
    shown = marks_shown(zip(*sample, strict=True))
    style = NumberStyle(request, locate, shown, is_comma_separated=file.delimiter == ",")
    plain = style.plain({name: columns[at] for name, at in positions.items()})
    reading = {
        "encoding": file.encoding,
        "delimiter": "tab" if file.delimiter == "\t" else file.delimiter,
        "header_line": file.header.row + 1,
        **style.reading,
        **({"compression": "gzip"} if is_gzipped(path) else {}),
    }
    return Table(plain, reading, locate, frozenset(plain))


def _read_regular(
    file: TextFile, sample: list[list[str]], positions: dict[str, int]
) -> dict[int, pa.ChunkedArray] | None:
    """Arrow's quick reading, or None where it might differ from `TextFile.rows`."""
    named, width = len(file.header.names), len(sample[0]) if sample else 0
    if width < named or _may_end_in_totals(file):
        return None
    wanted, beyond = set(positions.values()), range(named, width)
    cells = list(zip(*sample, strict=True))
    texts = {
        at: _LABELS if 10 * len(set(cells[at])) <= _SAMPLE_ROWS else pa.string()
        for at in (*wanted, *beyond)
    }
    numbers = {
        at: pa.float64()
        for at in (positions.get(each.name) for each in file.request.columns if each.is_number)
        if at is not None
        and file.request.spec.decimal != "comma"
        and marks_shown([cells[at]]) == {"point"}
    }
    columns = (numbers and _parse(file, width, texts | numbers)) or _parse(file, width, texts)
    if not columns or any(columns[at].null_count < len(columns[at]) for at in beyond):
        return None
    if not _has_simple_quotes(file, len(columns[min(wanted)])):
        return None
    if _blank_rows(list(columns.values())) is None:
        return columns
    # Only a row that is blank in every column is empty. Any other must be refused later.
    whole = _parse(file, width, dict.fromkeys(range(width), pa.string()))
    if (empty := _blank_rows(list(whole.values()))) is None:
        return columns
    return {at: column.filter(pc.invert(empty)) for at, column in columns.items()}


def _parse(file: TextFile, width: int, types: dict[int, pa.DataType]) -> dict[int, pa.ChunkedArray]:
    """Empty if a row has another width, or a cell another type."""
    rows = pa.py_buffer(file.content)[file.start :]
    with suppress(pa.ArrowInvalid):
        return layout.parse_columns(rows, width, types, file.delimiter, b'"' in file.content)
    return {}


def _may_end_in_totals(file: TextFile) -> bool:
    filled = file.content[-100_000:].decode(errors="ignore").rstrip(f' "\r\n{file.delimiter}')
    last = csv.reader(filled.splitlines()[-1:], delimiter=file.delimiter, skipinitialspace=True)
    return not filled or any(map(layout.is_totals, last))


def _has_simple_quotes(file: TextFile, rows: int) -> bool:
    """Arrow lets a stray quote swallow the rows after it, and keeps one that follows a space."""
    content, start = file.content, file.start
    if content.find(b'"', start) < 0:
        return True
    tail = content[-1000:]
    end = len(content) - len(tail) + len(tail.rstrip(b"\r\n"))
    is_spaced = b" " in content and f'{file.delimiter} "'.encode() in content
    return content.count(b"\n", start, end) + 1 == rows and not is_spaced


def _blank_rows(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray | None:
    """The rows that are blank in all of these columns, or None if there are none."""
    blank = None
    for column in sorted(columns, key=lambda each: (each.type != pa.float64(), each.nbytes)):
        own = column.is_null()
        if column.type != pa.float64():
            own = pc.or_kleene(own, pc.utf8_is_space(decoded(column)))
        blank = own if blank is None else pc.and_(blank, own)
        if not pc.any(blank).as_py():
            return None
    return blank


def _locate(path: Path, request: Request, row: int) -> str:
    """Only an error needs a line, so the file is read again rather than kept."""
    line, _ = next(islice(TextFile.open(path, request).rows(), row, None))
    return f"line {line}"
