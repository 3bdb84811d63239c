"""The columns that were read, with errors that point back into the source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pyarrow as pa

from fairgate.arrays import Bools, Floats, Ints
from fairgate.data.census import MOST_SPELLINGS, Census
from fairgate.data.columns import Distinct, Labels, copied, holds_codes, is_whole, to_numbers
from fairgate.data.faults import Faults
from fairgate.data.request import Table
from fairgate.errors import DataError, changed_while_read
from fairgate.labels import label_key

if TYPE_CHECKING:
    from fairgate.baselines import Baseline
    from fairgate.models.scorer import Scorer

Converted = TypeVar("Converted")

_BOOLEAN_WORDS = {"yes": "true", "1": "true", "no": "false", "0": "false"}


@dataclass(frozen=True)
class Dataset:
    name: str
    table: Table
    features: tuple[str, ...] = ()
    """The names of the model's inputs. Empty without a model."""
    baselines: tuple["Baseline", ...] = ()
    """Earlier data, for each check whose options have a `baseline_file`."""
    scorer: "Scorer | None" = None
    """Runs the model on other rows, such as these with one input changed."""
    is_derived: bool = False
    """Made from rows that the model has already accepted."""
    census: Mapping[str, Census] | None = None
    """Set if these rows are only a part. Labels and their counts are then the whole's."""
    _distinct: dict[str, Distinct] = field(default_factory=dict)
    _size: int = 0
    """Of a table that has been left with no columns."""

    @property
    def size(self) -> int:
        return self.table.size or self._size

    def arrow(self, column: str) -> pa.ChunkedArray:
        return self.table.columns[column]

    def take(self, rows: Ints, columns: Iterable[str] | None = None) -> "Dataset":
        """Those rows, which may repeat, of some columns or of all."""
        positions, table = pa.array(rows), self.table
        taken = {name: self.arrow(name).take(positions) for name in columns or table.columns}
        table = replace(table, columns=taken, locate=lambda at: self.table.locate(int(rows[at])))
        return replace(self, table=table, is_derived=True, census=None, _distinct={})

    def with_columns(self, changed: Mapping[str, pa.ChunkedArray]) -> "Dataset":
        table = replace(self.table, columns={**self.table.columns, **changed})
        kept = {name: each for name, each in self._distinct.items() if name not in changed}
        census = self.census and {k: each for k, each in self.census.items() if k not in changed}
        return replace(self, table=table, is_derived=True, census=census, _distinct=kept)

    def compacted(self, columns: Iterable[str]) -> "Dataset":
        """Only those columns, and nothing that the other parts have too."""
        table = replace(self.table, columns={name: copied(self.arrow(name)) for name in columns})
        return Dataset(self.name, table, _size=self.size)

    def as_part(self, census: Mapping[str, Census]) -> "Dataset":
        return replace(self, census=census, _distinct={})

    def own_census(self, column: str) -> Census:
        return self._convert(Census.of, column)

    def distinct(self, column: str) -> Distinct:
        if column not in self._distinct:
            census = self._census(column)
            placed = self._convert(census.place if census else Distinct.of, column)
            if placed is None:
                raise changed_while_read(self.name)
            self._distinct[column] = placed
        return self._distinct[column]

    def has_few_values(self, column: str) -> bool:
        """If not, each part would number its labels in its own way."""
        if census := self._census(column):
            return census.values is not None
        return bool(np.count_nonzero(self.distinct(column).counts) <= MOST_SPELLINGS)

    def labels(self, column: str) -> Labels:
        return self._convert(lambda _: self.distinct(column).labels(), column)

    def common_labels(self, column: str) -> Labels:
        """As `labels`, but sure to be numbered alike in every part."""
        if self.census is not None and not self.has_few_values(column):
            raise DataError(
                f"{self.name}: column {column!r} has over {MOST_SPELLINGS:,} different labels, "
                "which is the limit for data of this size. Merge them."
            )
        return self.labels(column)

    def holds_numbers(self, column: str) -> bool:
        census = self._census(column)
        return census.holds_numbers if census else self._convert(to_numbers, column)[1] is None

    def holds_codes(self, column: str) -> bool:
        census = self._census(column)
        return census.holds_codes if census else holds_codes(self.arrow(column))

    def has_nulls(self, column: str) -> bool:
        census = self._census(column)
        return census.has_nulls if census else bool(self.arrow(column).null_count)

    def is_whole(self, column: str, numbers: Floats) -> bool:
        """Whether every row holds a whole number, given those that these rows hold."""
        census = self._census(column)
        return census.is_whole if census else is_whole(numbers)

    def numbers(self, column: str) -> Floats:
        """Blanks are NaN. Text that is not a number is refused."""
        values, unreadable = self._convert(to_numbers, column)
        if unreadable is not None:
            self.refuse_any(
                unreadable, column, "is not a number", "Write plain numbers, as in 0.25."
            )
        return values

    def finite_numbers(self, column: str, remedy: str) -> Floats:
        values = self.numbers(column)
        self.refuse_any(~np.isfinite(values), column, "is blank, NaN or infinite", remedy)
        return values

    def find_labels(
        self, column: str, labels: Labels, wanted: Sequence[str], asked_by: str
    ) -> list[int]:
        """The codes of labels that the policy names. One that is absent may be a typo."""
        is_boolean = {label_key(name) for name in labels.names} <= {"", "true", "false"}
        codes = []
        for label in wanted:
            code = labels.find(_BOOLEAN_WORDS.get(label_key(label), label) if is_boolean else label)
            if code is None:
                raise DataError(
                    f"{self.name}: no row has {label!r} in column {column!r}, which {asked_by} "
                    f"names. {labels.suggestion(label)}"
                )
            codes.append(code)
        return codes

    def refuse_any(self, rows: Bools, column: str, problem: str, remedy: str) -> None:
        """Raise DataError if any row is marked. It gives their count, and never their values."""
        if rows.any():
            where = self.places(rows)
            raise DataError(f"{self.name}: column {column!r} {problem} in {where}. {remedy}")

    def places(self, rows: Bools) -> str:
        """The first part with a fault ends the run, so those after it go uncounted."""
        found = Faults.of(rows, self.table)
        if self.census is not None:
            return (
                f"at least {found.count:,} row{'s' * (found.count > 1)}, first at {found.first()}"
            )
        return str(found)

    def _census(self, column: str) -> Census | None:
        return self.census.get(column) if self.census else None

    def _convert(
        self, conversion: Callable[[pa.ChunkedArray], Converted], column: str
    ) -> Converted:
        try:
            return conversion(self.arrow(column))
        except pa.ArrowException as error:
            raise DataError(
                f"{self.name}: column {column!r} holds {self.arrow(column).type}, which is "
                "neither numbers nor labels. Convert it."
            ) from error
