"""Draws books whose true disparity is known and whose groups are hidden, and counts the errors.

`python -m tests.simulation.estimated` prints the table in docs/estimated-attributes.md.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np

from tests.estimated_books import CONFUSED, GUESS, SHARES, area_book, estimated

FULL_RUNS = 400
HARM = 1.12
CLAIMS = {"outcome": {"column": "claims"}}


@dataclass(frozen=True)
class Design:
    direct: float = 1
    """The part of the gap that follows the group itself. The rest follows the area."""
    minority: float = 0.2
    proxy: str = "shares"
    metric: str = "mean_score_ratio"
    rows: int = 20_000
    areas: int = 500
    sharpness: float = 6
    rated: str = "area"


DESIGNS = {
    "only the group matters": Design(),
    "only the area matters": Design(direct=0),
    "half of each": Design(direct=0.5),
    "5% minority, group": Design(minority=0.05),
    "5% minority, area": Design(direct=0, minority=0.05),
    "5% minority, half of each": Design(direct=0.5, minority=0.05),
    "large book, sharp proxy": Design(rows=60_000, areas=3000, sharpness=2),
    "40 areas, 5% minority": Design(minority=0.05, rows=4000, areas=40),
    "label accuracy, 5% minority": Design(minority=0.05, proxy="accuracy"),
    "confusion, 5% minority": Design(minority=0.05, proxy="confusion"),
    "approval rates": Design(metric="disparate_impact_ratio"),
    "approval rates, confusion, 600 rows": Design(
        metric="disparate_impact_ratio", proxy="confusion", rows=600
    ),
    "calibration": Design(metric="calibration_ratio"),
    "sufficiency": Design(metric="sufficiency_ratio"),
    "sufficiency, price raised for the group": Design(metric="sufficiency_ratio", rated="group"),
    "sufficiency, confusion": Design(metric="sufficiency_ratio", proxy="confusion"),
}


def draw(design, ratio, seed):
    """A book in which group b fares worse by `ratio`, and the metric's true value."""
    size = {key: getattr(design, key) for key in ("rows", "areas", "minority", "sharpness")}
    random, share = np.random.default_rng([seed, 1]), design.minority
    if design.metric == "mean_score_ratio":
        # The mean area share of b's members is higher by `apart` than that of a's.
        apart, extra = 1 / (1 + design.sharpness), ratio - 1
        of_a = share * (1 - apart)
        by_area = (1 - design.direct) * extra / (apart - extra * of_a)
        direct = extra * (1 + by_area * of_a) - by_area * apart
        book = area_book(seed, direct=direct, by_area=by_area, **size)
        return _guessed(book, design, random), ratio
    # Prices rise with the area's share, or else with the group itself, and b is overcharged.
    rise = {"by_area": 0.5} if design.rated == "area" else {"direct": ratio - 1}
    book = area_book(seed, **rise, **size)
    factor = np.where(book.truth == "b", 1 / ratio, 1)
    book["claims"] = random.poisson(0.2 * book.price * factor)
    book["approved"] = (random.random(len(book)) < 0.9 * factor).astype(int)
    if design.metric != "calibration_ratio":
        return book, 1 / ratio
    return book, book.price.sum() / (book.price * factor).sum() / ratio


def _guessed(book, design, random):
    if design.proxy != "accuracy":
        return book
    # 65% of the label is right, and as many members are missed as are wrongly included.
    wrongly = 0.35 * design.minority / (1 - design.minority)
    is_b = random.random(len(book)) < np.where(book.truth == "b", 0.65, wrongly)
    return book.assign(guess=np.where(is_b, "b", "a"))


def run(design, book):
    attribute = {"shares": SHARES, "accuracy": GUESS, "confusion": CONFUSED}[design.proxy]
    limit = {"max": 1.05} if design.metric == "mean_score_ratio" else {"min": 0.95}
    sections = CLAIMS if design.metric in ("calibration_ratio", "sufficiency_ratio") else {}
    if design.metric == "disparate_impact_ratio":
        sections = {"score": None, "decision": {"column": "approved", "favourable": 1}}
    return estimated(book, attribute, {"metric": design.metric} | limit, **sections)


def simulate(name, runs):
    design, counts = DESIGNS[name], Counter()
    for seed in range(runs):
        book, truth = draw(design, HARM, seed)
        result = run(design, book)
        (low, high), *_ = (
            each.interval
            for each in result.checks[0].findings
            if each.group == ["b"] and not each.band
        )
        counts["misses"] += not low <= truth <= high
        counts["clears"] += not result.verdict.blocks
        sound = run(design, draw(design, 1, seed)[0]).verdict
        counts["fails at parity"] += sound == "fail"
        counts["blocks at parity"] += sound.blocks
    return counts


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else FULL_RUNS
    print("| Book | Range covers the truth | A true 1.12 clears | Parity fails | Parity clears |")
    print("|---" * 5 + "|")
    for name in sys.argv[2:] or DESIGNS:
        counts = simulate(name, runs)
        shares = (
            runs - counts["misses"],
            counts["clears"],
            counts["fails at parity"],
            runs - counts["blocks at parity"],
        )
        print(f"| {name} |", " | ".join(f"{each / runs:.1%}" for each in shares), "|", flush=True)
