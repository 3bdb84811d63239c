"""A delimited file's text, and its rows one by one."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from fairgate.data.readers import layout
from fairgate.data.request import Request
from fairgate.errors import DataError

_DELIMITERS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class TextFile:
    request: Request
    content: bytes
    """As UTF-8, whatever the file's own encoding."""
    encoding: str
    delimiter: str
    header: layout.Header

    @classmethod
    def open(cls, path: Path, request: Request) -> "TextFile":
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
                            f"{name}: line {line} should have {width} fields, not {len(row)}. "
                            "Quote cells that hold the delimiter, and delete notes below the rows."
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

    @property
    def start(self) -> int:
        """Where in `content` the first row of data begins."""
        first_line, _ = next(self.rows())
        return sum(len(line.encode()) for line in islice(_lines(self.content), first_line - 1))


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _as_utf8(path: Path, request: Request) -> tuple[bytes, str]:
    content = path.read_bytes()
    try:
        content = gzip.decompress(content) if is_gzipped(path) else content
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
