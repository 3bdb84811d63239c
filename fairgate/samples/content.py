"""A hash of all that a row holds, which is the same in whichever part the row falls."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgate.arrays import Array
from fairgate.data.columns import to_numpy
from fairgate.data.dataset import Dataset
from fairgate.models.inputs import holds_text, is_quantity
from fairgate.policy.schema import Policy
from fairgate.proxies.variables import as_numbers
from fairgate.summaries.hashing import Hashes, plain_hashes


@dataclass(frozen=True)
class Hasher:
    """Gives the hash of each row of a dataset."""

    seed: int
    codes: frozenset[str]
    """The columns of text whose values no part knows the counts of."""

    @classmethod
    def of(cls, policy: Policy) -> "Hasher":
        specs = policy.protected.values()
        areas = {each.area for each in specs if each.area}
        keys = {each.lookup.key for each in specs if each.lookup}
        return cls(policy.statistics.seed, frozenset(areas | keys))

    def __call__(self, dataset: Dataset) -> Hashes:
        columns = (self._content(dataset, name) for name in sorted(dataset.table.columns))
        return plain_hashes(columns, self.seed)

    def _content(self, dataset: Dataset, column: str) -> Array:
        stored, is_code = dataset.arrow(column), column in self.codes
        if not is_code and pa.types.is_integer(stored.type) and not stored.null_count:
            return to_numpy(stored)
        if not is_code and _is_numeric(dataset, column):
            return as_numbers(dataset, column)
        distinct = dataset.distinct(column)
        if is_code or not dataset.has_few_values(column):
            from pandas.util import hash_array

            return np.asarray(hash_array(np.array(distinct.texts(), object))[distinct.positions])
        # From the commonest in the whole, so that names matter only where counts tie.
        order = to_numpy(pc.array_sort_indices(distinct.values))
        order = order[np.argsort(-distinct.counts[order], kind="stable")]
        return np.argsort(order)[distinct.positions]


def _is_numeric(dataset: Dataset, column: str) -> bool:
    if holds_text(dataset, column):
        return is_quantity(dataset, column)
    return pa.types.is_temporal(dataset.arrow(column).type) or dataset.holds_numbers(column)
