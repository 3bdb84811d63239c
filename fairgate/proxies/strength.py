"""How well a model's inputs predict a protected attribute."""

from dataclasses import dataclass, replace
from functools import partial
from operator import add, methodcaller
from statistics import NormalDist
from typing import Any

import numpy as np

from fairgate.arrays import Floats
from fairgate.judge.findings import group_name
from fairgate.judge.readings import FEWEST_ASSESSED_ROWS
from fairgate.metrics.catalogue.proxies import ProxyOptions
from fairgate.metrics.estimates import Interval, Levels, Measurement
from fairgate.parts.local import on_threads
from fairgate.proxies.covering import random_rows
from fairgate.proxies.learning import FOLDS, Fit, Predictor, Target
from fairgate.proxies.recodings import Recodings, inputs_of
from fairgate.proxies.sampling import draw, undivided
from fairgate.proxies.targets import Membership, Stated, group_count, group_sizes, memberships
from fairgate.summaries.summaries import Summaries

MOST_GROUPS = 50
_CERTAIN = 1e-4
_OF_AN_ESTIMATE = "the inputs tell of the group and of its estimate only through one of them"
_OF_SMALL_GROUPS = (
    f"the inputs give away no group with under {FEWEST_ASSESSED_ROWS} rows in the sample"
)


def proxy_strength(summaries: Summaries, options: ProxyOptions) -> Measurement:
    by = summaries.by
    # A quantity by itself is predicted as a number, and in an intersection is cut into fifths.
    portfolio = (summaries.regrouped(by, summaries.segment) if len(by) > 1 else summaries).portfolio
    if (count := group_count(portfolio.outline.attributes[name] for name in by)) > MOST_GROUPS:
        raise summaries.mistake(
            options,
            f"{' by '.join(summaries.by)} makes {count:,} groups, and proxy_strength takes "
            f"{MOST_GROUPS}. Merge labels with `groups`.",
        )
    inputs = inputs_of(summaries, options)
    permitted = _permitted(summaries, inputs)
    inputs = [name for name in inputs if name not in permitted]
    groups = undivided(summaries)
    stated = replace(summaries.included, among=Stated(by))
    sizes = portfolio.books.reduce(partial(group_sizes, by=by, segment=stated), add)
    # Groupings that every row states share one sample.
    segment = summaries.included if sizes.total() == summaries.headcount.rows else stated
    everyone: list[Membership] = []
    if sizes:
        source = random_rows(portfolio, summaries.policy, segment, options.sample)
        rows, weights = draw(summaries, source, inputs, options.sample)
        everyone = memberships(summaries, source.book, rows, weights)
    assessed = [each for each in everyone if _has_enough_rows(each)]
    if not inputs or not assessed:
        obstacle = f"No group has {FEWEST_ASSESSED_ROWS} rows both in it and out of it."
        obstacle = obstacle if inputs else "Every input is the permitted attribute itself."
        return Measurement([], obstacle=obstacle, groups=groups)
    left = [each.values for each in everyone if not _has_enough_rows(each)]
    small = [float(np.average(values, weights=weights)) for values in left if values.any()]
    missed = max(len(small), len(sizes) - len(assessed))
    if len(assessed) == 2 and not missed:
        # To know one of two groups is to know the other.
        assessed = [min(assessed, key=lambda each: (each.clarity, each.values.sum()))]
    sample, folds = source.book.dataset.take(rows, inputs), np.arange(len(rows)) % FOLDS
    predictors = list(on_threads(partial(Predictor, sample), inputs))
    together, clues = None, []
    if options.together and len(inputs) > 1:
        from fairgate.proxies.boosting import Together

        together = Together(predictors)
    for membership in assessed:
        target = Target(membership.values, weights, folds)
        fits = zip(inputs, on_threads(methodcaller("fit", target), predictors), strict=True)
        alone = [_Clue.of(name, membership, target, fit) for name, fit in fits]
        clues += alone
        if together:
            joint = together.fit(target)
            # What could not be learnt of an input alone is missing from the joint fit too.
            shortfall = joint.shortfall + max(each.shortfall for each in alone)
            clues.append(_Clue.of(None, membership, target, replace(joint, shortfall=shortfall)))
    facts = {"sample": len(rows), "permitted_inputs": permitted, "groups_too_small": missed}
    is_partial = sum(small) > summaries.policy.statistics.max_unassessed
    strongest = _Strongest(
        clues, len(rows), facts | source.facts, is_partial, summaries.is_estimated
    )
    assumed = [_OF_AN_ESTIMATE] * summaries.is_estimated + [_OF_SMALL_GROUPS] * bool(missed)
    strongest.assumes = ", and ".join(assumed) or None
    return Measurement([strongest], groups=groups)


def _permitted(summaries: Summaries, inputs: list[str]) -> list[str]:
    """The inputs that are a permitted attribute, in whatever form."""
    names = [name for name in summaries.by if summaries.policy.protected[name].permitted_input]
    found = []
    for name in names:
        recodings = Recodings(summaries, name, inputs)
        found += recodings.following()
        # What is finer than the attribute could also tell of another that is not permitted.
        if len(names) == len(summaries.by):
            found += recodings.giving_away(inputs)
    return [name for name in inputs if name in found]


def _has_enough_rows(membership: Membership) -> bool:
    values = membership.values
    sides = (values.sum(), (1 - values).sum()) if membership.group else (len(values),)
    return bool(min(sides) >= FEWEST_ASSESSED_ROWS and np.ptp(values) > 0)


@dataclass(frozen=True)
class _Clue:
    """What one input, or for None all of them, tells of one group."""

    input: str | None
    r_squared: float
    error: float
    shortfall: float
    reach_error: float
    clarity: float
    details: dict[str, Any]

    @classmethod
    def of(cls, name: str | None, membership: Membership, target: Target, fit: Fit) -> "_Clue":
        details = {"input": name, "group": membership.group, "r_squared": max(fit.r_squared, 0)}
        if membership.clarity < 1:
            details["clarity"] = membership.clarity
        if membership.group:
            details["auc"] = _auc(target, fit.predicted)
            gained = _surprise(target, target.mean) - _surprise(target, fit.predicted)
            details["mutual_information"] = max(gained, 0)
        figures = (fit.r_squared, fit.error, fit.shortfall, fit.reach_error, membership.clarity)
        return cls(name, *figures, details)


class _Strongest(Levels):
    def __init__(
        self,
        clues: list[_Clue],
        rows: int,
        facts: dict[str, Any],
        is_partial: bool,
        is_estimated: bool,
    ) -> None:
        self._is_estimated = is_estimated
        self._clues = sorted(clues, key=lambda clue: -clue.r_squared)
        self.rows, self._facts, self._is_partial = np.array([float(rows)]), facts, is_partial

    def interval(self, z: float) -> Interval:
        value, error, shortfall, reach_error, clarity = np.array(
            [(c.r_squared, c.error, c.shortfall, c.reach_error, c.clarity) for c in self._clues]
        ).T
        low = high = value
        if z:
            # The largest of many is biased upwards, so the low end allows for their number.
            normal = NormalDist()
            low = value + normal.inv_cdf(normal.cdf(-z) / len(value)) * error
            high = value + shortfall + z * reach_error
        # Of an estimate, the inputs may tell only through the group, or the other way about.
        ends = (value, low * clarity, high / clarity)
        return Interval(*(np.clip([end.max()], 0, 1) for end in ends))

    def details(self, group: int) -> dict[str, Any]:
        # The strongest comes last, so it is the one that is kept.
        strongest = {clue.input: clue.details for clue in reversed(self._clues)}
        together = strongest.pop(None, None)
        alone = sorted(strongest.values(), key=lambda each: -each["r_squared"])
        return self._facts | {"together": together, "alone": alone}

    def describe(self, group: int) -> str:
        first, alone = self._clues[0], next(each for each in self._clues if each.input)
        whom = group_name(first.details["group"]) if first.details["group"] else None
        what = f"{first.details['r_squared']:.0%} of " + (f"who is {whom}" if whom else "it")
        what += ", as estimated" if self._is_estimated else ""
        if first is alone:
            return f"the input {first.input!r} gives away {what}"
        return (
            f"together the inputs give away {what}. The strongest alone is {alone.input!r}, at "
            f"{alone.details['r_squared']:.0%}"
        )

    def doubt(self, group: int) -> str | None:
        if not self._is_partial:
            return None
        return "Groups too small to assess hold more of the rows than `max_unassessed` allows."


def _auc(target: Target, predicted: Floats) -> float:
    # Rounded, so that the last digits of a sum break no tie.
    ranks = np.unique(predicted.round(9), return_inverse=True)[1]
    inside = np.bincount(ranks, target.weights * target.values)
    outside = np.bincount(ranks, target.weights * (1 - target.values))
    return float(inside @ (np.cumsum(outside) - outside / 2) / inside.sum() / outside.sum())


def _surprise(target: Target, predicted: Floats | float) -> float:
    """The cross-entropy, in nats."""
    chance = np.clip(predicted, _CERTAIN, 1 - _CERTAIN)
    logs = target.values * np.log(chance) + (1 - target.values) * np.log1p(-chance)
    return -float(np.average(logs, weights=target.weights))
