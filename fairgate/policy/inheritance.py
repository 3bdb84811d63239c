"""Holds a policy to the standards that it extends, and notes where it leaves a baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from fairgate.extensions import Metric
from fairgate.policy.checks import Limits, Terms
from fairgate.policy.document import Document, Problem
from fairgate.policy.groupings import groupings_of
from fairgate.policy.layers import Layer
from fairgate.policy.loosening import changes, loosenings
from fairgate.policy.merging import merged
from fairgate.policy.schema import Policy
from fairgate.policy.validation import validate_policy


def terms_of(name: str, holder: Policy, metric: Metric, heir: Policy) -> Terms:
    """As `holder` sets a check, for the attributes of `heir`."""
    check = holder.checks[name]
    by = [list(by) for by in groupings_of(check, metric, list(heir.protected)) if by]
    limits = check.model_dump(include=set(Limits.model_fields))
    return Terms(**limits, by=by or None, confidence=holder.statistics.confidence)


class Inheritance:
    """Each ancestor as it stands by itself. One may hold attributes alone, and no checks."""

    def __init__(self, top: Layer, metrics: Mapping[str, Metric]) -> None:
        self._metrics = metrics
        self._standards: dict[str, Policy] = {}
        self._baselines: dict[str, Policy] = {}
        self.mistakes: list[str] = []
        """The ancestors' own, which overriding the faulty key must not hide."""
        for layer in top.ancestors:
            document = merged(layer)
            policy, problems, _ = validate_policy({"checks": {}} | document.content)
            self.mistakes += document.describe(problems + document.problems)
            (self._baselines if layer.is_baseline else self._standards)[document.name] = policy

    def refusals(self, policy: Policy) -> list[Problem]:
        refused: dict[Problem, str] = {}
        for name, standard in self._standards.items():
            for problem in (*self._loosenings(standard, policy), *_reassigned(standard, policy)):
                refused.setdefault(problem, name)
        remedy = "may only be tightened. Undo this, or accept a breach with a waiver."
        return [
            replace(problem, message=f"{problem.message} What {name} sets {remedy}")
            for problem, name in refused.items()
        ]

    def with_inherited_terms(self, policy: Policy) -> Policy:
        """Tighter terms count more groups as too small, and a small group's breach as chance.

        So a tightened check keeps its standard's terms beside its own, and is judged on both.
        """
        checks = dict(policy.checks)
        for standard in self._standards.values():
            for name in standard.checks.keys() & checks.keys():
                if not (metric := self._metrics.get(standard.checks[name].metric)):
                    continue
                own, theirs = (terms_of(name, each, metric, policy) for each in (policy, standard))
                kept = list(checks[name].inherited or ())
                for terms in (*(standard.checks[name].inherited or ()), theirs):
                    if terms != own and terms not in kept:
                        kept.append(terms)
                checks[name] = checks[name].model_copy(update={"inherited": kept or None})
        return policy.model_copy(update={"checks": checks})

    def without_idle_checks(self, policy: Policy, document: Document) -> Policy:
        """A baseline shares the attributes out among its checks, and some may get none.

        They are set aside on the record, unless that would leave no groups gated at all.
        """
        groupings = {
            name: groupings_of(check, self._metrics[check.metric], list(policy.protected))
            for name, check in policy.checks.items()
            if check.metric in self._metrics
        }
        gated = (by for name, by in groupings.items() if not policy.checks[name].report_only)
        if policy.is_standard or not any(map(any, gated)):
            return policy
        idle = {
            name: "No attribute of this policy falls under it."
            for name, by in groupings.items()
            if not by and self._is_shared_out(name, policy, document)
        }
        checks = {name: check for name, check in policy.checks.items() if name not in idle}
        return policy.model_copy(update={"checks": checks, "declined": policy.declined | idle})

    def _is_shared_out(self, name: str, policy: Policy, document: Document) -> bool:
        keys = [key for key in ("without", "involving") if getattr(policy.checks[name], key)]
        return all(document.file(("checks", name, key)) in self._baselines for key in keys)

    def departures(self, policy: Policy) -> list[str]:
        """How a baseline was loosened. Declined checks have a record of their own."""
        declined = {("checks", name) for name in policy.declined}
        return [
            f"{name}, {problem.message}"
            for name, baseline in self._baselines.items()
            for problem in self._loosenings(baseline, policy)
            if problem.path not in declined
        ]

    def explained(self, problem: Problem, document: Document) -> Problem:
        """Nobody can mend a line of a baseline, so this points to `extends`, with a way out."""
        baseline = document.file(problem.path)
        if baseline not in self._baselines or len(problem.path) < 2:
            return problem
        check = problem.path[1]
        message = f"check {check!r} of {baseline}: {problem.message}"
        if not any(check in standard.checks for standard in self._standards.values()):
            message += f" Or decline it: `declined: {{{check}: REASON}}`."
        return Problem(("extends",), message)

    def _loosenings(self, old: Policy, new: Policy) -> list[Problem]:
        """A waiver is the one way round."""
        return [each for each in loosenings(old, new, self._metrics) if each.path[0] != "waivers"]


def _reassigned(standard: Policy, policy: Policy) -> Iterator[Problem]:
    """Changes that loosen no test, but are not an heir's to make."""
    for key, message in changes(standard, policy, "score", "decision", "owner"):
        if getattr(standard, key):
            yield Problem((key,), message)
    for name, check in standard.checks.items():
        owner, heir = check.owner or standard.owner, policy.checks.get(name)
        if owner and heir and heir.owner and heir.owner != owner:
            message = f"check {name!r}: `owner` changes from {owner} to {heir.owner}."
            yield Problem(("checks", name, "owner"), message)
