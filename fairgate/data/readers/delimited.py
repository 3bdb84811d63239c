"""Delimited text, as programs and spreadsheets save it."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes

from fairgate.data.columns import decoded
from fairgate.data.readers import layout
from fairgate.data.readers.numbers import NumberStyle, marks_shown
from fairgate.data.request import Request, Table
from fairgate.errors import DataError

_DELIMITERS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_ROWS = 200
_LABELS = pa.dictionary(pa.int32(), pa.string())


def read_delimited(path: Path, request: Request) -> Table:
    """Every column is read as text, so that `NA` and `01000` stay what they are."""
    file = _TextFile.open(path, request)
    positions = layout.match_header(file.header, request)
    wanted = sorted(set(positions.values()))
    sample = [row for _, row in islice(file.rows(), _SAMPLE_ROWS)]
    columns = _read_regular(file, sample, wanted) or layout.gather_columns(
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
        **({"compression": "gzip"} if _is_gzipped(path) else {}),
    }
    return Table(plain, reading, locate, frozenset(plain))


@dataclass(frozen=True)
class _TextFile:
    request: Request
    content: bytes
    """As UTF-8, whatever the file's own encoding."""
    encoding: str
    delimiter: str
    header: layout.Header

    @classmethod
    def open(cls, path: Path, request: Request) -> "_TextFile":
        """The delimiter is the one that splits a row into the wanted columns' names."""
        content, encoding = _as_utf8(path, request)
        headers = {}
        for delimiter in _DELIMITERS:
            rows: list[list[str]] = []
            lines = islice(_lines(content), 2 * layout.HEADER_WITHIN)
            with suppress(csv.Error):
                rows += csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            headers[delimiter] = layout.best_header(rows, request)
        delimiter = max(headers, key=lambda each: headers[each].fit)
        return cls(request, content, encoding, delimiter, headers[delimiter])

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row of data with its first line. One whose columns may have shifted is refused."""
        names, name = self.header.names, self.request.name
        named = max(at for at, cell in enumerate(names, 1) if cell.strip())
        reader = csv.reader(
            _lines(self.content), delimiter=self.delimiter, skipinitialspace=True, strict=True
        )
        line, width = 1, 0
        last: tuple[int, list[str]] = (0, [])
        try:
            for at, row in enumerate(reader):
                if at > self.header.row and not layout.is_blank(row):
                    fits = len(row) >= named and layout.is_blank(row[len(names) :])
                    width = width or (len(row) if fits else len(names))
                    if len(row) != width:
                        raise DataError(
                            f"{name}: line {line} has {len(row)} fields, not {width}. Quote cells "
                            "that hold the delimiter, and delete notes below the table."
                        )
                    yield (last := (line, row))
                line = reader.line_num + 1
        except csv.Error as error:
            raise DataError(
                f"{name}: a quotation mark in the row at line {line} is not closed where its cell "
                "ends. Correct the row, or export the file again."
            ) from error
        if layout.is_totals(last[1]):
            raise layout.totals_error(self.request, f"line {last[0]}")


def _read_regular(
    file: _TextFile, sample: list[list[str]], wanted: list[int]
) -> dict[int, pa.ChunkedArray] | None:
    """Arrow's quick reading, or None where it might differ from `_TextFile.rows`."""
    content, width = file.content, len(file.header.names)
    if not sample or len(sample[0]) < width:
        return None
    first_line, _ = next(file.rows())
    start = sum(len(line.encode()) for line in islice(_lines(content), first_line - 1))
    tail = content[-10_000:].decode(errors="ignore").rstrip().splitlines()[-1:]
    if any(layout.is_totals(row) for row in csv.reader(tail, delimiter=file.delimiter)):
        return None
    beyond = range(width, len(sample[0]))
    types = {
        at: _LABELS if 10 * len({row[at] for row in sample}) <= _SAMPLE_ROWS else pa.string()
        for at in (*wanted, *beyond)
    }
    try:
        columns = layout.parse_columns(
            pa.py_buffer(content)[start:], len(sample[0]), types, file.delimiter
        )
    except pa.ArrowInvalid:
        return None
    rows = len(columns[wanted[0]])
    if any(columns[at].null_count < rows for at in beyond):
        return None
    if content.find(b'"', start) >= 0 and not _has_simple_quotes(file, start, rows):
        return None
    return None if _has_blank_row([columns[at] for at in wanted]) else columns


def _has_simple_quotes(file: _TextFile, start: int, rows: int) -> bool:
    """Arrow lets a stray quote swallow the rows after it, and keeps one that follows a space."""
    content = file.content
    ending = re.search(rb"[\r\n]*\Z", content[-1000:])
    lines = content.count(b"\n", start, len(content) - len(ending[0] if ending else b"")) + 1
    return lines == rows and (b" " not in content or f'{file.delimiter} "'.encode() not in content)


def _has_blank_row(columns: list[pa.ChunkedArray]) -> bool:
    blanks = []
    for column in sorted(columns, key=lambda column: column.nbytes):
        text = decoded(column)
        blanks.append(pc.or_kleene(text.is_null(), pc.utf8_is_space(text)))
        if not pc.any(reduce(pc.and_, blanks)).as_py():
            return False
    return True


def _locate(path: Path, request: Request, row: int) -> str:
    """Only an error needs a line, so the file is read again rather than kept."""
    line, _ = next(islice(_TextFile.open(path, request).rows(), row, None))
    return f"line {line}"


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _as_utf8(path: Path, request: Request) -> tuple[bytes, str]:
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if _is_gzipped(path) else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        message = f"{request.name}: not a whole gzip file. Copy or compress it again."
        raise DataError(message) from error
    named = request.spec.encoding
    text = from_bytes(
        content,
        cp_isolation=[named] if named else _ENCODINGS,
        threshold=1,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise DataError(
            f"{request.name}: not text in {named or 'UTF-8, UTF-16 or Windows-1252'}. Save it as "
            "UTF-8, or name its `encoding` beside its `path`."
        )
    is_utf8 = text.encoding == "utf_8" and not text.bom
    return content if is_utf8 else str(text).encode(), text.encoding
