"""A delimited file's layout, and its rows one by one."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from fairgate.data.readers import blocks, layout
from fairgate.data.readers.blocks import Block, cut_blocks, split_rows
from fairgate.data.readers.decoding import open_utf8
from fairgate.data.readers.marks import SAMPLE_ROWS
from fairgate.data.request import Request
from fairgate.errors import DataError, changed_while_read
from fairgate.parts import sizes

_DELIMITERS = ",;\t|"

Row = tuple[int, int, list[str]]
"""How many lines come before it, how many end with it, and its cells."""


@dataclass(frozen=True)
class TextFile:
    path: Path
    request: Request
    encoding: str
    delimiter: str = ","
    header: layout.Header = layout.NO_HEADER
    sample: tuple[list[str], ...] = ()
    """The first rows of data."""
    lines_above: int = 0
    """Before the first row of data."""
    block_bytes: int = 0

    @classmethod
    def open(cls, path: Path, request: Request, encoding: str) -> "TextFile":
        """The delimiter is the one that splits a row into the wanted columns' names."""
        file = cls(path, request, encoding)
        with file._lines() as lines:
            top = list(islice(lines, 2 * layout.HEADER_WITHIN))
        headers = {}
        for delimiter in _DELIMITERS:
            rows: list[list[str]] = []
            with suppress(csv.Error):
                rows += split_rows(top, delimiter, strict=False)
            headers[delimiter] = layout.best_header(rows, request)
        delimiter = max(headers, key=lambda each: headers[each].fit)
        return replace(file, delimiter=delimiter, header=headers[delimiter])

    def sampled(self, columns: int) -> "TextFile":
        """With blocks that each make about one part, when so many columns are read."""
        with self._lines() as lines:
            rows = list(islice(self._rows(lines, lambda: 0, self.header.row + 1), SAMPLE_ROWS))
        if not rows:
            return self
        sample = tuple(cells for _, _, cells in rows)
        row_bytes = sum(len(cell) + 1 for cell in chain(*sample)) / len(sample)
        size = min(int(0.9 * row_bytes * sizes.part_rows(columns)) + 1, blocks.MOST_BYTES)
        return replace(self, sample=sample, lines_above=rows[0][0], block_bytes=size)

    @property
    def width(self) -> int:
        return len(self.sample[0]) if self.sample else 0

    def blocks(self) -> Iterator[Block]:
        """From the first row of data on."""
        with self._lines(keep_bom=True) as lines:
            start = sum(len(line.encode()) for line in islice(lines, self.lines_above))
        with open_utf8(self.path, self.encoding, self.request) as file:
            file.read(start)
            yield from cut_blocks(file, self.block_bytes, self.delimiter)

    def rows(self, block: Block) -> Iterator[Row]:
        return self._rows(block.lines(), lambda: self._find(block.index)[0])

    def tidied(self, block: Block) -> tuple[Block, bool]:
        """Regular, and with no empty rows. Also whether spaces came before an opening quote."""
        spans, lines = [(first, last) for first, last, _ in self.rows(block)], list(block.lines())
        text = "".join(line for first, last in spans for line in lines[first:last])
        is_spaced = False

        def regular(cell: re.Match[str]) -> str:
            nonlocal is_spaced
            is_spaced = is_spaced or bool(cell["spaces"])
            return cell["quoted"] or '"' + cell[0].replace('"', '""') + '"'

        if not block.is_regular:
            ends = re.escape(self.delimiter) + r"\r\n"
            quoted, stray = r'(?P<spaces> *)(?P<quoted>(?:"[^"]*")+)', rf'[^{ends}"]+"[^{ends}]*'
            text = re.sub(rf"(?<![^{ends}])(?:{quoted}|{stray})", regular, text)
        return Block(block.index, text.encode(), is_regular=True), is_spaced

    def ends_in_totals(self, block: Block) -> bool:
        """Of a regular block, which may be the last to hold a row."""
        for start in (block.late_row(), 0):
            rows = split_rows(block.lines(start), self.delimiter)
            if filled := [row for row in rows if not layout.is_blank(row)]:
                return layout.is_totals(filled[-1])
        return False

    def locate(self, index: int, row: int) -> str:
        """A row of a block. Only an error needs a line, so the file is read again to find it."""
        above, block = self._find(index)
        for first, _, _ in islice(self._rows(block.lines(), lambda: above), row, None):
            return f"line {above + first + 1}"
        raise changed_while_read(self.request.name)

    def _find(self, index: int) -> tuple[int, Block]:
        """A block, and how many lines come before it."""
        above = self.lines_above
        for block in self.blocks():
            if block.index == index:
                return above, block
            above += block.line_count()
        raise changed_while_read(self.request.name)

    def _rows(self, lines: Iterable[str], above: Callable[[], int], skip: int = 0) -> Iterator[Row]:
        """Those that are not empty. One whose columns may have shifted is refused."""
        names, name = self.header.names, self.request.name
        named = max(at for at, cell in enumerate(names, 1) if cell.strip())
        reader, first, width = split_rows(lines, self.delimiter), 0, self.width
        try:
            for at, row in enumerate(reader):
                if at >= skip and not layout.is_blank(row):
                    if not width:
                        fits = len(row) >= named and layout.is_blank(row[len(names) :])
                        width = len(row) if fits else len(names)
                    if len(row) != width:
                        raise DataError(
                            f"{name}: line {above() + first + 1} should have {width} fields, not "
                            f"{len(row)}. Quote cells that hold the delimiter, and delete notes "
                            "below the rows."
                        )
                    yield first, reader.line_num, row
                first = reader.line_num
        except csv.Error as error:
            limit = f" No cell may hold over {csv.field_size_limit():,} characters."
            raise DataError(
                f"{name}: a quotation mark in the row at line {above() + first + 1} is not closed "
                "where its cell ends. Correct the row, or export the file again."
                + limit
                * ("limit" in str(error))
            ) from error

    @contextmanager
    def _lines(self, *, keep_bom: bool = False) -> Iterator[Iterator[str]]:
        with open_utf8(self.path, self.encoding, self.request) as file:
            codec = "utf-8" if keep_bom else "utf-8-sig"
            with io.TextIOWrapper(file, codec, newline="") as text:  # type: ignore[type-var]
                yield iter(partial(text.readline, blocks.LONGEST_ROW), "")
