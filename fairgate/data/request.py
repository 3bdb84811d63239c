"""What a data reader is asked for, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import pyarrow as pa

from fairgate.errors import DataError, suggest
from fairgate.policy.data import TableSpec


@dataclass(frozen=True)
class Wanted:
    """A column that the run needs."""

    name: str
    asked_by: str
    """Who names it, such as `policy.yaml:4`."""
    is_number: bool = False
    spaces_as_underscores: bool = False
    """Some model libraries store the input `annual income` as `annual_income`."""
    is_optional: bool = False
    """Left out of the table if it is absent, and not refused."""
    is_code: bool = False
    """Kept as typed even if it looks like a number, as the postcode `110 001` does."""
    is_label: bool = False
    """May be read as labels even if it holds fractions."""

    def spelling(self, header: str) -> str:
        name = normalize("NFC", header).strip()
        return name.replace(" ", "_") if self.spaces_as_underscores else name


@dataclass(frozen=True)
class Request:
    name: str
    """The data's name, for messages."""
    spec: TableSpec
    columns: Sequence[Wanted]
    every_column: bool = False
    """Asks for the whole table under its own names. `columns` then only show where it is."""

    def count_in(self, header: Sequence[str]) -> int:
        """How many of the wanted columns a row would name, if it were the header."""
        return len({wanted.name for wanted in self.columns if _candidates(wanted, header)})

    def match(self, header: Sequence[str]) -> dict[str, int]:
        """Each wanted column's position. Letter case counts only where it tells two apart."""
        for name, count in Counter(name.strip() for name in header).items():
            if name and count > 1:
                raise DataError(f"{self.name}: {count} columns are named {name!r}. Rename one.")
        if self.every_column:
            return {name.strip(): position for position, name in enumerate(header) if name.strip()}
        positions, problems = {}, []
        for wanted in self.columns:
            found = _candidates(wanted, header)
            if len(found) == 1:
                positions[wanted.name] = found[0]
            elif found:
                names = " and ".join(repr(header[position]) for position in found)
                problems.append(f"{names} both match {wanted.name!r}. Rename or remove one.")
            elif not wanted.is_optional:
                problems.append(
                    f"no column {wanted.name!r}, which {wanted.asked_by} names. "
                    f"{suggest(wanted.name, filter(None, header))}"
                )
        if problems:
            raise DataError("\n".join(f"{self.name}: {problem}" for problem in problems))
        return positions


def _candidates(wanted: Wanted, header: Sequence[str]) -> list[int]:
    name = wanted.spelling(wanted.name)
    spellings = list(enumerate(map(wanted.spelling, header)))
    return [position for position, spelling in spellings if spelling == name] or [
        position for position, spelling in spellings if spelling.casefold() == name.casefold()
    ]


def _row_number(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True)
class Table:
    """The wanted columns, under the names that they were asked for by."""

    columns: dict[str, pa.ChunkedArray]
    reading: dict[str, Any] = field(default_factory=dict)
    """How the source was read, for the evidence."""
    locate: Callable[[int], str] = _row_number
    """Where a row, counted from 0, is in the source."""
    untyped: frozenset[str] = frozenset()
    """Columns whose source has no types, so that numbers and labels alike arrive as text."""

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values()), ()))
