"""The approval rate and the mean price, at which models are compared like for like."""

import numpy as np

from fairgate.arrays import Bools, Floats
from fairgate.data.book import Book
from fairgate.policy.loading import LoadedPolicy


def headcount(book: Book) -> Floats:
    """What each row counts for in an approval rate."""
    weight = book.roles.get("weight", np.ones(book.dataset.size))
    return weight if book.used is None else weight * book.used


def approval_rate(book: Book, favoured: Bools) -> float:
    return float(np.average(favoured, weights=headcount(book)))


def is_total(loaded: LoadedPolicy) -> bool:
    """Whether the score is for all of a row's exposure."""
    policy = loaded.policy
    return bool(policy.exposure and policy.score and policy.score.basis == "total")


def rates(loaded: LoadedPolicy, book: Book, score: Floats) -> Floats:
    """Per unit of exposure, and 1 in rows that have none."""
    if not is_total(loaded):
        return score
    exposure = book.roles["exposure"]
    return np.asarray(np.divide(score, exposure, out=np.ones(len(score)), where=exposure > 0))


def mean_price(loaded: LoadedPolicy, book: Book, score: Floats) -> float:
    weight = headcount(book) * book.roles.get("exposure", 1)
    return float(np.average(rates(loaded, book, score), weights=weight))


def cut_off(score: Floats, weight: Floats, rate: float) -> tuple[float, Bools]:
    """The roundest number that has the share nearest to `rate` below it, and the rows below it."""
    distinct, ranks = np.unique(score, return_inverse=True)
    below = np.cumsum(np.bincount(ranks, weight))[:-1] / weight.sum()
    # Scores that differ only in floating point's last digits might swap sides once saved.
    is_gap = np.diff(distinct) > 1e-9 * np.abs(distinct[1:])
    at = int(np.argmin(np.where(is_gap, np.abs(below - rate), np.inf)))
    low, high = distinct[at : at + 2]
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    threshold = next(each for each in rounded if abs(2 * each - low - high) <= (high - low) / 2)
    return threshold, score < threshold
