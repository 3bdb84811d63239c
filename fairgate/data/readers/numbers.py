"""Numbers as people write them, such as 1,234.5 and 1.234,5, rewritten as 1234.5."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from fairgate.data.columns import decoded, to_bools
from fairgate.data.request import Request
from fairgate.errors import DataError

_SPACERS = " \u00a0\u202f'\u2019"
_SAMPLE = 200


def _pattern(decimal: str, thousands: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACERS}][0-9]{{3}})+"
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]+)?|[{decimal}][0-9]+)"
    return rf"^\s*[+-]?{digits}(?:[eE][+-]?[0-9]+)?\s*$"


_MARKS = {"point": (".", ","), "comma": (",", ".")}
_PATTERNS = {mark: _pattern(*signs) for mark, signs in _MARKS.items()}
_MATCHERS = {mark: re.compile(pattern).match for mark, pattern in _PATTERNS.items()}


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


@dataclass
class NumberStyle:
    """Settles one file's decimal mark from its policy or its own content, and never by a guess."""

    request: Request
    locate: Callable[[int], str]
    shown: set[str]
    """By the first rows of all of the file's columns."""
    is_comma_separated: bool = False
    used: set[str] = field(default_factory=set)

    def plain(self, columns: dict[str, pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
        """Columns of labels, and cells that are not numbers, stay as they are."""
        numbers = {wanted.name for wanted in self.request.columns if wanted.is_number}
        codes = {wanted.name for wanted in self.request.columns if wanted.is_code}
        fitting = {
            name: {mark: _matches(column, pattern) for mark, pattern in _PATTERNS.items()}
            for name, column in columns.items()
            if name not in codes and self._may_need_rewriting(column, name in numbers)
        }
        for fits in fitting.values():
            self.shown |= _only(fits).keys()
        return columns | {
            name: self._rewritten(name, decoded(columns[name]), fits)
            for name, fits in fitting.items()
        }

    @property
    def reading(self) -> dict[str, str]:
        return {"decimal": " and ".join(sorted(self.used))} if self.used else {}

    def _may_need_rewriting(self, column: pa.ChunkedArray, is_wanted_as_number: bool) -> bool:
        """Spares labels, whole numbers and plain decimals the patterns, which are slow."""
        if pa.types.is_floating(column.type):
            self.used.add("point")
            return False
        if pa.types.is_dictionary(column.type):
            column = pa.chunked_array([c.dictionary for c in column.chunks], pa.string())
        sample = column.drop_null()[:_SAMPLE].to_pylist()
        # A mostly `NA` column is still one of numbers, so each word counts once.
        words = {cell for cell in sample if not is_number(cell)}
        if not is_wanted_as_number and sum(map(is_number, sample)) < len(words):
            return False
        signs = {sign for sign in f".,{_SPACERS}" if _may_hold(column, sign)}
        declared = self.request.spec.decimal
        marks = {declared} if declared else marks_shown([list(filter(is_number, sample))])
        if signs == {"."} and marks == {"point"}:
            self.used.add("point")
            return False
        return bool(signs)

    def _rewritten(
        self, name: str, column: pa.ChunkedArray, fits: dict[str, pa.ChunkedArray]
    ) -> pa.ChunkedArray:
        only, mark = _only(fits), self.request.spec.decimal
        if len(only) > 1 or (mark and only.keys() - {mark}):
            odd = max(only.keys() - {mark}, key=only.__getitem__)
            raise DataError(
                f"{self.request.name}: column {name!r} has a decimal {odd} at "
                f"{self.locate(only[odd])}, unlike {'`decimal`' if mark else 'the rows above'}. "
                "Write all of its numbers one way."
            )
        settled = mark or self._settle(name, column, fits, set(only))
        if only:
            self.used.add(settled)
        decimal, thousands = _MARKS[settled]
        plain = pc.replace_substring_regex(column, f"[{thousands}{_SPACERS}]", "")
        return pc.if_else(fits[settled], pc.replace_substring(plain, decimal, "."), column)

    def _settle(
        self, name: str, column: pa.ChunkedArray, fits: dict[str, pa.ChunkedArray], own: set[str]
    ) -> str:
        first = _first(pc.and_(pc.and_(*fits.values()), _matches(column, "[.,]")))
        if first is None:
            return min(own, default="point")
        shown = self.shown
        if not shown and self.is_comma_separated and not _may_hold(column, ","):
            shown = {"point"}
        if len(shown) != 1:
            raise DataError(
                f"{self.request.name}: column {name!r} has a number like 1.200 or 1,200, first at "
                f"{self.locate(first)}, and the file does not show whether that is 1.2 or 1200. "
                "Say which mark begins the decimals: `decimal: point` or `decimal: comma`, "
                "beside the file's `path`."
            )
        self.used |= shown
        return min(shown)


def _matches(column: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(decoded(column), pattern)


def _only(fits: dict[str, pa.ChunkedArray]) -> dict[str, int]:
    """For each mark, the first row that the other cannot read."""
    point, comma = fits["point"], fits["comma"]
    firsts = {"point": _first(pc.and_not(point, comma)), "comma": _first(pc.and_not(comma, point))}
    return {mark: row for mark, row in firsts.items() if row is not None}


def _first(rows: pa.ChunkedArray) -> int | None:
    return int(to_bools(rows).argmax()) if pc.any(rows).as_py() else None


def _may_hold(column: pa.ChunkedArray, sign: str) -> bool:
    """Searches the bytes behind the cells, which is many times quicker than cell by cell."""
    texts = (chunk.buffers()[2] for chunk in column.chunks)
    return any(sign.encode()[:1] in text.to_pybytes() for text in texts if text)
