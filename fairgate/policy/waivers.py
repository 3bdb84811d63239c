"""Joins each waiver to its check, and finds what is wrong with the pair."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from fairgate.errors import suggest
from fairgate.policy.binding import BoundCheck, BoundWaiver
from fairgate.policy.document import Problem
from fairgate.policy.governance import Waiver, WaiverRules
from fairgate.policy.schema import Policy
from fairgate.policy.tolerance import Tolerance, tolerance_mistakes

_LIMITS = ("min", "max", "within")


def bind_waivers(
    policy: Policy, checks: list[BoundCheck], as_of: date
) -> tuple[list[BoundCheck], list[Problem]]:
    by_id, problems = {check.id: check for check in checks}, []
    for index, waiver in enumerate(policy.waivers):
        mistakes = list(_against_the_rules(waiver, policy.waiver_rules, as_of))
        if waiver.check not in policy.checks:
            message = f"there is no check {waiver.check!r}. {suggest(waiver.check, policy.checks)}"
            mistakes.append(("check", message))
        elif check := by_id.get(waiver.check):
            mistakes += [*_misfits(waiver, check), *_misplaced(waiver, check, policy)]
            bound = BoundWaiver(
                waiver, _tolerance(waiver, check), waiver.holds_on(as_of), check.metric.is_search
            )
            by_id[check.id] = replace(check, waivers=(*check.waivers, bound))
        causes = (("checks", waiver.check),)
        problems += [Problem(("waivers", index, key), text, causes) for key, text in mistakes]
    return list(by_id.values()), problems


def _tolerance(waiver: Waiver, check: BoundCheck) -> Tolerance:
    """A side that the waiver leaves unsaid keeps the check's limit."""
    if waiver.within is not None:
        return Tolerance.of(waiver, check.metric.parity)
    return replace(check.tolerance, **waiver.model_dump(include={"min", "max"}, exclude_none=True))


def _against_the_rules(
    waiver: Waiver, rules: WaiverRules, as_of: date
) -> Iterator[tuple[str, str]]:
    if rules.approvers and waiver.approved_by not in rules.approvers:
        choices = suggest(waiver.approved_by, rules.approvers)
        yield "approved_by", f"{waiver.approved_by!r} may not approve a waiver. {choices}"
    start, end = waiver.approved_on or as_of, waiver.expires
    if start > as_of:
        yield "approved_on", f"the waiver is approved on {start}, after {as_of}. Correct the date."
    months = 12 * (end.year - start.year) + end.month - start.month + (end.day > start.day)
    if months > rules.max_months:
        message = f"a waiver may last {rules.max_months} months, and {start} to {end} is longer."
        yield "expires", f"{message} Bring the date forward."


def _misfits(waiver: Waiver, check: BoundCheck) -> Iterator[tuple[str, str]]:
    if not check.spec.waivable:
        yield "check", f"check {check.id!r} has `waivable: false`. Remove the waiver."
    if all(getattr(waiver, key) is None for key in _LIMITS):
        yield "check", "the waiver has no tolerance of its own. Add `min`, `max` or `within`."
    yield from tolerance_mistakes(waiver, check.metric)


def _misplaced(waiver: Waiver, check: BoundCheck, policy: Policy) -> Iterator[tuple[str, str]]:
    if waiver.by and check.metric.is_search:
        yield "by", "a waiver for one subgroup would hide the next worst. Remove `by` and `group`."
        return
    if waiver.group and len(waiver.group) != len(waiver.by or ()):
        yield "group", "`group` takes one label for each attribute in the waiver's `by`."
    known = [sorted(by) for by in check.groupings]
    if waiver.by and sorted(waiver.by) not in known and not policy.is_standard:
        by, names = " and ".join(waiver.by), [" and ".join(by) for by in check.groupings if by]
        yield "by", f"check {check.id!r} has no grouping by {by}. {suggest(by, names)}"
