"""What a report on several policies is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fairgate.evidence.record import Evidence


@dataclass(frozen=True)
class Attempt:
    """One policy's evidence, or why there is none."""

    policy: Path
    evidence: Evidence | None = None
    error: str = ""


@dataclass(frozen=True)
class Combined:
    """A format's `render` that makes one document of all the policies, run or not."""

    render: Callable[[Sequence[Attempt]], str]

    def __call__(self, evidence: Evidence) -> str:
        return self.render([Attempt(Path(evidence.policy.file or evidence.name), evidence)])
