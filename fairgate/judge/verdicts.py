"""The verdicts, their order and their exit codes."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """From best to worst. Only a finding can be unassessed."""

    PASS = "pass"
    WARN = "warn"
    WAIVED = "waived"
    UNASSESSED = "unassessed"
    INCONCLUSIVE = "inconclusive"
    FAIL = "fail"

    @property
    def severity(self) -> int:
        return _SEVERITIES[self]

    @property
    def blocks(self) -> bool:
        return self in (Verdict.FAIL, Verdict.INCONCLUSIVE)

    @property
    def exit_code(self) -> int:
        return {Verdict.FAIL: 1, Verdict.INCONCLUSIVE: 3}.get(self, 0)


_SEVERITIES = {verdict: at for at, verdict in enumerate(Verdict)}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """No verdict at all is not a pass."""
    return max(verdicts, key=_SEVERITIES.__getitem__, default=Verdict.INCONCLUSIVE)
