"""Separation: at the same outcome, the same mean score."""

from functools import partial
from typing import Any

import numpy as np

from fairgate.arrays import Floats
from fairgate.data.book import Book
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.estimates import Measurement
from fairgate.metrics.gaps import RATIO, Gap
from fairgate.metrics.means import Means
from fairgate.metrics.scores import negative_means
from fairgate.summaries.batch import Batch
from fairgate.summaries.distribution import Distribution
from fairgate.summaries.moments import moments
from fairgate.summaries.summaries import Summaries


def separation_ratio(summaries: Summaries, _: Any) -> Measurement:
    samples = {}
    for name, (above, up_to) in summaries.ungrouped.shared(_classes).items():
        sums = moments(summaries, partial(_score_among, above=above, up_to=up_to))
        if sums.rows.any():
            samples[name] = Means(sums, f"among rows with {name}, the mean score")
    obstacle = negative_means(*samples.values())
    if sum(each.rows.sum() for each in samples.values()) < summaries.groups.rows.sum():
        obstacle = (
            "Some outcomes are unobserved, and separation needs every row's. Limit the check "
            "with `where`."
        )
    gaps = [Gap(each, RATIO, name.replace(" ", "_")) for name, each in samples.items()]
    return Measurement(gaps, obstacle=obstacle)


def _classes(summaries: Summaries) -> dict[str, tuple[float, float]]:
    """The ranges of outcome that count as equal. Amounts are split at the book's median claim."""
    assert summaries.policy.outcome
    if summaries.policy.outcome.favourable:
        return {"favourable outcomes": (-1, 0), "unfavourable outcomes": (0, 1)}
    sizes = Distribution.of(summaries.portfolio.books.map(_claim_sizes))
    median, larger = 0.0, 0
    if count := sizes.size:
        middle = sizes.at(np.array([count - 1, count]) // 2)
        median, larger = float(middle.value.mean()), count - middle.below[0] - middle.rows[0]
    if larger < max(count / 4, FEWEST_PUBLISHED_ROWS):
        return {"no claims": (-1, 0), "claims": (0, np.inf)}
    return {"no claims": (-1, 0), "small claims": (0, median), "large claims": (median, np.inf)}


def _claim_sizes(book: Book) -> Floats:
    outcome: Floats = book.roles["outcome"]
    return outcome[outcome > 0]


def _score_among(batch: Batch, above: float, up_to: float) -> tuple[Floats, Floats]:
    is_in_class = (batch.outcome > above) & (batch.outcome <= up_to)
    return batch.score, batch.weight * batch.exposure * is_in_class
