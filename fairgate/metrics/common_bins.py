"""Bins of the score or of a column that mean the same in a book and in its baseline."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.attributes import MAX_GROUPS
from fairgate.data.book import Book
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.labels import label_key
from fairgate.metrics.catalogue.population import StabilityOptions
from fairgate.summaries.batch import Batch
from fairgate.summaries.distribution import Distribution
from fairgate.summaries.summaries import Summaries

Binning = Callable[[Batch], Ints]

_DATE = re.compile(r"\d{4}-\d\d-\d\d($|[ T]\d\d:)")


def common_bins(now: Summaries, then: Summaries, options: StabilityOptions) -> tuple[int, Binning]:
    """How many bins there are, and how rows fall into them."""
    column = options.column
    if column and not then.portfolio.outline.dataset.holds_numbers(column):
        keys = dict.fromkeys(key for each in (now, then) for key in _keys(each, column))
        code_of = {key: code for code, key in enumerate(keys)}
        return len(keys), partial(_by_label, column=column, code_of=code_of)
    edges = then.ungrouped.shared(_edges, column, options.bins)
    if column:
        # NaN sorts after infinity, so blanks get a bin of their own.
        edges = np.append(edges, np.inf)
    return len(edges) + 1, lambda batch: np.searchsorted(edges, _rounded(batch, column))


def _rounded(batch: Batch, column: str | None) -> Floats:
    """One side may be stored in single precision, and its 0.1 must meet the other's."""
    values = batch.numbers(column) if column else batch.score
    with np.errstate(over="ignore"):
        return values.astype(np.float32).astype(np.float64)


def _edges(summaries: Summaries, column: str | None, bins: int) -> Floats:
    """Each bin's highest value. A value that fills half a bin by itself has a bin to itself."""
    values = summaries.of_each_part(partial(_rounded, column=column))
    finite = Distribution.of(values.map(lambda part: part[np.isfinite(part)]))
    if not (size := finite.size):
        return np.zeros(0)
    # Every value that fills half a bin is at one of these ranks, and every other one ends a bin.
    ranked = finite.at((np.arange(1, 2 * bins + 1) * size - 1) // (2 * bins))
    cuts, common = ranked.value[1:-1:2], ranked.value[2 * bins * ranked.rows >= size]
    return np.unique(np.concatenate([cuts, common, np.nextafter(common, -np.inf)]))


def _keys(summaries: Summaries, column: str) -> list[str]:
    too_many = (
        f"{summaries.portfolio.name}: column {column!r} has over {MAX_GROUPS:,} labels, too many "
        "for population_stability. Merge them, or if it should hold numbers, remove its text."
    )

    def limited(labels: set[str]) -> set[str]:
        if len(labels) > MAX_GROUPS:
            raise DataError(too_many)
        return labels

    def of_book(book: Book) -> set[str]:
        if not book.dataset.has_few_values(column):
            raise DataError(too_many)
        return limited(set(book.read(Dataset.common_labels, column).names))

    labels = summaries.portfolio.books.reduce(of_book, lambda some, more: limited(some | more))
    return [_key(label) for label in sorted(labels, key=label_key)]


def _by_label(batch: Batch, column: str, code_of: dict[str, int]) -> Ints:
    labels = batch.labels(column)
    return np.array([code_of[_key(name)] for name in labels.names])[labels.codes]


@lru_cache(4 * MAX_GROUPS)
def _key(label: str) -> str:
    """Each format writes a time in its own way. One with no zone is taken to be in UTC."""
    if _DATE.match(label):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(label)
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()
    return label_key(label)
