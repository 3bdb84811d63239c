"""Error rates of the intersection metrics, on books drawn from populations whose truth is known.

Usage: python -m tests.simulation.intersections [RUNS]
"""

import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tests.books import gate
from tests.dependent_books import PRICED

FULL_RUNS = 400
BOUNDS = {"wrong pass": 0.05, "wrong fail": 0.05, "missed": 0.07}
_POPULATION = 1_000_000


@dataclass(frozen=True)
class Design:
    """Young women pay the surcharge."""

    rows: int
    surcharge: float
    by: tuple[str, ...] = ("sex", "age")
    women: float = 0.5
    young_below: int = 35
    spread: float = 0.3
    two_prices: bool = False
    weighted: bool = False

    def draw(self, random):
        women, age = random.random(self.rows) < self.women, random.integers(18, 80, self.rows)
        loading = 1 + self.surcharge * (women & (age < self.young_below))
        price = loading * random.lognormal(0, self.spread, self.rows)
        return pd.DataFrame(
            {
                "sex": women.astype(int),
                "age": age,
                "region": random.integers(12, size=self.rows),
                "price": 1.0 + (price > 1.1) if self.two_prices else price,
                "weight": random.lognormal(0, 0.7, self.rows) * (1 + (price > 1.2)),
            }
        )

    def run(self, book, checks):
        protected = {name: {} for name in self.by}
        if "age" in protected:
            protected["age"] = {"bands": [self.young_below, 60]}
        weight = "weight" if self.weighted else None
        result = gate(book, checks=checks, protected=protected, weight=weight, **PRICED)
        return {check.id: check.findings[0] for check in result.checks}


DEPENDENCE = {
    "small": Design(100, 0.6),
    "weak": Design(1000, 0.1),
    "strong": Design(1000, 1.5),
    "two prices, two groups": Design(400, 0.2, by=("sex",), two_prices=True),
    "unbalanced": Design(1000, 1, by=("sex",), women=0.04),
    "heavy tail": Design(1000, 1, spread=1.2),
    "many groups": Design(2000, 0.4, by=("sex", "age", "region")),
    "weighted": Design(1000, 0.4, weighted=True),
    "many groups, weighted": Design(2000, 0.4, by=("sex", "age", "region"), weighted=True),
}
SEARCH = {
    "search": Design(10_000, 0.15, by=("sex", "age", "region")),
    "search, 3% subgroup": Design(10_000, 0.15, young_below=22),
    "search, weighted": Design(5000, 0.15, weighted=True),
}


def simulate(name, runs):
    """Counts of each kind of error, by metric. Each tolerance is just short of the truth."""
    design, random = (DEPENDENCE | SEARCH)[name], np.random.default_rng(0)
    truths, parity = _truths(name, random), float(name in SEARCH)
    fixed = {"of": "mean_score_ratio"} if name in SEARCH else {}
    checks = {
        metric: {"metric": metric, "by": [list(design.by)], "max": truth * 0.999} | fixed
        for metric, truth in truths.items()
    }
    # With next to no tolerance, only the test against parity stands between chance and a fail.
    strict = {metric: check | {"max": parity + 1e-9} for metric, check in checks.items()}
    errors = {metric: Counter(dict.fromkeys(BOUNDS, 0)) for metric in truths}
    for _ in range(runs):
        outside = design.run(design.draw(random), checks)
        at_parity = design.run(replace(design, surcharge=0).draw(random), strict)
        for metric, truth in truths.items():
            errors[metric]["wrong pass"] += outside[metric].verdict == "pass"
            errors[metric]["wrong fail"] += at_parity[metric].verdict == "fail"
            errors[metric]["missed"] += not outside[metric].low <= truth <= outside[metric].high
    return errors


def _truths(name, random):
    design = (DEPENDENCE | SEARCH)[name]
    population = replace(design, rows=_POPULATION).draw(random)
    if name in SEARCH:
        weight = population.weight if design.weighted else np.ones(_POPULATION)
        harmed = (population.sex == 1) & (population.age < design.young_below)
        means = [np.average(population.price[at], weights=weight[at]) for at in (harmed, ~harmed)]
        return {"worst_subgroup": float(means[0] / means[1])}
    metrics = ["js_divergence"] + ([] if design.weighted else ["ccdcov", "distance_correlation"])
    checks = {each: {"metric": each, "by": [list(design.by)], "max": 1} for each in metrics}
    return {metric: found.value for metric, found in design.run(population, checks).items()}


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else FULL_RUNS
    for name in DEPENDENCE | SEARCH:
        for metric, counts in simulate(name, runs).items():
            rates = (f"{kind} {count / runs:5.1%}" for kind, count in counts.items())
            print(f"{name:24} {metric:22}", *rates, sep="  ", flush=True)
