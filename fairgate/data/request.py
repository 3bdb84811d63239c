"""What a data reader is asked for, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import pyarrow as pa

from fairgate.errors import DataError, suggest
from fairgate.policy.data import TableSpec

_MOST_PROBLEMS = 5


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
        if len(problems) > _MOST_PROBLEMS:
            more = len(problems) - _MOST_PROBLEMS + 1
            problems[_MOST_PROBLEMS - 1 :] = [f"and {more} more columns. Is this the right data?"]
        if problems:
            raise DataError("\n".join(f"{self.name}: {problem}" for problem in problems))
        return positions


def _candidates(wanted: Wanted, header: Sequence[str]) -> list[int]:
    exact, folded = _positions(tuple(header), wanted.spaces_as_underscores)
    name = _spelling(wanted.name, wanted.spaces_as_underscores)
    return exact.get(name) or folded.get(name.casefold(), [])


@lru_cache(8)
def _positions(header: tuple[str, ...], spaces_as_underscores: bool) -> list[dict[str, list[int]]]:
    """By spelling, and without regard to case. A folder may hold thousands of wide files."""
    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for position, cell in enumerate(header):
        name = _spelling(cell, spaces_as_underscores)
        exact.setdefault(name, []).append(position)
        folded.setdefault(name.casefold(), []).append(position)
    return [exact, folded]


def _spelling(header: str, spaces_as_underscores: bool) -> str:
    name = normalize("NFC", header).strip()
    return name.replace(" ", "_") if spaces_as_underscores else name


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
