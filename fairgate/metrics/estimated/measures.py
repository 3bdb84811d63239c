"""The metrics that give a range, each as its per-row terms."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fairgate.arrays import Array, Bools, Floats
from fairgate.extensions import MetricOptions
from fairgate.metrics.calibration import calibration_bands, require_forecast
from fairgate.metrics.catalogue.pricing import CalibrationOptions
from fairgate.metrics.estimated.errors import Gap
from fairgate.metrics.estimated.proxy import Proxy
from fairgate.metrics.estimated.ranges import (
    RangedGap,
    RangedLevels,
    RangedSufficiency,
    Subject,
)
from fairgate.metrics.estimates import Measurement
from fairgate.metrics.rates import BAD, GOOD, errors_unknown, one_decision
from fairgate.metrics.sufficiency import SUFFICIENCY_BANDS
from fairgate.summaries.apportioning import Terms
from fairgate.summaries.batch import Batch
from fairgate.summaries.strata import Strata, score_strata
from fairgate.summaries.summaries import Summaries
from fairgate.summaries.tally import Turned, tally

RowTerms = Callable[[Batch], tuple[Array, Array]]

_STRATA = 20


def disparate_impact_ratio(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _of_decisions(summaries, options, _ratio, {"": _approval})


def demographic_parity_difference(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _of_decisions(summaries, options, np.subtract, {"": _approval})


def denial_odds_ratio(summaries: Summaries, options: MetricOptions) -> Measurement:
    def denial_odds(group: Floats, reference: Floats) -> Floats:
        return _ratio(_ratio(1 - group, group), _ratio(1 - reference, reference))

    return _of_decisions(summaries, options, denial_odds, {"": _approval})


def equal_opportunity_difference(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _of_errors(summaries, options, {"favourable_outcomes": _approval_among(GOOD)})


def equalized_odds_difference(summaries: Summaries, options: MetricOptions) -> Measurement:
    parts = {"favourable_outcomes": GOOD, "unfavourable_outcomes": BAD}
    return _of_errors(summaries, options, {k: _approval_among(each) for k, each in parts.items()})


def predictive_parity_difference(summaries: Summaries, options: MetricOptions) -> Measurement:
    def terms(batch: Batch) -> tuple[Array, Array]:
        return batch.favoured & (batch.outcome == GOOD), batch.favoured

    measurement = _of_decisions(summaries, options, np.subtract, {"": terms})
    unobserved = _unobserved(summaries, lambda batch: batch.favoured)
    return replace(measurement, obstacle=measurement.obstacle or unobserved)


def mean_score_difference(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _gaps(summaries, options, np.subtract, {"": _score})


def mean_score_ratio(summaries: Summaries, options: MetricOptions) -> Measurement:
    return _gaps(summaries, options, _ratio, {"": _score})


def calibration_ratio(summaries: Summaries, options: CalibrationOptions) -> Measurement:
    strata = summaries.observed.shared(score_strata)
    require_forecast(summaries, strata, "calibration_ratio")
    strata = strata.merged([options.bands or 1], keep_ends=False)
    terms, bands = _of_claims(strata, strata.forecast, [calibration_bands(options)])
    subject = _subject(summaries, options, Proxy(summaries, terms), counts_claims=True)
    slices = subject.proxy.slices(list(bands.values()), is_relative=not options.absolute)
    parts = dict(zip(bands, (RangedLevels(subject, each) for each in slices), strict=True))
    return Measurement([parts.pop("")], parts, _unobserved(summaries), subject.proxy.groups)


def sufficiency_ratio(summaries: Summaries, options: MetricOptions) -> Measurement:
    strata = summaries.observed.shared(score_strata).merged([_STRATA], keep_ends=True)
    terms, bands = _of_claims(strata, strata.trend, SUFFICIENCY_BANDS)
    proxy = Proxy(summaries, terms, at_equal_score=True)
    subject = _subject(summaries, options, proxy, counts_claims=True)
    gaps = (
        RangedSufficiency(subject, each, _ratio, "") for each in proxy.slices(list(bands.values()))
    )
    parts = dict(zip(bands, gaps, strict=True))
    return Measurement([parts.pop("")], parts, _unobserved(summaries), proxy.groups)


def _gaps(
    summaries: Summaries,
    options: MetricOptions,
    gap: Gap,
    parts: dict[str, RowTerms],
) -> Measurement:
    gaps = []
    for name, terms in parts.items():
        proxy = Proxy(summaries, Terms(terms))
        (whole,) = proxy.slices([np.array([True])])
        gaps.append(RangedGap(_subject(summaries, options, proxy), whole, gap, name))
    return Measurement(gaps, groups=proxy.groups)


def _of_decisions(
    summaries: Summaries,
    options: MetricOptions,
    gap: Gap,
    parts: dict[str, RowTerms],
) -> Measurement:
    obstacle = one_decision(summaries.observed.shared(tally))
    return replace(_gaps(summaries, options, gap, parts), obstacle=obstacle)


def _of_errors(
    summaries: Summaries, options: MetricOptions, parts: dict[str, RowTerms]
) -> Measurement:
    obstacle = errors_unknown(summaries.observed.shared(tally)) or _unobserved(summaries)
    return replace(_gaps(summaries, options, np.subtract, parts), obstacle=obstacle)


def _of_claims(
    strata: Strata, expected: Callable[[Floats], Floats], cuts: list[list[str]]
) -> tuple[Terms, dict[str, Bools]]:
    """The terms, and the strata of each band. The band with no name is the whole score."""

    def of_rows(batch: Batch) -> tuple[Array, Array]:
        return np.nan_to_num(batch.outcome), batch.exposure * expected(batch.score)

    bands = {"": np.ones(len(strata), dtype=bool)}
    for names in cuts:
        members = (strata.bands(len(names)) == band for band in range(len(names)))
        bands |= {n: m for n, m in zip(names, members, strict=True) if m.any() and not m.all()}
    return Terms(of_rows, strata.codes, len(strata)), bands


def _subject(
    summaries: Summaries, options: MetricOptions, proxy: Proxy, *, counts_claims: bool = False
) -> Subject:
    return Subject(proxy, summaries.check_of(options), summaries.policy, counts_claims)


def _unobserved(
    summaries: Summaries, among: Callable[[Batch], Bools | bool] = lambda _: True
) -> str | None:
    def count(batch: Batch) -> list[Array]:
        return [np.array(np.count_nonzero(np.isnan(batch.outcome) & among(batch)))]

    if not summaries.observed.total(count)[0]:
        return None
    return (
        "Some outcomes are unobserved and the attribute is only estimated, which leaves no range "
        "worth giving. Limit the check with `where`, or use a metric that needs no outcomes."
    )


def _ratio(group: Floats, reference: Floats) -> Floats:
    return np.asarray(group / np.where(reference > 0, reference, np.nan))


def _approval(batch: Batch) -> tuple[Array, Array]:
    return batch.favoured, np.ones(len(batch.favoured))


def _approval_among(turned: Turned) -> RowTerms:
    return lambda batch: (batch.favoured & (batch.outcome == turned), batch.outcome == turned)


def _score(batch: Batch) -> tuple[Array, Array]:
    return batch.score * batch.exposure, batch.exposure
