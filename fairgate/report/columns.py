"""Lines up a table for the terminal."""

from collections.abc import Sequence

from fairgate.terminal import printable


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with two spaces between columns."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
