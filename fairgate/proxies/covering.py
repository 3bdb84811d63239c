"""A sample of the whole portfolio in which no value of an attribute is lost for being rare."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.book import Book
from fairgate.data.dataset import Dataset
from fairgate.data.portfolio import Portfolio
from fairgate.data.segments import Segment
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.schema import Policy
from fairgate.proxies.donors import MOST_VALUES
from fairgate.samples.drawing import (
    Sample,
    draw_samples,
    is_small,
    most_rows,
    remembered,
    sample_of,
    whole_if_small,
)
from fairgate.samples.lottery import Quota

_RANDOM_ROWS = 100_000
_ROWS_BY_VALUE = 20_000
"""For each attribute, shared evenly among its values."""
_MOST_LABELS = 2000


def covering(portfolio: Portfolio, policy: Policy, attribute: str) -> Sample:
    """Random rows, and some more for each label or value, or each stretch of a quantity's range.

    A label has 10 rows in it if it has 10 in the portfolio.
    """
    if book := whole_if_small(portfolio):
        return Sample(book, np.ones(book.dataset.size, bool))
    samples = _samples(portfolio, policy)
    return samples.get(attribute, samples[None])


def random_rows(portfolio: Portfolio, policy: Policy, segment: Segment, size: int) -> Sample:
    """As `sample_of`, but with no draw of its own where the covering's random rows will do."""
    if segment == Segment() and size <= _random_size(portfolio) and not is_small(portfolio):
        return _samples(portfolio, policy)[None]
    return sample_of(portfolio, policy, segment, size)


def _random_size(portfolio: Portfolio) -> int:
    return min(_RANDOM_ROWS, most_rows(portfolio) // 2)


def _samples(portfolio: Portfolio, policy: Policy) -> dict[str | None, Sample]:
    """For each attribute that has a column, and under None the random rows alone."""
    return remembered(portfolio, covering, None, partial(_draw, portfolio, policy))


def _draw(portfolio: Portfolio, policy: Policy) -> dict[str | None, Sample]:
    room, quotas = most_rows(portfolio), {}
    for name, spec in policy.protected.items():
        if spec.probabilities:
            continue
        if portfolio.outline.attributes[name].quantity is None or spec.ordered:
            strata, count = _by_label(portfolio, policy.column_of(name))
        else:
            strata, count = _by_value(portfolio, name, spec.bands or [])
        size = min(_ROWS_BY_VALUE, room // 10) // count
        quotas[name] = Quota(strata, max(size, FEWEST_PUBLISHED_ROWS))
    anyone = Quota(Segment().marks, _random_size(portfolio))
    random, *further = draw_samples(portfolio, policy, [anyone, *quotas.values()])
    samples = (replace(each, marks=each.marks | random.marks) for each in further)
    return dict(zip([None, *quotas], [random, *samples], strict=True))


def _by_label(portfolio: Portfolio, column: str) -> tuple[Callable[[Book], Ints], int]:
    """The rare labels make one stratum, as do those past a number that no check would flip to."""
    counts = portfolio.outline.dataset.labels(column).counts
    places = np.argsort(np.argsort(-counts, kind="stable"))
    common = min(int(np.count_nonzero(counts >= FEWEST_PUBLISHED_ROWS)), _MOST_LABELS)
    strata = np.minimum(places, common) + 1
    return lambda book: strata[book.read(Dataset.labels, column).codes], int(strata.max())


def _by_value(
    portfolio: Portfolio, name: str, bands: list[float]
) -> tuple[Callable[[Book], Ints], int]:
    def quantity(book: Book) -> Floats:
        values = book.attributes[name].quantity
        assert values is not None
        return values

    edges, ends = portfolio.books.reduce(
        lambda book: _extent(quantity(book), quantity(book)),
        lambda first, second: _extent(*map(np.append, first, second)),
    )
    if len(edges) > MOST_VALUES:
        least, most = ends[FEWEST_PUBLISHED_ROWS - 1], ends[-FEWEST_PUBLISHED_ROWS]
        evenly = np.linspace(least, most, MOST_VALUES // 2)
        edges = np.unique([*evenly, np.nextafter(least, np.inf), *bands])
    # Blanks sort last, into a stratum of their own.
    edges = np.append(edges, np.inf)
    return lambda book: np.searchsorted(edges, quantity(book), side="right") + 1, len(edges)


def _extent(values: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Enough different `values` to tell if they are too many, and the first and last of `ends`."""
    values, ends = np.unique(values[~np.isnan(values)]), np.sort(ends[~np.isnan(ends)])
    middle = slice(FEWEST_PUBLISHED_ROWS, -FEWEST_PUBLISHED_ROWS)
    return values[: MOST_VALUES + 1].copy(), np.delete(ends, middle)
