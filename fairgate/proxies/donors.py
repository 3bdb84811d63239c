"""The values that an attribute is flipped to, each as a row of the book that has it."""

import numpy as np

from fairgate.arrays import Ints
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.proxies.variables import as_numbers
from fairgate.summaries.summaries import Summaries

_MOST_QUANTITIES = 20


def donor_rows(summaries: Summaries, name: str, flipped: list[str]) -> Ints:
    """One for each label that is not blank or rare, or for values across a quantity's range.

    They come from the whole book, since a segment may hold only some of the values.
    """
    dataset, column = summaries.book.dataset, summaries.policy.column_of(name)
    attribute = summaries.book.attributes[name]
    # Of rows with one value, that with the fewest gaps in its recodings is taken.
    gaps = sum((np.isnan(as_numbers(dataset, each)) for each in flipped), np.zeros(dataset.size))
    if attribute.quantity is not None and not summaries.policy.protected[name].ordered:
        known = np.flatnonzero(~np.isnan(attribute.quantity))
        known = known[np.lexsort((gaps[known], attribute.quantity[known]))]
        places = np.unique(attribute.quantity[known], return_index=True)[1]
        if len(places) > _MOST_QUANTITIES:
            # The very ends are left out, as they are often mistakes.
            margin = FEWEST_PUBLISHED_ROWS - 1
            places = np.linspace(margin, len(known) - 1 - margin, _MOST_QUANTITIES).astype(int)
            if attribute.codes is not None:
                _, starts, sizes = np.unique(attribute.codes[known], True, return_counts=True)
                places = np.append(places, starts + sizes // 2)
        ranked = attribute.quantity[known]
        return known[np.searchsorted(ranked, np.unique(ranked[places]))]
    labels = dataset.labels(column)
    distinct = dataset.distinct(column)
    # A label's commonest spelling is the one that the model is surest to know.
    order = np.argsort(gaps, kind="stable")
    present, firsts = np.unique(distinct.positions[order], return_index=True)
    texts = np.array(distinct.texts())[present]
    rows = order[firsts][np.lexsort((texts, -distinct.counts[present]))]
    codes, firsts = np.unique(labels.codes[rows], return_index=True)
    is_common = labels.counts[codes] >= FEWEST_PUBLISHED_ROWS
    return np.asarray(rows[firsts[is_common & (codes != labels.find(""))]])
