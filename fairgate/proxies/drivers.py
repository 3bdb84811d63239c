"""Explains a blocking disparity by the inputs that carry it. It changes no verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.data.book import Book
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Segment
from fairgate.errors import FairgateError
from fairgate.extensions import Need
from fairgate.judge.findings import CheckResult, Driver, Drivers, Finding
from fairgate.judge.readings import FEWEST_ASSESSED_ROWS
from fairgate.policy.binding import BoundCheck
from fairgate.policy.schema import Policy
from fairgate.progress import step
from fairgate.proxies.learning import FOLDS, Predictor, Target
from fairgate.proxies.sampling import content_hashes
from fairgate.proxies.shares import OFFSET, GapShares, rank_inputs
from fairgate.proxies.targets import shares_of
from fairgate.samples.drawing import Sample, draw_samples, most_rows
from fairgate.samples.lottery import Quota
from fairgate.summaries.summaries import Summariser

_MOST_A_CHECK = 3
_LEAST_NET = 0.2
_ROWS_A_SIDE = 25_000
_GAPS_A_DRAW = 10


@dataclass(frozen=True)
class _Side:
    """One group of a segment, or everyone else in it."""

    segment: Segment
    by: tuple[str, ...]
    labels: tuple[str, ...]
    is_the_rest: bool = False

    def members(self, book: Book) -> Floats:
        """A pool such as `(rare)` has none."""
        members = np.ones(book.dataset.size)
        for name, label in zip(self.by, self.labels, strict=True):
            attribute = book.attributes[name]
            is_known = label in attribute.groups
            members *= (
                shares_of(attribute, attribute.groups.index(label), slice(None)) if is_known else 0
            )
        return (1 - members if self.is_the_rest else members) * self.segment.marks(book)

    def marks(self, book: Book) -> Bools:
        return self.members(book) > 0

    def size(self, book: Book) -> Floats:
        """Its rows and its weight."""
        members = self.members(book)
        return np.array([members.sum(), (members * book.roles.get("weight", 1.0)).sum()])


class _Gap(NamedTuple):
    group: _Side
    reference: _Side

    @property
    def whose(self) -> dict[str, Any]:
        reference = None if self.reference.is_the_rest else self.reference.labels
        return {"by": self.group.by, "group": self.group.labels, "reference": reference}


def with_drivers(summariser: Summariser, results: list[CheckResult]) -> list[CheckResult]:
    """Each check's result, with drivers for the worst blocking finding of its worst groupings.

    Checks that block on the same two groups share the work, and all share the passes over the rows.
    """
    checks = zip(summariser.loaded.checks, results, strict=True)
    wanted = [list(_gaps(summariser, check, result)) for check, result in checks]
    gaps = list(dict.fromkeys(gap for each in wanted for gap in each))
    portfolio, found = summariser.portfolio, dict[_Gap, Drivers]()
    if any(portfolio.outline.attributes[n].codes is None for gap in gaps for n in gap.group.by):
        portfolio = summariser.banded
    for start in range(0, len(gaps), _GAPS_A_DRAW):
        step("finding what drives the disparities")
        found |= _explained(portfolio, summariser.loaded.policy, gaps[start : start + _GAPS_A_DRAW])
    return [
        result.model_copy(update={"drivers": [found[gap] for gap in own if gap in found]})
        for result, own in zip(results, wanted, strict=True)
    ]


def _gaps(summariser: Summariser, check: BoundCheck, result: CheckResult) -> Iterator[_Gap]:
    is_of_scores = not {Need.SCORE, Need.DECISION}.isdisjoint(check.metric.needs)
    if result.report_only or result.parity is None or not is_of_scores:
        return
    worst: dict[tuple[str, ...], Finding] = {}
    for each in result.worst_first():
        # A subgroup that is measured by itself has the whole book for a reference, and no labels.
        has_sides = each.group and len(each.reference or each.group) == len(each.by)
        if each.verdict.blocks and has_sides and each.value is not None:
            worst.setdefault(tuple(each.by), each)
    for by, each in list(worst.items())[:_MOST_A_CHECK]:
        segment, group = summariser.summaries(check, by).included, tuple(each.group or ())
        reference = _Side(segment, by, tuple(each.reference or group), not each.reference)
        yield _Gap(_Side(segment, by, group), reference)


def _explained(portfolio: Portfolio, policy: Policy, gaps: list[_Gap]) -> dict[_Gap, Drivers]:
    sides = list(dict.fromkeys(side for gap in gaps for side in gap))
    totals = portfolio.books.total(lambda book: [side.size(book) for side in sides])
    sizes = dict(zip(sides, totals, strict=True))
    gaps = [gap for gap in gaps if min(sizes[side][0] for side in gap) >= FEWEST_ASSESSED_ROWS]
    if not gaps:
        return {}
    rows = min(_ROWS_A_SIDE, most_rows(portfolio) // (2 * _GAPS_A_DRAW))
    try:
        drawn = draw_samples(portfolio, policy, [Quota(side.marks, rows) for side in sides])
    except FairgateError:
        # A model may take a column that cannot be hashed, such as one of lists.
        return {gap: Drivers.model_validate(gap.whose) for gap in gaps}
    samples, found = dict(zip(sides, drawn, strict=True)), {}
    for gap in gaps:
        group, reference = (samples[side] for side in gap)
        book, odds = group.book, float(sizes[gap.group][1] / sizes[gap.reference][1])
        members = [_members(side, samples[side]) for side in gap]
        figures = _figures(book, members, odds, policy.statistics.seed)
        facts = replace(group, marks=group.marks | reference.marks).facts
        found[gap] = Drivers.model_validate(gap.whose | figures | facts)
    return found


def _members(side: _Side, sample: Sample) -> Floats:
    """The sample has marked the segment's rows, whose labels it may have numbered afresh."""
    return replace(side, segment=Segment()).members(sample.book) * sample.marks


def _figures(book: Book, members: list[Floats], odds: float, seed: int) -> dict[str, Any]:
    try:
        shares = rank_inputs(book, members[0], members[1], seed)
        strengths = _strengths(book, shares, odds, seed)
    except FairgateError:
        # A model may refuse a mixture of two rows, and the verdict stands all the same.
        return {}
    # Where the parts nearly cancel, shares of what is left would only mislead.
    has_shares = abs(shares.gap) > _LEAST_NET * sum(map(abs, shares.contributions.values()))
    inputs = [
        Driver(
            input=name,
            contribution=part,
            share=part / shares.gap if has_shares else None,
            proxy_strength=strengths.get(name),
        )
        for name, part in shares.contributions.items()
    ]
    return {
        "gap": shares.gap,
        "scale": shares.scale,
        "pairs": shares.rows.shape[1],
        "inputs": inputs,
    }


def _strengths(book: Book, shares: GapShares, odds: float, seed: int) -> dict[str, float]:
    """Each input's R squared for telling the two groups apart, weighted back to their sizes."""
    rows, positions = np.unique(shares.rows, return_inverse=True)
    inside, outside = (np.bincount(side, minlength=len(rows)) for side in positions.reshape(2, -1))
    weights = inside * odds + outside
    values, names = inside * odds / weights, [n for n in shares.contributions if n != OFFSET]
    sample = book.dataset.take(rows, book.dataset.features)
    order = np.argsort(content_hashes(sample, sample.features, seed, [inside, outside]))
    sample, folds = sample.take(order), np.arange(len(rows)) % FOLDS
    target = Target(values[order], weights[order] / weights.mean(), folds)
    with np.errstate(all="ignore"):
        return {name: max(Predictor(sample, name).fit(target).r_squared, 0) for name in names}
