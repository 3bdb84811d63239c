"""The disparities by which candidates are compared. The gate's own metrics measure them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from fairgate.alternatives.incumbent import Incumbent
from fairgate.alternatives.record import Disparity
from fairgate.arrays import Array
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.errors import FairgateError, suggest
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import Verdict
from fairgate.measuring import run_check
from fairgate.policy.binding import bind_checks
from fairgate.policy.checks import Check
from fairgate.policy.loading import LoadedPolicy
from fairgate.registry import installed
from fairgate.summaries.summaries import Summariser

Grouping = tuple[str, ...]

_STABILITY = "counterfactual_stability"
# A smaller group that the gate leaves unassessed would only put its noise into every comparison.
_FEWEST_ROWS = 100


def groupings_to_mend(
    incumbent: Incumbent, asked: Iterable[str | Iterable[str]] | None
) -> list[Grouping]:
    """By default those that fail, or else those that are inconclusive, or else each attribute."""
    protected = incumbent.loaded.policy.protected
    known = [name for name, each in protected.items() if not each.probabilities]
    if asked:
        asked = [asked] if isinstance(asked, str) else asked
        groupings = [(by,) if isinstance(by, str) else tuple(dict.fromkeys(by)) for by in asked]
        if unknown := [name for by in groupings for name in by if name not in known]:
            raise FairgateError(
                f"--by: {unknown[0]!r} is not an attribute with a value in each row. "
                f"{suggest(unknown[0], known)}"
            )
        return list(dict.fromkeys(groupings))
    if not known:
        raise FairgateError(
            f"{incumbent.loaded.document.place('protected')}: the methods train on attributes "
            "that have a value in each row, and there is none. Add one."
        )
    checks = [each for each in incumbent.result.checks if _blocks_on_disparity(each)]
    findings = [each for check in checks for each in check.findings if set(each.by) <= set(known)]
    for verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE):
        if found := [tuple(each.by) for each in findings if each.verdict is verdict and each.by]:
            return list(dict.fromkeys(found))
    return [(name,) for name in known]


def _blocks_on_disparity(check: CheckResult) -> bool:
    is_of_disparity = check.parity is not None or check.metric == _STABILITY
    return is_of_disparity and check.verdict.blocks and not check.report_only


@dataclass(frozen=True)
class Measures:
    watched: dict[str, str]
    """The metric of each of the policy's checks whose worst finding is reported."""
    yardsticks: LoadedPolicy
    """With checks of its own, which gate nothing. Their tolerances only say which way is worse."""

    @classmethod
    def of(cls, incumbent: Incumbent, by: list[Grouping]) -> Self:
        checks = sorted(incumbent.result.checks, key=lambda each: -each.verdict.severity)
        watched = {
            c.id: c.metric for c in checks if _blocks_on_disparity(c) or c.metric == _STABILITY
        }
        loaded, metrics = incumbent.loaded, installed().metrics
        names = {name for each in by for name in each}
        is_guessed = any(loaded.policy.protected[name].is_estimated for name in names)
        further = {
            check.metric: check
            for check in _yardsticks(incumbent, by)
            if check.metric not in (*watched, *watched.values())
            and (metrics[check.metric].measure_estimated or not is_guessed)
        }
        policy = loaded.policy.model_copy(update={"checks": further})
        return cls(watched, replace(loaded, policy=policy, checks=bind_checks(policy, metrics)[0]))

    @property
    def metrics(self) -> dict[str, str]:
        return self.watched | {each.id: each.metric.name for each in self.yardsticks.checks}

    def disparities(
        self, checks: list[CheckResult], book: Book, roles: dict[str, Array]
    ) -> dict[str, Disparity]:
        """`checks` are the policy's results for a model, and `roles` its score and decisions."""
        summariser = Summariser(
            self.yardsticks, Portfolio.of(replace(book, roles=book.roles | roles))
        )
        results = {each.id: each for each in checks}
        results |= {c.id: run_check(c, summariser, installed()) for c in self.yardsticks.checks}
        return {name: worst for name in self.metrics if (worst := _worst_finding(results[name]))}


def _yardsticks(incumbent: Incumbent, by: list[Grouping]) -> Iterable[Check]:
    attributes, policy = incumbent.book.attributes, incumbent.loaded.policy
    banded = [list(each) for each in by if all(attributes[a].codes is not None for a in each)]
    together = [list(dict.fromkeys(name for each in by for name in each))]
    if banded and policy.decision:
        yield Check(metric="disparate_impact_ratio", by=banded, min=0.8)
    if banded and incumbent.has_units:
        metric = "mean_score_ratio" if incumbent.is_price else "mean_score_difference"
        yield Check(metric=metric, by=banded, within=0.1)
    yield Check(metric="js_divergence", by=together, max=0.02)
    if incumbent.has_units and not policy.weight:
        yield Check(metric="ccdcov", by=together, max=0.001)


def _worst_finding(check: CheckResult) -> Disparity | None:
    limits = check.tolerance.tolerance
    found = [
        Disparity(
            value=each.value,
            low=each.low,
            high=each.high,
            subject=each.subject,
            excess=limits.excess(each.value),
        )
        for each in check.findings
        if each.value is not None
        and (each.verdict is not Verdict.UNASSESSED or (each.rows or 0) >= _FEWEST_ROWS)
    ]
    return max(found, key=lambda each: each.excess, default=None)
