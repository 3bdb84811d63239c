"""What a contract format gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class RuleResult:
    """Counts only. It goes into the evidence, so it has no room for a row's values."""

    rule: str
    column: str | None
    holds: bool
    breaking_rows: int | None = None
    """None for a rule that is not about single rows, or could not be applied."""
    cause: str = ""
    """A sentence on why it does not hold, where a count would not say."""


class Contract(ABC):
    columns: Collection[str]
    """Those that it names. The table's headers are matched to them as they are to a policy's."""
    text_columns: Collection[str] = ()
    """Those that must stay text, even if a text file holds only digits in them."""

    @abstractmethod
    def test(self, frame: pd.DataFrame) -> Sequence[RuleResult]:
        """Raises DataError rather than pass over a rule."""


def composed(rules: Any) -> Any:
    """With each accent joined to its letter, as in the frame. macOS may store them apart."""
    if isinstance(rules, dict):
        return {composed(key): composed(value) for key, value in rules.items()}
    if isinstance(rules, list):
        return [composed(value) for value in rules]
    return normalize("NFC", rules) if isinstance(rules, str) else rules
