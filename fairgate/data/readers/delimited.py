"""Delimited text, as programs and spreadsheets save it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fairgate.data.columns import decoded
from fairgate.data.readers import layout
from fairgate.data.readers.blocks import Block
from fairgate.data.readers.decoding import blaming_bytes_first, find_encoding, is_gzipped
from fairgate.data.readers.marks import MARKS, SAMPLE_ROWS, marks_shown
from fairgate.data.readers.numbers import NumberStyle
from fairgate.data.readers.text import TextFile
from fairgate.data.request import Request, Table
from fairgate.data.stream import Stream, slices
from fairgate.parts.local import LocalParts

_LABELS = pa.dictionary(pa.int32(), pa.string())


def read_delimited(path: Path, request: Request) -> Stream | Table:
    """Labels are read as text, so that `NA` and `01000` stay what they are."""
    encoding = find_encoding(path, request)
    with blaming_bytes_first(path, encoding, request):
        return _read_table(TextFile.open(path, request, encoding))


def _read_table(file: TextFile) -> Stream | Table:
    positions = layout.match_header(file.header, file.request)
    file = file.sampled(len(positions) or 1)
    if not (file.sample and positions):
        return Table({})
    shown = marks_shown(zip(*file.sample, strict=True))
    parser = _Parser.of(file, positions, shown)
    try:
        return _read(parser, shown)
    except _NotPlainNumbersError:
        pass  # Outside this clause, the blocks that were parsed are let go.
    return _read(_Parser.of(file, positions, set()), shown)


class _NotPlainNumbersError(Exception):
    """The first rows promised more than the rest keeps, so all columns must be read as text."""


@dataclass(frozen=True)
class _Outline:
    """Of the rows of one block or more."""

    rows: int
    is_spaced: bool
    """A space comes before an opening quote, so the file puts spaces after its delimiters."""
    totals: "partial[str] | None"
    """Gives the line, if the last row holds totals."""

    def __add__(self, other: "_Outline") -> "_Outline":
        totals = other.totals if other.rows else self.totals
        return _Outline(self.rows + other.rows, self.is_spaced or other.is_spaced, totals)


@dataclass(frozen=True)
class _Parser:
    file: TextFile
    positions: dict[str, int]
    types: dict[int, pa.DataType]
    mark: str
    """That of the columns which are parsed straight into numbers."""

    @classmethod
    def of(cls, file: TextFile, positions: dict[str, int], marks: set[str]) -> "_Parser":
        """A column of numbers is parsed as such, if its first rows show one of `marks`."""
        request, cells = file.request, list(zip(*file.sample, strict=True))
        mark = request.spec.decimal or ("comma" if marks == {"comma"} else "point")
        wanted = [(positions[c.name], c.is_number) for c in request.columns if c.name in positions]
        numbers = {at for at, is_number in wanted if is_number and mark in marks}
        if mark == "comma":
            numbers -= {at for at, is_number in wanted if not is_number}
        types = {
            at: _LABELS if 10 * len(set(cells[at])) <= SAMPLE_ROWS else pa.string()
            for at in positions.values()
        }
        types |= {at: pa.float64() for at in numbers if marks_shown([cells[at]]) == {mark}}
        return cls(file, positions, types, mark)

    def parse(self, block: Block) -> tuple[Table, _Outline]:
        columns, is_spaced = block.is_regular and self._columns(block), False
        if not columns:
            block, is_spaced = self.file.tidied(block)
            if not (columns := self._columns(block)):
                raise _NotPlainNumbersError
        locate = partial(self.file.locate, block.index)
        named = {name: columns[at] for name, at in self.positions.items()}
        table = Table(named, locate=locate, untyped=frozenset(named))
        totals = partial(locate, table.size - 1) if self.file.ends_in_totals(block) else None
        return table, _Outline(table.size, is_spaced, totals)

    def _columns(self, block: Block) -> dict[int, pa.ChunkedArray]:
        """Empty if a row has another width, or a cell another type."""
        file = self.file
        parse = partial(layout.parse_columns, block.text, file.width, delimiter=file.delimiter)
        with suppress(pa.ArrowInvalid):
            columns = parse(self.types, decimal=MARKS[self.mark][0])
            if _blank_rows(list(columns.values())) is None:
                return columns
            # Only a row that is blank in every column is empty. Any other must be refused later.
            whole = parse(dict.fromkeys(range(file.width), pa.string()))
            if (empty := _blank_rows(list(whole.values()))) is None:
                return columns
            return {at: column.filter(pc.invert(empty)) for at, column in columns.items()}
        return {}


def _read(parser: _Parser, shown: set[str]) -> Stream:
    file, request = parser.file, parser.file.request
    parsed = LocalParts.of(file.blocks).map(parser.parse).keep()
    outline = parsed.reduce(lambda part: part[1], add)
    if outline.totals:
        raise layout.totals_error(request, outline.totals())
    tables = parsed.map(lambda part: _unspaced(part[0]) if outline.is_spaced else part[0])
    style = NumberStyle.of(request, tables, shown, is_comma_separated=file.delimiter == ",")
    has_floats = pa.float64() in parser.types.values()
    if has_floats and parser.mark == "comma" and "point" in style.shown:
        raise _NotPlainNumbersError
    if style.marks or outline.is_spaced:
        tables = tables.map(style.plain).keep()

    def parts(names: Sequence[str]) -> Iterator[Table]:
        return (part for table in tables for part in slices(table, names))

    style.used |= {parser.mark} if has_floats else set()
    reading = {
        "encoding": file.encoding,
        "delimiter": "tab" if file.delimiter == "\t" else file.delimiter,
        "header_line": file.header.row + 1,
        **style.reading,
        **({"compression": "gzip"} if is_gzipped(file.path) else {}),
    }
    types = {name: column.type for name, column in next(iter(tables)).columns.items()}
    return Stream(outline.rows, types, lambda names: LocalParts.of(partial(parts, names)), reading)


def _unspaced(table: Table) -> Table:
    def unspaced(column: pa.ChunkedArray) -> pa.ChunkedArray:
        text = pc.ascii_ltrim(decoded(column), " ")
        is_filled = pc.binary_length(text).cast(pa.bool_())
        text = pc.if_else(is_filled, text, pa.nulls(len(text), pa.string()))
        return text.dictionary_encode() if column.type == _LABELS else text

    texts = {name: each for name, each in table.columns.items() if each.type != pa.float64()}
    return replace(table, columns=table.columns | {k: unspaced(each) for k, each in texts.items()})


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
