"""Draws books whose separation is known, and counts the gate's errors.

`python -m tests.simulation.separation` prints the table in docs/pricing.md.
"""

from collections import Counter

import numpy as np

import fairgate
from tests.simulation.credit import FULL_RUNS, count_errors, table_cell
from tests.simulation.pricing import DESIGNS, OVERCHARGE, draw, policy_of

BOOKS = ("small", "defaults")


def priced_by_outcome(design, overcharge, random):
    """Given the outcome, the price has one distribution, but for the first group's overcharge."""
    book = draw(design, design.sizes, 1, random)
    loading = np.where(book.group == "g00", overcharge, 1) * np.where(book.outcome > 0, 1.3, 1)
    return book.assign(pure=0.1 * loading * random.lognormal(0, 0.5, len(book)))


def simulate(name, runs):
    design, counts, random = DESIGNS[name], Counter(), np.random.default_rng(2)
    for overcharge in (1, OVERCHARGE):
        # At parity no tolerance is given. Otherwise the truth is just outside it.
        most = 1 + max((overcharge - 1) * 0.999, 1e-6)
        policy = policy_of(design, "pure", {"separation_ratio": {"max": most}})
        for _ in range(runs):
            book = priced_by_outcome(design, overcharge, random)
            (check,) = fairgate.check(policy, data=book).checks
            count_errors(counts, check, overcharge, overcharge != 1)
    return counts


if __name__ == "__main__":
    print("| Book | `separation_ratio` |\n|---|---|")
    for name in BOOKS:
        print(f"| {name} | {table_cell(simulate(name, FULL_RUNS))} |")
