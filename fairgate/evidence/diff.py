"""Compares two bundles: what moved, and what was loosened."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fairgate.errors import PolicyError
from fairgate.evidence.bundle import POLICY
from fairgate.evidence.files import recorded_digests
from fairgate.evidence.stored import RunWithChecks, StoredCheck, StoredFinding
from fairgate.evidence.verifying import IntactBundle
from fairgate.extensions import Metric
from fairgate.judge.verdicts import Verdict
from fairgate.policy.document import read_document
from fairgate.policy.files import InputFile
from fairgate.policy.loosening import changes, loosenings
from fairgate.policy.schema import Policy
from fairgate.policy.validation import validate_policy


@dataclass(frozen=True)
class Move:
    """One group's finding in both runs. None is a group that only one of them has."""

    subject: str
    old: StoredFinding | None
    new: StoredFinding | None

    @property
    def shift(self) -> float | None:
        if self.old and self.new and self.old.value is not None and self.new.value is not None:
            return self.new.value - self.old.value
        return None

    @property
    def verdict_changed(self) -> bool:
        return (self.old and self.old.verdict) != (self.new and self.new.verdict)

    @property
    def is_worse(self) -> bool:
        """The group has come to block, or its block is lifted with nothing shown in its favour."""
        if self.new and self.new.verdict == Verdict.UNASSESSED:
            return bool(self.old and Verdict(self.old.verdict).blocks)
        blocks = bool(self.new and Verdict(self.new.verdict).blocks)
        return blocks and _severity(self.new) > _severity(self.old)


@dataclass(frozen=True)
class CheckDiff:
    id: str
    old: StoredCheck | None
    new: StoredCheck | None
    moves: list[Move]
    """The findings that differ: new verdicts first, then by the size of the shift."""

    @property
    def is_worse(self) -> bool:
        """Also if one group is worse, even in a check that blocked already."""
        has_fallen = self.old is not None and _severity(self.new) > _severity(self.old)
        return has_fallen or any(move.is_worse for move in self.moves)


@dataclass(frozen=True)
class Diff:
    old: RunWithChecks
    new: RunWithChecks
    changed: list[str]
    """How the score and the decision differ. They are what is under test, so never loosenings."""
    loosened: list[str]
    checks: list[CheckDiff]

    @property
    def regressed(self) -> bool:
        is_worse = _severity(self.new) > _severity(self.old)
        return is_worse or bool(self.loosened) or any(check.is_worse for check in self.checks)


def diff_bundles(old: IntactBundle, new: IntactBundle, metrics: Mapping[str, Metric]) -> Diff:
    runs = old.result(), new.result()
    policies = _policy(old, "old"), _policy(new, "new")
    before, after = ({check.id: check for check in run.checks} for run in runs)
    was, now = recorded_digests(old.files), recorded_digests(new.files)

    def is_same(first: InputFile, second: InputFile) -> bool:
        return first.role in was and was[first.role] == now.get(second.role)

    return Diff(
        *runs,
        changed=[message for _, message in changes(*policies, "score", "decision")],
        loosened=[problem.message for problem in loosenings(*policies, metrics, is_same)],
        checks=[_check_diff(name, before.get(name), after.get(name)) for name in after | before],
    )


def _severity(judged: RunWithChecks | StoredCheck | StoredFinding | None) -> int:
    return Verdict(judged.verdict).severity if judged else 0


def _policy(bundle: IntactBundle, which: str) -> Policy:
    document = read_document(bundle.files[POLICY], f"the {which} bundle's {POLICY}")
    policy, problems, _ = validate_policy(document.content)
    if problems:
        remedy = "If a later release wrote it, upgrade fairgate."
        raise PolicyError("\n".join([*document.describe(problems), remedy]))
    return policy


def _check_diff(name: str, old: StoredCheck | None, new: StoredCheck | None) -> CheckDiff:
    # The values of two different metrics cannot be set side by side.
    comparable = not (old and new) or old.metric == new.metric
    before, after = dict(_keyed(old if comparable else None)), dict(_keyed(new))
    pairs = (
        Move(each.subject, before.get(k), after.get(k)) for k, each in (after | before).items()
    )
    moves = sorted(
        (move for move in pairs if move.old != move.new),
        key=lambda move: (move.verdict_changed, _severity(move.new), abs(move.shift or 0)),
        reverse=True,
    )
    return CheckDiff(name, old, new, moves)


def _keyed(check: StoredCheck | None) -> Iterator[tuple[object, StoredFinding]]:
    seen: Counter[object] = Counter()
    for finding in check.findings if check else []:
        # `sex and age` is the same grouping as `age and sex`.
        group = frozenset(finding.by), frozenset(zip(finding.by, finding.group or (), strict=False))
        seen[group, finding.band] += 1
        yield (group, finding.band, seen[group, finding.band]), finding
