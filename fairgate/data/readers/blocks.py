"""Cuts delimited text into blocks of whole rows, which can be parsed side by side."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgate.arrays import Array, Ints

MOST_BYTES = 1 << 24
"""In a block, unless one row is longer."""
LONGEST_ROW = 1 << 24

_QUOTE = ord('"')
_TAIL_BYTES = 1024


@dataclass(frozen=True)
class Block:
    index: int
    text: bytes | bytearray
    is_regular: bool
    """Every quotation mark opens a cell, closes one or is doubled, so all parsers agree on it."""

    def lines(self, start: int = 0) -> Iterator[str]:
        """Only an overlong row, which is about to be refused, may end in half a character."""
        return io.TextIOWrapper(io.BytesIO(self.text[start:]), "utf-8", "replace", newline="")

    def line_count(self) -> int:
        text = self.text
        return text.count(b"\n") + (b"\r" in text and text.count(b"\r") - text.count(b"\r\n"))

    def late_row(self) -> int:
        """Where a row near the end of a regular block begins."""
        start = _line_end(self.text, max(len(self.text) - _TAIL_BYTES, 0))
        return 0 if self.text.count(b'"', start) % 2 else start


def split_rows(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> Any:
    """The reader that has the last word on what a row is."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def cut_blocks(file: io.BufferedIOBase, size: int, delimiter: str) -> Iterator[Block]:
    """A faulty row is passed on, to be refused when its block is parsed."""
    rest, index = bytearray(), 0
    while True:
        text = bytearray(len(rest) + max(size, len(rest)))
        text[: len(rest)] = rest
        read = file.readinto(memoryview(text)[len(rest) :])
        del text[len(rest) + read :]
        if not text:
            return
        # A carriage return at the very end may have its line feed still to come.
        whole = _line_end(text, len(text) - text.endswith(b"\r")) if read else len(text)
        end, is_regular = _last_row_end(text, whole, delimiter)
        if not end and (not read or len(text) > LONGEST_ROW):
            end, is_regular = len(text), False
        rest = text[end:]
        if end:
            del text[end:]
            yield Block(index, text, is_regular)
            index += 1


def _line_end(text: bytes | bytearray, before: int) -> int:
    feed = text.rfind(b"\n", 0, before)
    return max(feed, text.rfind(b"\r", feed + 1, before)) + 1


def _last_row_end(text: bytearray, end: int, delimiter: str) -> tuple[int, bool]:
    """Among the lines up to `end`, and whether they are regular."""
    if _may_hold_long_cell(text, end, delimiter):
        return _last_irregular_row_end(text[:end], delimiter), False
    if text.find(b'"', 0, end) < 0:
        return end, True
    codes = np.frombuffer(text, np.uint8, end)
    quotes = np.flatnonzero(codes == _QUOTE)
    if not _are_regular(codes, quotes, delimiter):
        return _last_irregular_row_end(text[:end], delimiter), False
    while (passed := int(quotes.searchsorted(end))) % 2:
        end = _line_end(text, int(quotes[passed - 1]))
    return end, True


def _may_hold_long_cell(text: bytearray, end: int, delimiter: str) -> bool:
    """Arrow has no limit, and a cell must be refused whichever parser its block meets."""
    step, ends = csv.field_size_limit() // 2, f"{delimiter}\n\r".encode()
    starts = range(0, end - step, step)
    return any(all(text.find(each, at, at + step) < 0 for each in ends) for at in starts)


def _are_regular(codes: Array, quotes: Ints, delimiter: str) -> bool:
    """Arrow keeps a quote that follows a space, and lets a stray one swallow the rows after it."""
    opening, closing = quotes[::2], quotes[1::2]
    before, after = codes.take(opening - 1, mode="clip"), codes.take(closing + 1, mode="clip")
    allowed = f'{delimiter}"\r\n'.encode()
    if any(each.tobytes().translate(None, allowed) for each in (before, after)):
        return False
    if (doubled := np.flatnonzero(before[1:] == _QUOTE)).size:
        opening, closing = np.delete(opening, doubled + 1), np.delete(closing, doubled)
    longest = (closing - opening[: len(closing)]).max(initial=0)
    unclosed = len(codes) - opening[-1] if len(quotes) % 2 else 0
    return bool(max(longest, unclosed) <= csv.field_size_limit())


def _last_irregular_row_end(text: bytearray, delimiter: str) -> int:
    lines, whole = text.splitlines(keepends=True), 0
    reader = split_rows((line.decode() for line in lines), delimiter)
    with suppress(csv.Error):
        for _ in reader:
            whole = reader.line_num
    # Only a row that fails on the last line may be one that the next block completes.
    return sum(map(len, lines[:whole])) if reader.line_num == len(lines) else len(text)
