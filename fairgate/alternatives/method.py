"""What a plugin hands to `fairgate_alternative_methods`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairgate.alternatives.candidate import Candidate
    from fairgate.alternatives.training import Training


@dataclass(frozen=True, kw_only=True)
class Method:
    """A way to train a model that may show less disparity."""

    name: str
    summary: str
    fit: Callable[[Training, float], Candidate]
    """Called for each strength on 70% of the rows, and again on them all if shortlisted."""
    strengths: tuple[float, ...] = (1,)
    unsuitable: Callable[[Training], str | None] = lambda _: None
    """Why it cannot be used here, if it cannot. The search records the reason."""
    needs_attribute: bool = False
    """Whether its decisions read a protected attribute. It then runs only on request."""
