"""Catches a rate that is given as a total, or a total as a rate."""

import numpy as np

from fairgate.arrays import Array, Floats
from fairgate.data.book import Book
from fairgate.errors import DataError
from fairgate.parts.parts import Parts
from fairgate.policy.loading import LoadedPolicy

_CLEARLY_Z = 3.3
_FEWEST_ROWS = 30
# Only exposures that are a fifth or more from the usual one can tell a total from a rate.
_LEAST_LOG_GAP = 0.2
_MISTAKES = {
    "rate": "grows in step with the exposure, as a total for the row does. Write `basis: total`.",
    "total": (
        "hardly grows with the exposure, so it looks like a rate. Write `basis: rate`, or remove "
        "`exposure` if the price really does not depend on it."
    ),
}


def refuse_wrong_basis(loaded: LoadedPolicy, books: Parts[Book]) -> None:
    policy = loaded.policy
    if not policy.exposure:
        return
    if policy.score and (basis := policy.score.basis):
        # A total has a slope near 1, and a rate a slope near 0.
        least, most = _slope(books, "score")
        if least > 0.5 if basis == "rate" else most < 0.5:
            raise DataError(
                f"{loaded.document.place('score', 'basis')}: the score has `basis: {basis}`, "
                f"yet it {_MISTAKES[basis]}"
            )
    # One claim in half a year is twice the rate of one in a whole year: a slope of -1.
    is_amount = policy.outcome and not policy.outcome.favourable
    if is_amount and _slope(books, "outcome")[1] < -0.5:
        raise DataError(
            f"{loaded.document.place('outcome', 'column')}: the outcome must be a total for the "
            "row, yet claims shrink as the exposure grows, as a rate does. Multiply it by the "
            "exposure."
        )


def _slope(books: Parts[Book], role: str) -> tuple[float, float]:
    """The least and the most that a role's slope on the exposure could be, on log scales."""

    def logarithms(book: Book) -> tuple[Floats, Floats]:
        values, exposure = book.roles[role], book.roles["exposure"]
        is_positive = (values > 0) & (exposure > 0)
        rows = slice(None) if is_positive.all() else is_positive
        return np.log(exposure[rows]), np.log(values[rows])

    def sums(book: Book) -> list[Array]:
        x, y = logarithms(book)
        return [np.array([len(x), x.sum(), y.sum()])]

    ((size, *totals),) = books.total(sums)
    mean_x, mean_y = np.divide(totals, max(size, 1))

    def products(book: Book) -> list[Array]:
        x, y = logarithms(book)
        x, y = x - mean_x, y - mean_y
        # Not with `@`, whose own threads would fight those of the other parts.
        sums = (np.einsum("i,i", *pair) for pair in ((x, x), (x, y), (y, y)))
        return [np.array([np.count_nonzero(np.abs(x) > _LEAST_LOG_GAP), *sums])]

    ((telling, spread, crossed, squares),) = books.total(products)
    if telling < _FEWEST_ROWS:
        return -np.inf, np.inf
    slope = crossed / spread
    reach = _CLEARLY_Z * np.sqrt(max(squares / spread - slope**2, 0) / (size - 2))
    return slope - reach, slope + reach
