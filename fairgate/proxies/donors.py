"""The values that an attribute is flipped to, each as a row of the book that has it."""

import numpy as np

from fairgate.arrays import Ints
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.summaries.summaries import Summaries

_MOST_QUANTITIES = 20


def donor_rows(summaries: Summaries, name: str) -> Ints:
    """One for each label that is not blank or rare, or for values across a quantity's range.

    They come from the whole book, since a segment may hold only some of the values.
    """
    dataset, column = summaries.book.dataset, summaries.policy.column_of(name)
    attribute = summaries.book.attributes[name]
    if attribute.quantity is not None and not summaries.policy.protected[name].ordered:
        known = np.flatnonzero(~np.isnan(attribute.quantity))
        known = known[np.argsort(attribute.quantity[known])]
        places = np.unique(attribute.quantity[known], return_index=True)[1]
        if len(places) > _MOST_QUANTITIES:
            # The very ends are left out, as they are often mistakes.
            margin = FEWEST_PUBLISHED_ROWS - 1
            places = np.linspace(margin, len(known) - 1 - margin, _MOST_QUANTITIES).astype(int)
            if attribute.codes is not None:
                _, starts, sizes = np.unique(attribute.codes[known], True, return_counts=True)
                places = np.append(places, starts + sizes // 2)
        rows = known[places]
        return rows[np.unique(attribute.quantity[rows], return_index=True)[1]]
    labels = dataset.labels(column)
    distinct = dataset.distinct(column)
    # A label's commonest spelling is the one that the model is surest to know.
    spelt = np.zeros(len(distinct.values), np.intp)
    spelt[distinct.positions] = np.arange(dataset.size)
    ranked = np.lexsort((np.array(distinct.texts()), -distinct.counts))
    rows = spelt[ranked[distinct.counts[ranked] > 0]]
    codes, firsts = np.unique(labels.codes[rows], return_index=True)
    is_common = labels.counts[codes] >= FEWEST_PUBLISHED_ROWS
    return np.asarray(rows[firsts[is_common & (codes != labels.find(""))]])
