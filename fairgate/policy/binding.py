"""Joins each check to its metric, and finds what is wrong with the pair."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import inf

from pydantic import ValidationError

from fairgate.errors import suggest
from fairgate.extensions import Adverse, Metric, MetricOptions, Need
from fairgate.policy.checks import Check
from fairgate.policy.document import KeyPath, Problem
from fairgate.policy.estimation import assessable
from fairgate.policy.governance import Waiver
from fairgate.policy.groupings import groupings_of
from fairgate.policy.options import with_text_defaults
from fairgate.policy.schema import Policy
from fairgate.policy.tolerance import Tolerance, tolerance_mistakes
from fairgate.policy.validation import describe


@dataclass(frozen=True)
class BoundWaiver:
    spec: Waiver
    tolerance: Tolerance
    in_force: bool
    on_interval: bool
    """Whether the whole interval must meet the tolerance, and not only the estimate."""


@dataclass(frozen=True)
class BoundCheck:
    """A check with its defaults filled in, ready to run."""

    id: str
    spec: Check
    metric: Metric
    options: MetricOptions
    groupings: list[tuple[str, ...]]
    """The attributes of each grouping. The whole book has none."""
    tolerance: Tolerance
    amber: Tolerance | None
    low_is_adverse: bool
    owner: str | None = None
    waivers: tuple[BoundWaiver, ...] = ()
    passed_over: dict[tuple[str, ...], str] = field(default_factory=dict)
    """Groupings that `pairs` implies and that cannot be measured, each with the reason."""


def bind_checks(
    policy: Policy, metrics: Mapping[str, Metric]
) -> tuple[list[BoundCheck], list[Problem]]:
    bound, problems = [], list(_gate_problems(policy))
    for name, spec in policy.checks.items():
        here: KeyPath = ("checks", name)
        problems += _grouping_problems(spec, policy, here)
        if not (metric := metrics.get(spec.metric)):
            message = f"unknown metric {spec.metric!r}. {suggest(spec.metric, metrics)}"
            problems.append(Problem((*here, "metric"), message))
            continue
        options, mistakes = metric_options(spec, metric)
        problems += [replace(mistake, path=(*here, *mistake.path)) for mistake in mistakes]
        if options is None:
            continue
        metric = options.tailor(metric, policy)
        groupings = groupings_of(spec, metric, list(policy.protected))
        groupings, passed_over, refused = assessable(groupings, spec, metric, policy, here)
        problems += refused
        check = BoundCheck(
            id=name,
            spec=spec,
            metric=metric,
            options=options,
            groupings=groupings,
            tolerance=Tolerance.of(spec, metric.parity),
            amber=Tolerance.of(spec.warn, metric.parity) if spec.warn else None,
            low_is_adverse=_low_is_adverse(metric, policy),
            owner=spec.owner or policy.owner,
            passed_over=passed_over,
        )
        bound.append(check)
        problems += _tolerance_problems(check, policy, here)
        if not policy.is_standard:
            problems += _input_problems(check, policy, here)
    return bound, problems


def metric_options(spec: Check, metric: Metric) -> tuple[MetricOptions | None, list[Problem]]:
    """Unknown keys are reported, but do not stop the search for other mistakes."""
    fields = metric.options.model_fields
    given = with_text_defaults(spec.model_extra or {}, metric.options)
    mistakes: list[Problem] = []
    known = {key: value for key, value in given.items() if key in fields}
    for attempt in (given, known):
        try:
            return metric.options.model_validate(attempt), mistakes
        except ValidationError as error:
            keys = tuple(Check.model_fields)
            mistakes = mistakes or [describe(e, metric.options, keys) for e in error.errors()]
    return None, mistakes


def _low_is_adverse(metric: Metric, policy: Policy) -> bool:
    higher_is_better = policy.score is not None and policy.score.higher_is == "better"
    return {
        Adverse.LOW: True,
        Adverse.HIGH: False,
        Adverse.WORSE_SCORE: higher_is_better,
        Adverse.BETTER_SCORE: not higher_is_better,
    }[metric.adverse]


def _gate_problems(policy: Policy) -> Iterator[Problem]:
    if not policy.checks:
        message = "there are no checks. Add one; `fairgate explain` lists the metrics."
        yield Problem(("checks",), message, (("checks",),))
    elif all(check.report_only for check in policy.checks.values()):
        message = "every check is `report_only`, so nothing gates. Remove it from one."
        yield Problem(("checks",), message, (("checks",),))


def _grouping_problems(spec: Check, policy: Policy, here: KeyPath) -> Iterator[Problem]:
    seen: set[frozenset[str]] = set()
    for index, by in enumerate(spec.by or ()):
        path = (*here, "by", index)
        if frozenset(by) in seen or len(set(by)) < len(by):
            yield Problem(path, f"`by` repeats {', '.join(by)}. List each once.")
        seen.add(frozenset(by))
        for name in by:
            if name not in policy.protected and not policy.is_standard:
                message = f"{name!r} is not under `protected`. {suggest(name, policy.protected)}"
                yield Problem(path, message, (("protected", name),))


def _tolerance_problems(check: BoundCheck, policy: Policy, here: KeyPath) -> Iterator[Problem]:
    metric, tolerance, spec = check.metric, check.tolerance, check.spec
    limits = tuple((*here, key) for key in ("min", "max", "within"))
    mistakes = list(tolerance_mistakes(spec, metric))
    yield from (Problem((*here, key), message) for key, message in mistakes)
    if mistakes:
        return
    side_is_known = policy.score is not None or metric.adverse in (Adverse.LOW, Adverse.HIGH)
    if tolerance == Tolerance():
        message = f"check {check.id!r} has no tolerance. Add one, such as `{metric.example}`."
        yield Problem(here, message, limits)
    elif side_is_known and abs(tolerance.min if check.low_is_adverse else tolerance.max) == inf:
        harm, key, written = (
            ("low", "min", "max") if check.low_is_adverse else ("high", "max", "min")
        )
        message = (
            f"{harm} values of {metric.name} are the adverse ones, and `{written}` alone "
            f"leaves that side open. Add `{key}`."
        )
        yield Problem((*here, written), message, limits)
    if spec.warn and check.amber:
        mistakes = list(tolerance_mistakes(spec.warn, metric))
        yield from (Problem((*here, "warn", key), message) for key, message in mistakes)
        if not mistakes and check.amber.holds(tolerance.min, tolerance.max):
            message = f"`warn` is no tighter than the tolerance ({tolerance}). Tighten it."
            yield Problem((*here, "warn"), message, (*limits, (*here, "warn")))


def _input_problems(check: BoundCheck, policy: Policy, here: KeyPath) -> Iterator[Problem]:
    supplied = {
        Need.SCORE: ("score", policy.score),
        Need.DECISION: ("decision", policy.decision),
        Need.OUTCOME: ("outcome", policy.outcome),
        Need.BINARY_OUTCOME: ("outcome", policy.outcome and policy.outcome.favourable),
    }
    for need in check.metric.needs:
        section, present = supplied[need]
        if not present:
            message = f"{check.metric.name} needs {need.value}."
            yield Problem((*here, "metric"), message, ((section,),))
    if not check.groupings:
        wanted = "an attribute, such as `protected: {sex: {}}`"
        if check.spec.involving:
            wanted = f"an attribute named {' or '.join(check.spec.involving)}"
        elif check.spec.without:
            wanted = f"an attribute other than {' or '.join(check.spec.without)}"
        message = f"{check.metric.name} needs {wanted}."
        yield Problem((*here, "metric"), message, (("protected",),))
