"""A run's model, kept at hand for the checks that score rows of their own making."""

from dataclasses import dataclass
from typing import Any

from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.models.loading import LoadedModel
from fairgate.models.scoring import score_rows
from fairgate.policy.schema import Policy
from fairgate.registry import Registry

_MOST_CELLS_A_CALL = 4_000_000


@dataclass(frozen=True)
class Scorer:
    """Rows to be compared go in one call, since a function may rebase its prices on each."""

    loaded: LoadedModel
    policy: Policy
    registry: Registry
    scoring: dict[str, Any]
    """How the book's own scores were made."""

    @property
    def model_columns(self) -> list[str]:
        """The inputs, and then any offset."""
        return [wanted.name for wanted in self.loaded.model.columns()]

    @property
    def columns(self) -> list[str]:
        """All that scoring reads: those, and any exposure."""
        return list(dict.fromkeys(filter(None, [*self.model_columns, self.policy.exposure])))

    def __call__(self, dataset: Dataset) -> Floats:
        return score_rows(self.loaded, dataset, self.policy, self.registry).values

    def batches(self, rows: int, copies: int) -> list[slice]:
        """Splits rows, each to be scored in so many versions, into calls of bounded memory."""
        size = max(_MOST_CELLS_A_CALL // (copies * len(self.columns)), 1)
        return [slice(start, start + size) for start in range(0, rows, size)]
