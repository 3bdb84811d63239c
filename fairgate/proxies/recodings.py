"""Finds the columns that are a protected attribute under another name or coding."""

from collections.abc import Iterable
from math import inf

import numpy as np

from fairgate.arrays import Floats
from fairgate.data.dataset import Dataset
from fairgate.judge.readings import FEWEST_ASSESSED_ROWS
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.metrics.catalogue.proxies import InputOptions
from fairgate.models.features import spelling
from fairgate.proxies.variables import as_numbers
from fairgate.summaries.summaries import Summaries

_FIRST_LOOK = 2000
"""Most columns are ruled out by this many rows."""
_MOST_VALUES_TO_TABULATE = 150
"""With more, as for a date of birth, one person's rows would make any column seem to follow."""
_FEWEST_VALUES_A_BAND = 5


def inputs_of(summaries: Summaries, options: InputOptions) -> list[str]:
    """Listed inputs add to a model's own, and cannot hide one."""
    dataset = summaries.book.dataset
    names = dict.fromkeys([*dataset.features, *options.columns()])
    if not names:
        raise summaries.mistake(
            options,
            "this check is of a model's inputs, and there is no model. Name a `model`, or list "
            "the columns that go into the score: `inputs: [income, debt]`.",
        )
    return list(names)


def recodings(summaries: Summaries, attribute: str, columns: Iterable[str]) -> list[str]:
    """Those of `columns` that are the attribute's own, or that follow from it in every row."""
    dataset, own = summaries.book.dataset, _columns_of(summaries, attribute)
    names = set(map(spelling, own))
    protected = summaries.book.attributes[attribute]
    most = inf if protected.quantity is None else _MOST_VALUES_TO_TABULATE
    if protected.probabilities is not None:
        # Whatever is known by area follows from the area's shares, and is still no recoding.
        most = 0
    return [
        column
        for column in dict.fromkeys(columns)
        if spelling(column) in names
        or any(_follows(dataset, column, source, most_unordered=most) for source in own)
    ]


def too_few_rows(rows: float) -> str | None:
    """Why finding no recoding shows nothing, if it does not."""
    return "Too few rows to tell a recoding." if rows < FEWEST_ASSESSED_ROWS else None


def giveaways(summaries: Summaries, attribute: str, columns: Iterable[str]) -> list[str]:
    """Those from which the attribute follows in every row, as sex from a title."""
    dataset, own = summaries.book.dataset, _columns_of(summaries, attribute)
    if summaries.policy.protected[attribute].is_estimated:
        return []
    return [
        column
        for column in columns
        if _follows(dataset, own[0], column, most_unordered=_MOST_VALUES_TO_TABULATE)
    ]


def _columns_of(summaries: Summaries, attribute: str) -> list[str]:
    probabilities = summaries.policy.protected[attribute].probabilities or {}
    return list(probabilities.values()) or [summaries.policy.column_of(attribute)]


def _follows(dataset: Dataset, column: str, source: str, *, most_unordered: float) -> bool:
    """Whether `column` is a function of `source`, in the rows where that is not blank.

    If `source` has over `most_unordered` values, the function must keep or band their order.
    """
    first = dataset.take(np.arange(min(dataset.size, _FIRST_LOOK)), [column, source])
    given, values = as_numbers(first, source), as_numbers(first, column)
    rows = ~np.isnan(given) & ~np.isnan(values)
    if _tabulate(given[rows], values[rows], most_unordered) is None:
        return False
    given, values = as_numbers(dataset, source), as_numbers(dataset, column)
    # A blank in the column may be one of its values, or a gap in it.
    for rows in (~np.isnan(given), ~np.isnan(given) & ~np.isnan(values)):
        table = _tabulate(given[rows], values[rows], most_unordered)
        if table is not None:
            return _is_no_accident(table, values[rows], most_unordered)
    return False


def _tabulate(given: Floats, values: Floats, most_unordered: float) -> Floats | None:
    """The value for each that is given, in order, if there is only ever one."""
    distinct, codes = np.unique(given, return_inverse=True)
    table = np.empty(len(distinct))
    table[codes] = values
    if not np.array_equal(table[codes], values, equal_nan=True):
        return None
    if len(table) <= most_unordered:
        return table
    # Each value must form one run, as it does in bands and under any rescaling.
    changes = np.count_nonzero(np.diff(np.unique(table, return_inverse=True)[1]))
    return table if changes <= len(np.unique(table)) else None


def _is_no_accident(table: Floats, values: Floats, most_unordered: float) -> bool:
    """A column that hardly varies, or a source that never repeats, fits a table by luck."""
    shares = np.unique(values, return_counts=True)[1] / max(len(values), 1)
    variety = 1 - shares @ shares if len(values) else 0
    if len(table) <= most_unordered:
        return bool((len(values) - len(table)) * variety >= FEWEST_PUBLISHED_ROWS)
    steps = np.diff(table[np.isfinite(table)])
    is_monotone = steps.any() and ((steps >= 0).all() or (steps <= 0).all())
    is_bands = np.median(np.unique(table, return_counts=True)[1]) >= _FEWEST_VALUES_A_BAND
    return bool(len(values) * variety >= FEWEST_PUBLISHED_ROWS and (is_monotone or is_bands))
