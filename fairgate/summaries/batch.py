"""Some rows of a grouping, as a summary's function sees them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairgate.arrays import Array, Bools, Floats, Ints
from fairgate.data.book import Book
from fairgate.data.columns import Labels
from fairgate.data.dataset import Dataset
from fairgate.policy.schema import Policy


@dataclass(frozen=True)
class Batch:
    """Each property has one value for each of the batch's rows."""

    book: Book
    """The part of the portfolio that they are from."""
    policy: Policy
    codes: Ints
    group_count: int
    positions: slice | Ints

    def take(self, column: Array) -> Array:
        """These rows of an array that covers `book`."""
        return column[self.positions]

    @cached_property
    def group(self) -> Ints:
        return self.take(self.codes).astype(np.intp)

    @cached_property
    def score(self) -> Floats:
        """Per unit of exposure, whatever the policy's `basis`."""
        score = self.take(self.book.roles["score"])
        is_total = self.policy.score and self.policy.score.basis == "total"
        return score / self.exposure if is_total else score

    @cached_property
    def favoured(self) -> Bools:
        return self.take(self.book.roles["favoured"])

    @cached_property
    def outcome(self) -> Floats:
        """The row's amount, or 1 for the adverse event and 0 for none. NaN if not observed."""
        return self.take(self.book.roles["outcome"])

    @cached_property
    def weight(self) -> Floats:
        return self._role_or_ones("weight")

    @cached_property
    def exposure(self) -> Floats:
        return self._role_or_ones("exposure")

    def numbers(self, column: str) -> Floats:
        """One of the options' `columns`, with NaN for blanks."""
        return self.take(self.book.read(Dataset.numbers, column))

    def labels(self, column: str) -> Labels:
        """One of the options' `columns`. A label has the same code in every batch."""
        labels = self.book.read(Dataset.common_labels, column)
        return replace(labels, codes=self.take(labels.codes))

    def sum_by_group(self, values: Array) -> Floats:
        return np.bincount(self.group, values, self.group_count).astype(np.float64)

    def _role_or_ones(self, role: str) -> Floats:
        roles = self.book.roles
        return self.take(roles[role]) if role in roles else np.ones(len(self.group))
