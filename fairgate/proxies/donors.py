"""The values that an attribute is flipped to, each as a row of the book that has it."""

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.book import Book
from fairgate.data.dataset import Dataset
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.schema import Policy
from fairgate.proxies.dependence import Coded
from fairgate.proxies.variables import as_numbers

MOST_VALUES = 200
_WORTH_OF_A_BLANK = 0.1


def donor_rows(book: Book, policy: Policy, name: str, flipped: list[str]) -> Ints:
    """One for each label that is not blank or rare, or for each of a quantity's values, in order.

    `book` must cover the whole portfolio, since a segment may hold only some of the values.
    """
    dataset, column = book.dataset, policy.column_of(name)
    attribute = book.attributes[name]
    order = _most_typical_first(dataset, column, flipped)
    if attribute.quantity is not None and not policy.protected[name].ordered:
        known = order[~np.isnan(attribute.quantity[order])]
        known = known[np.argsort(attribute.quantity[known], kind="stable")]
        ranked = attribute.quantity[known]
        values = np.unique(ranked)
        if len(values) > MOST_VALUES:
            values = _spread(ranked, None if attribute.codes is None else attribute.codes[known])
        return known[np.unique(np.searchsorted(ranked, values))]
    labels = dataset.labels(column)
    distinct = dataset.distinct(column)
    # A label's commonest spelling is the one that the model is surest to know.
    present, firsts = np.unique(distinct.positions[order], return_index=True)
    texts = np.array(distinct.texts())[present]
    rows = order[firsts][np.lexsort((texts, -distinct.counts[present]))]
    codes, firsts = np.unique(labels.codes[rows], return_index=True)
    is_common = labels.counts[codes] >= FEWEST_PUBLISHED_ROWS
    return np.asarray(rows[firsts[is_common & (codes != labels.find(""))]])


def _most_typical_first(dataset: Dataset, column: str, flipped: list[str]) -> Ints:
    """So that no donor is a row in which a recoding is wrong, or has a gap."""
    given, typicality = Coded.of(as_numbers(dataset, column)).ranks, np.zeros(dataset.size)
    recodings = [Coded.of(as_numbers(dataset, name)) for name in flipped if name != column]
    for each in recodings:
        cells = given * (each.ranks.max() + 1) + each.ranks
        _, positions, counts = np.unique(cells, return_inverse=True, return_counts=True)
        typicality += counts[positions] * np.where(each.known, 1, _WORTH_OF_A_BLANK)
    return np.lexsort([*(each.ranks for each in recodings), -typicality])


def _spread(ranked: Floats, bands: Ints | None) -> Floats:
    """Half evenly over the rows and half over the range, and the middle of each band."""
    # The very ends are left out, as they are often mistakes.
    margin, half = FEWEST_PUBLISHED_ROWS - 1, MOST_VALUES // 2
    places = np.linspace(margin, len(ranked) - 1 - margin, half).astype(int)
    evenly = np.linspace(ranked[places[0]], ranked[places[-1]], half)
    if bands is not None:
        _, starts, sizes = np.unique(bands, return_index=True, return_counts=True)
        places = np.append(places, starts + sizes // 2)
    return np.append(ranked[places], evenly)
