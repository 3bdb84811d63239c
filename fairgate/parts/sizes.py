"""How much is held in memory. Tests lower these, so use them as `sizes.NAME`."""

WHOLE_ROWS = 1_000_000
HELD_CELLS = 25_000_000
PART_ROWS = 1 << 18
PART_CELLS = 1 << 22
SHELVED_BYTES = 200_000_000
"""What one set of parts keeps in memory. The rest goes to a temporary file."""


def whole_rows(columns: int) -> int:
    """A book of up to so many rows is read in one piece."""
    return min(WHOLE_ROWS, HELD_CELLS // columns)


def part_rows(columns: int) -> int:
    return min(PART_ROWS, PART_CELLS // columns)
