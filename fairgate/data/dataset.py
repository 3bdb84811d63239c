"""The columns that were read, with errors that point back into the source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pyarrow as pa

from fairgate.arrays import Bools, Floats, Ints
from fairgate.data.columns import Distinct, Labels, to_numbers
from fairgate.data.request import Table
from fairgate.errors import DataError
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
    _distinct: dict[str, Distinct] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(next(iter(self.table.columns.values())))

    def arrow(self, column: str) -> pa.ChunkedArray:
        return self.table.columns[column]

    def take(self, rows: Ints, columns: Iterable[str] | None = None) -> "Dataset":
        """Those rows, which may repeat, of some columns or of all."""
        positions, table = pa.array(rows), self.table
        taken = {name: self.arrow(name).take(positions) for name in columns or table.columns}
        table = replace(table, columns=taken, locate=lambda at: self.table.locate(int(rows[at])))
        return replace(self, table=table, is_derived=True, _distinct={})

    def with_columns(self, changed: Mapping[str, pa.ChunkedArray]) -> "Dataset":
        table = replace(self.table, columns={**self.table.columns, **changed})
        kept = {name: each for name, each in self._distinct.items() if name not in changed}
        return replace(self, table=table, is_derived=True, _distinct=kept)

    def distinct(self, column: str) -> Distinct:
        if column not in self._distinct:
            self._distinct[column] = self._convert(Distinct.of, column)
        return self._distinct[column]

    def labels(self, column: str) -> Labels:
        return self._convert(lambda _: self.distinct(column).labels(), column)

    def holds_numbers(self, column: str) -> bool:
        return self._convert(to_numbers, column)[1] is None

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
        if count := int(np.count_nonzero(rows)):
            first = self.table.locate(int(rows.argmax()))
            where = f"{count:,} rows, first at {first}" if count > 1 else f"1 row, at {first}"
            raise DataError(f"{self.name}: column {column!r} {problem} in {where}. {remedy}")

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
