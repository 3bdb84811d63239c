"""Numbers as people write them, such as 1,234.5 and 1.234,5, rewritten as 1234.5."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from fairgate.data.columns import decoded, to_bools
from fairgate.data.readers.marks import (
    MARKS,
    PATTERNS,
    SAMPLE_ROWS,
    SPACERS,
    is_number,
    marks_shown,
)
from fairgate.data.request import Request, Table
from fairgate.errors import DataError
from fairgate.parts.parts import Parts

Place = Callable[[], str]
"""Gives a row's place, which can take long to find."""


@dataclass(frozen=True)
class _Glance:
    """What is quick to learn of a column."""

    first: pa.Array
    """Its first cells that are not empty, or for a column of few labels, its first labels."""
    are_labels: bool
    signs: set[str]

    @classmethod
    def of(cls, column: pa.ChunkedArray, _: Callable[[int], str]) -> "_Glance":
        if are_labels := pa.types.is_dictionary(column.type):
            column = pa.chunked_array([c.dictionary for c in column.chunks], pa.string())
        # Searching the bytes behind the cells is many times quicker than going cell by cell.
        texts = [text.to_pybytes() for c in column.chunks if (text := c.buffers()[2])]
        signs = {sign for sign in f".,{SPACERS}" if any(sign.encode()[:1] in t for t in texts)}
        return cls(column.drop_null()[:SAMPLE_ROWS].combine_chunks(), are_labels, signs)

    def __add__(self, other: "_Glance") -> "_Glance":
        first = self.first
        if len(first) < SAMPLE_ROWS:
            first = pa.concat_arrays([first, other.first])
            first = (pc.unique(first) if self.are_labels else first)[:SAMPLE_ROWS]
        return _Glance(first, self.are_labels, self.signs | other.signs)


@dataclass(frozen=True)
class _Evidence:
    """Of a column's decimal mark."""

    only: dict[str, Place]
    """For each mark, the first row that the other cannot read. The earlier comes first."""
    in_doubt: Place | None
    """The first row that the two marks read differently."""

    @classmethod
    def of(cls, column: pa.ChunkedArray, locate: Callable[[int], str]) -> "_Evidence":
        point, comma = (_matches(column, PATTERNS[mark]) for mark in ("point", "comma"))
        alone = {"point": pc.and_not(point, comma), "comma": pc.and_not(comma, point)}
        firsts = sorted((at, mark) for mark in alone if (at := _first(alone[mark])) is not None)
        both = pc.and_(point, comma)
        doubt = _first(pc.and_(both, _matches(column, "[.,]"))) if pc.any(both).as_py() else None
        only: dict[str, Place] = {mark: partial(locate, at) for at, mark in firsts}
        return cls(only, None if doubt is None else partial(locate, doubt))

    def __add__(self, other: "_Evidence") -> "_Evidence":
        later = {mark: place for mark, place in other.only.items() if mark not in self.only}
        return _Evidence(self.only | later, self.in_doubt or other.in_doubt)


Survey = TypeVar("Survey", _Glance, _Evidence)


@dataclass
class NumberStyle:
    """Settles one file's decimal mark from its policy or its own content, and never by a guess."""

    request: Request
    shown: set[str]
    is_comma_separated: bool
    used: set[str] = field(default_factory=set)
    marks: dict[str, str] = field(default_factory=dict)
    """Of the columns that need rewriting."""
    _glances: dict[str, _Glance] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        request: Request,
        tables: Parts[Table],
        shown: set[str],
        *,
        is_comma_separated: bool = False,
    ) -> "NumberStyle":
        """`shown` are the marks in the first rows of all of the file's columns."""
        numbers = {wanted.name for wanted in request.columns if wanted.is_number}
        codes = {wanted.name for wanted in request.columns if wanted.is_code}
        glances = _survey(tables, _Glance, lambda name: name not in codes)
        style = cls(request, set(shown), is_comma_separated, _glances=glances)
        unsure = {name for name in glances if style._may_need_rewriting(name, name in numbers)}
        evidence = _survey(tables, _Evidence, unsure.__contains__) if unsure else {}
        style.shown.update(*(each.only for each in evidence.values()))
        style.marks = {name: style._settle(name, each) for name, each in evidence.items()}
        return style

    def plain(self, table: Table) -> Table:
        """Columns of labels, and cells that are not numbers, stay as they are."""
        rewritten = {name: self._rewritten(name, table.columns[name]) for name in self.marks}
        return replace(table, columns=table.columns | rewritten)

    @property
    def reading(self) -> dict[str, str]:
        return {"decimal": " and ".join(sorted(self.used))} if self.used else {}

    def _may_need_rewriting(self, name: str, is_wanted_as_number: bool) -> bool:
        """Spares labels, whole numbers and plain decimals the patterns, which are slow."""
        signs, sample = self._glances[name].signs, self._glances[name].first.to_pylist()
        numbers = list(filter(is_number, sample))
        # A mostly `NA` column is still one of numbers, so each word counts once.
        if not is_wanted_as_number and len(numbers) < len(set(sample) - set(numbers)):
            return False
        declared = self.request.spec.decimal
        if signs == {"."} and ({declared} if declared else marks_shown([numbers])) == {"point"}:
            self.used.add("point")
            return False
        return bool(signs)

    def _settle(self, name: str, evidence: _Evidence) -> str:
        only, mark = evidence.only, self.request.spec.decimal
        if len(only) > 1 or (mark and only.keys() - {mark}):
            odd = [each for each in only if each != mark][-1]
            raise DataError(
                f"{self.request.name}: column {name!r} has a decimal {odd} at {only[odd]()}, "
                f"unlike {'`decimal`' if mark else 'the rows above'}. "
                "Write all of its numbers one way."
            )
        self.used |= only.keys()
        if mark or not evidence.in_doubt:
            return mark or min(only, default="point")
        shown = self.shown
        if not shown and self.is_comma_separated and "," not in self._glances[name].signs:
            shown = {"point"}
        if len(shown) != 1:
            raise DataError(
                f"{self.request.name}: column {name!r} has a number like 1.200 or 1,200, first at "
                f"{evidence.in_doubt()}, and the file does not show whether that is 1.2 or 1200. "
                "Say which mark begins the decimals: `decimal: point` or `decimal: comma`, "
                "beside the file's `path`."
            )
        self.used |= shown
        return min(shown)

    def _rewritten(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
        mark, signs = self.marks[name], self._glances[name].signs
        decimal, thousands = MARKS[mark]
        plain = column = decoded(column)
        for sign in signs & {thousands, *SPACERS}:
            plain = pc.replace_substring(plain, sign, "")
        plain = pc.replace_substring(plain, decimal, ".")
        return pc.if_else(_matches(column, PATTERNS[mark]), plain, column)


def _survey(
    tables: Parts[Table], kind: type[Survey], is_chosen: Callable[[str], bool]
) -> dict[str, Survey]:
    def of(table: Table) -> dict[str, Survey]:
        return {
            name: kind.of(column, table.locate)
            for name, column in table.columns.items()
            if is_chosen(name) and column.type != pa.float64()
        }

    return tables.reduce(of, lambda one, other: {name: one[name] + other[name] for name in one})


def _matches(column: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(decoded(column), pattern)


def _first(rows: pa.ChunkedArray) -> int | None:
    return int(to_bools(rows).argmax()) if pc.any(rows).as_py() else None
