"""Explains a blocking disparity by the inputs that carry it. It changes no verdict."""

from collections.abc import Hashable

import numpy as np

from fairgate.arrays import Floats
from fairgate.data.book import Book
from fairgate.errors import FairgateError
from fairgate.extensions import Need
from fairgate.judge.findings import CheckResult, Driver, Drivers, Finding
from fairgate.judge.readings import FEWEST_ASSESSED_ROWS
from fairgate.policy.binding import BoundCheck
from fairgate.progress import step
from fairgate.proxies.learning import FOLDS, Predictor, Target
from fairgate.proxies.sampling import content_hashes
from fairgate.proxies.shares import OFFSET, GapShares, rank_inputs
from fairgate.proxies.targets import shares_of
from fairgate.summaries.summaries import Summariser

_MOST_A_CHECK = 3
_LEAST_NET = 0.2


class Explainer:
    """Checks that block on the same two groups share the work."""

    def __init__(self, summariser: Summariser) -> None:
        self._summariser = summariser
        self._made: dict[Hashable, Drivers | None] = {}

    def explain(self, check: BoundCheck, result: CheckResult) -> CheckResult:
        """The result, with drivers for the worst blocking finding of its worst groupings."""
        is_of_scores = not {Need.SCORE, Need.DECISION}.isdisjoint(check.metric.needs)
        if result.report_only or result.parity is None or not is_of_scores:
            return result
        worst: dict[tuple[str, ...], Finding] = {}
        for each in result.worst_first():
            if each.verdict.blocks and each.group and each.value is not None:
                worst.setdefault(tuple(each.by), each)
        drivers = [self._drivers(check, each) for each in list(worst.values())[:_MOST_A_CHECK]]
        return result.model_copy(update={"drivers": [each for each in drivers if each]})

    def _drivers(self, check: BoundCheck, finding: Finding) -> Drivers | None:
        key = repr((check.spec.where, finding.by, finding.group, finding.reference))
        if key not in self._made:
            step(f"finding what drives {check.id!r}")
            self._made[key] = self._work_out(check, finding)
        return self._made[key]

    def _work_out(self, check: BoundCheck, finding: Finding) -> Drivers | None:
        assert finding.group
        book = self._summariser.banded.book
        segment = self._summariser.summaries(check, tuple(finding.by)).included.marks(book)
        group = _members(book, finding.by, finding.group)
        reference = (
            _members(book, finding.by, finding.reference) if finding.reference else 1 - group
        )
        group, reference = group * segment, reference * segment
        if min(group.sum(), reference.sum()) < FEWEST_ASSESSED_ROWS:
            return None
        whose = {"by": finding.by, "group": finding.group, "reference": finding.reference}
        seed = self._summariser.loaded.policy.statistics.seed
        weight = book.roles.get("weight", np.ones(1))
        odds = float((group * weight).sum() / (reference * weight).sum())
        try:
            shares = rank_inputs(book, group, reference, seed)
            strengths = _strengths(book, shares, odds, seed)
        except FairgateError:
            # A model may refuse a mixture of two rows, and the verdict stands all the same.
            return Drivers.model_validate(whose)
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
        figures = {"gap": shares.gap, "scale": shares.scale, "pairs": shares.rows.shape[1]}
        return Drivers.model_validate(whose | figures | {"inputs": inputs})


def _members(book: Book, by: list[str], labels: list[str]) -> Floats:
    """Nobody, for a pool such as `(rare)`."""
    members = np.ones(book.dataset.size)
    for attribute, label in zip(map(book.attributes.__getitem__, by), labels, strict=True):
        is_known = label in attribute.groups
        members *= (
            shares_of(attribute, attribute.groups.index(label), slice(None)) if is_known else 0
        )
    return members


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
