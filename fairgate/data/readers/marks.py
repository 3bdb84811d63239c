"""Which decimal marks a cell can be read with."""

import re
from collections.abc import Iterable, Sequence

SPACERS = " \u00a0\u202f'\u2019"
SAMPLE_ROWS = 200


def _pattern(decimal: str, thousands: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{thousands}{SPACERS}][0-9]{{3}})+"
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]+)?|[{decimal}][0-9]+)"
    return rf"^\s*[+-]?{digits}(?:[eE][+-]?[0-9]+)?\s*$"


MARKS = {"point": (".", ","), "comma": (",", ".")}
PATTERNS = {mark: _pattern(*signs) for mark, signs in MARKS.items()}
_MATCHERS = {mark: re.compile(pattern).match for mark, pattern in PATTERNS.items()}


def is_number(cell: str) -> bool:
    return any(matches(cell) for matches in _MATCHERS.values())


def marks_shown(columns: Iterable[Sequence[str]]) -> set[str]:
    """The decimal marks that some column of numbers can only be read with."""
    shown: set[str] = set()
    for column in columns:
        cells = [cell for cell in column if cell.strip()]
        fitting = [mark for mark, matches in _MATCHERS.items() if all(map(matches, cells))]
        shown.update(fitting if len(fitting) == 1 else ())
    return shown
