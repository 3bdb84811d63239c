"""Metrics of who is approved, and of whose decisions turn out right."""

from collections.abc import Callable, Hashable
from typing import Any

from fairgate.arrays import Ints
from fairgate.metrics.estimates import Interval, Measurement
from fairgate.metrics.gaps import DIFFERENCE, ODDS_RATIO, RATIO, Scale
from fairgate.metrics.proportions import Proportions, RateGap, Unknown
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.tally import Decided, Tally, Turned, tally

APPROVED, DECLINED = Decided.APPROVED, Decided.DECLINED
GOOD, BAD, UNKNOWN = Turned.GOOD, Turned.BAD, Turned.UNKNOWN

_TOO_MANY_TO_BE_ALIKE = 30
_MOST_PAIRS_REMEMBERED = 2500


class _SharedGap(RateGap):
    """Many checks may judge it, and they mostly ask the same questions."""

    def __init__(self, sample: Proportions, scale: Scale, name: str = "") -> None:
        super().__init__(sample, scale, name)
        self._answers: dict[Hashable, Interval] = {}

    def interval(self, group: Ints, reference: Ints, z: float) -> Interval:
        if group.size * reference.size > _MOST_PAIRS_REMEMBERED:
            return super().interval(group, reference, z)
        question = repr((group.tolist(), reference.tolist())), z
        return self._answer(question, super().interval, group, reference, z)

    def interval_at_parity(self, largest: int, z: float) -> Interval:
        return self._answer((largest, z), super().interval_at_parity, largest, z)

    def _answer(self, question: Hashable, work: Callable[..., Interval], *given: Any) -> Interval:
        if question not in self._answers:
            self._answers[question] = work(*given)
        return self._answers[question]


def _of_tally(measure: Callable[[Tally], Measurement]) -> Callable[[Summaries, Any], Measurement]:
    """These metrics have no options, so all the checks of a grouping share one measurement."""

    def measured(summaries: Summaries) -> Measurement:
        return measure(summaries.shared(tally))

    return lambda summaries, _: summaries.shared(measured)


@_of_tally
def disparate_impact_ratio(counts: Tally) -> Measurement:
    return Measurement([_SharedGap(_approval(counts), RATIO)], obstacle=one_decision(counts))


@_of_tally
def demographic_parity_difference(counts: Tally) -> Measurement:
    return Measurement([_SharedGap(_approval(counts), DIFFERENCE)], obstacle=one_decision(counts))


@_of_tally
def denial_odds_ratio(counts: Tally) -> Measurement:
    denial = Proportions(counts.count(DECLINED), counts.count(APPROVED), "are declined")
    return Measurement([_SharedGap(denial, ODDS_RATIO)], obstacle=one_decision(counts))


@_of_tally
def equal_opportunity_difference(counts: Tally) -> Measurement:
    return Measurement([_approval_gap_among(GOOD, counts)], obstacle=errors_unknown(counts))


@_of_tally
def equalized_odds_difference(counts: Tally) -> Measurement:
    gaps = [_approval_gap_among(turned, counts) for turned in (GOOD, BAD)]
    return Measurement(gaps, obstacle=errors_unknown(counts))


@_of_tally
def predictive_parity_difference(counts: Tally) -> Measurement:
    good, bad, unknown = (counts.count(APPROVED, turned) for turned in Turned)
    precision = Proportions(
        good, bad, "of the approved turn out well", Unknown(unknown, unknown, unknown)
    )
    return Measurement([_SharedGap(precision, DIFFERENCE)], obstacle=one_decision(counts))


@_of_tally
def accuracy(counts: Tally) -> Measurement:
    right = counts.count(APPROVED, GOOD) + counts.count(DECLINED, BAD)
    wrong = counts.count(APPROVED, BAD) + counts.count(DECLINED, GOOD)
    unknown = counts.count(turned=UNKNOWN)
    share = Proportions(
        right, wrong, "of decisions match the outcome", Unknown(unknown, unknown, unknown)
    )
    return Measurement([share], obstacle=errors_unknown(counts))


@_of_tally
def f1(counts: Tally) -> Measurement:
    wrong = counts.count(APPROVED, BAD) + counts.count(DECLINED, GOOD)
    unobserved = counts.count(turned=UNKNOWN)
    unknown = Unknown(unobserved, counts.count(APPROVED, UNKNOWN), unobserved)
    overlap = _F1(counts.count(APPROVED, GOOD), wrong, "", unknown)
    return Measurement([overlap], obstacle=errors_unknown(counts))


class _F1(Proportions):
    """F1 is 2J / (1 + J), where J, the rightly approved over those and the errors, is a rate."""

    def interval(self, z: float) -> Interval:
        return Interval(*(2 * rate / (1 + rate) for rate in super().interval(z)))

    def describe(self, group: int) -> str:
        return ""


def one_decision(counts: Tally) -> str | None:
    for decided, who in ((APPROVED, "Nobody"), (DECLINED, "Everybody")):
        if not counts.count(decided).rows.any():
            return f"{who} is approved, so the decisions show nothing. Check the cut-off."
    return None


def errors_unknown(counts: Tally) -> str | None:
    """Lenders rarely learn how a declined applicant would have done, and may fill it in."""
    if obstacle := one_decision(counts):
        return obstacle
    (declined_good, declined_bad), approved = (
        [counts.count(decided, turned).rows.sum() for turned in (GOOD, BAD)] for decided in Decided
    )
    if declined_good + declined_bad == 0:
        return (
            "Outcomes are observed only for the approved, so errors among the declined are "
            "unknown. Use a metric of approval rates, or a sample that was approved at random."
        )
    is_uniform = min(declined_good, declined_bad) == 0
    if is_uniform and declined_good + declined_bad >= _TOO_MANY_TO_BE_ALIKE and all(approved):
        return (
            "Every declined row has the same outcome, as when unobserved outcomes are filled in. "
            "Leave them blank, and write `outcome: {missing: unobserved}`."
        )
    return None


def _approval(counts: Tally) -> Proportions:
    return Proportions(counts.count(APPROVED), counts.count(DECLINED), "are approved")


def _approval_gap_among(turned: Turned, counts: Tally) -> _SharedGap:
    outcome = "favourable" if turned is GOOD else "unfavourable"
    approval = Proportions(
        counts.count(APPROVED, turned),
        counts.count(DECLINED, turned),
        f"of those with {'a' if turned is GOOD else 'an'} {outcome} outcome are approved",
        Unknown(*(counts.count(decided, UNKNOWN) for decided in (None, APPROVED, DECLINED))),
    )
    return _SharedGap(approval, DIFFERENCE, f"{outcome}_outcomes")
