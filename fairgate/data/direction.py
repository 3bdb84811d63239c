"""Catches a score whose declared direction the data plainly contradict."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.data.book import Book
from fairgate.errors import DataError
from fairgate.parts.parts import Parts
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy

# A score that ranks at random goes this far backwards once in 2,000 books.
_CLEARLY_BACKWARDS_Z = -3.3


def refuse_backward_score(loaded: LoadedPolicy, books: Parts[Book]) -> None:
    policy = loaded.policy
    if not policy.score:
        return
    sign = 1 if policy.score.higher_is == "worse" else -1
    for harm, suspect, z in _trends(policy, books):
        if sign * z < _CLEARLY_BACKWARDS_Z:
            raise DataError(
                f"{loaded.document.place('score', 'higher_is')}: the score runs backwards. It has "
                f"`higher_is: {policy.score.higher_is}`, yet the rows that it rates better have "
                f"clearly more {harm}. Check `higher_is` and `{suspect}`."
            )


def _trends(policy: Policy, books: Parts[Book]) -> Iterator[tuple[str, str, float]]:
    """Each harm, the key that defines it, and the z statistic of its rise with the score."""
    assert policy.score
    if policy.outcome and policy.outcome.favourable:
        yield "unfavourable outcomes", "outcome.favourable", _association(books, _observed)
    elif policy.outcome:
        is_total = policy.score.basis == "total"
        yield "claims", "outcome.column", _excess(books, partial(_amounts, is_total=is_total))
    if policy.decision and policy.decision.column:
        z = _association(books, lambda book: [book.roles["score"], ~book.roles["favoured"]])
        yield "unfavourable decisions", "decision.favourable", z


def _observed(book: Book, roles: tuple[str, ...] = ("score", "outcome")) -> list[Array]:
    counted = ~np.isnan(book.roles["outcome"])
    if "exposure" in book.roles:
        counted &= book.roles["exposure"] > 0
    rows = slice(None) if counted.all() else counted
    return [book.roles[role][rows] for role in roles if role in book.roles]


def _amounts(book: Book, is_total: bool) -> list[Floats]:
    score, amount, *given = _observed(book, ("score", "outcome", "exposure"))
    exposure = given[0] if given else np.ones(len(score))
    return [score / exposure if is_total else score, amount, exposure]


def _sums(books: Parts[Book], columns: Callable[[Book], list[Array]]) -> Floats:
    """The number of rows, and then each column's sum."""

    def sums(book: Book) -> list[Array]:
        own = columns(book)
        return [np.array([len(own[0]), *(each.sum() for each in own)])]

    return books.total(sums)[0]


def _excess(books: Parts[Book], columns: Callable[[Book], list[Floats]]) -> float:
    """The z statistic of the amounts at scores above the mean, against their exposure."""
    size, scores, amounts, exposures = _sums(books, columns)
    if not amounts:
        return 0.0

    def of_the_high(book: Book) -> list[Array]:
        score, amount, exposure = columns(book)
        is_high, residual = score > scores / size, amount - exposure * (amounts / exposures)
        squares = residual**2
        return [squares, is_high, exposure * is_high, residual * is_high, squares * is_high]

    _, total, high, exposure, excess, among_high = _sums(books, of_the_high)
    share = exposure / exposures
    # A few rows with no claims look too steady by their own variance, so the book's is a floor.
    own = (1 - share) ** 2 * among_high + share**2 * (total - among_high)
    variance = max(own, share * (1 - share) * total)
    return float(excess / np.sqrt(variance)) if variance and 0 < high < size else 0.0


def _association(books: Parts[Book], columns: Callable[[Book], list[Array]]) -> float:
    """The z statistic of harm against a score above the mean. Unlike AUC it needs no sort."""
    size, scores, harmed = _sums(books, columns)
    if not size:
        return 0.0

    def counts(book: Book) -> list[Array]:
        score, harm = columns(book)
        is_high = score > scores / size
        return [np.array([np.count_nonzero(is_high), np.count_nonzero(is_high & (harm > 0))])]

    (high, both), share = books.total(counts)[0] / size, harmed / size
    spread = high * (1 - high) * share * (1 - share)
    return float((both - high * share) * np.sqrt(size / spread)) if spread else 0.0
