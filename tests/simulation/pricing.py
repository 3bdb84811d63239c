"""Draws motor books whose true metrics are known, and counts the gate's errors.

`python -m tests.simulation.pricing [BELGIAN.parquet]` prints the table in docs/pricing.md. Given
the beMTPL97 file, it draws claim sizes from it, and otherwise from a lognormal as heavy.
"""

import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.metrics import mean_tweedie_deviance

import fairgate
from tests.simulation.credit import FULL_RUNS, count_errors, table_cell

OVERCHARGE = 1.25
POPULATION = 2_000_000


@dataclass(frozen=True)
class Design:
    sizes: tuple[int, ...]
    """The first group is riskier, insured for less of the year, and the one that may be harmed."""
    outcome: str = "count"
    named: bool = True
    weighted: bool = False


DESIGNS = {
    "small": Design((400, 2000)),
    "unbalanced": Design((2000, 20_000)),
    "weighted": Design((3000, 6000), weighted=True),
    "many groups": Design((1500,) * 12, named=False),
    "defaults": Design((600, 3000), "default"),
    "costs, small": Design((500, 10_000), "cost"),
    "costs, large": Design((10_000, 20_000), "cost"),
}


@cache
def claim_sizes(belgian):
    """With a mean of 1. The Belgian ones have a standard deviation of 2.7."""
    if belgian:
        claimed = pd.read_parquet(belgian).query("nclaims > 0")
        sizes = (claimed.amount / claimed.nclaims).to_numpy()
    else:
        sizes = np.random.default_rng(0).lognormal(0, 1.45, 20_000)
    return sizes / sizes.mean()


def draw(design, sizes, overcharge, random, belgian=None):
    """The first group's risk is its score's, divided by `overcharge`."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    is_first = group == 0
    pure = 0.13 * random.lognormal(0.3 * is_first, 0.5)
    years = np.minimum(random.uniform(0.05, np.where(is_first, 1.2, 2)), 1)
    if design.outcome == "default":
        pure, years = pure / (0.6 + pure), np.ones(len(group))
    risk = pure / np.where(is_first, overcharge, 1) * years
    outcome = (
        random.random(len(risk)) < risk if design.outcome == "default" else random.poisson(risk)
    )
    if design.outcome == "cost":
        claimants = np.repeat(np.arange(len(risk)), outcome)
        amounts = random.choice(claim_sizes(belgian), len(claimants))
        outcome = np.bincount(claimants, amounts, len(risk))
    return pd.DataFrame(
        {
            "group": pd.Categorical.from_codes(group, [f"g{at:02}" for at in range(len(sizes))]),
            "pure": pure,
            "loaded": 0.05 + 1.3 * pure,
            "years": years,
            "risk": risk,
            "outcome": outcome.astype(float),
            "weight": random.lognormal(0, 0.7, len(risk)) if design.weighted else 1.0,
        }
    )


def lorenz_gini(price, claims, years):
    order = np.argsort(price)
    x, y = (np.append(0, np.cumsum(np.asarray(each)[order])) for each in (years, claims))
    return 1 - 2 * np.trapezoid(y / y[-1], x / x[-1])


def _truths(design, overcharge, belgian):
    """From a very large book of the same mix. Metrics with no parity have one world only."""
    scale = POPULATION // sum(design.sizes)
    sizes = [size * scale for size in design.sizes]
    book = draw(design, sizes, overcharge, np.random.default_rng(1), belgian)
    first, expected = book[book.group == "g00"], book.pure @ book.years
    truths = {
        "sufficiency_ratio": 1 / overcharge,
        "calibration_ratio": expected / book.risk.sum() / overcharge,
    }
    if overcharge == 1 and design.outcome != "default":
        alone = draw(design, [POPULATION], 1, np.random.default_rng(1), belgian)
        truths["gini"] = lorenz_gini(first.pure, first.risk, first.years)
        truths["deviance"] = mean_tweedie_deviance(
            alone.outcome / alone.years,
            alone.pure,
            sample_weight=alone.years,
            power=1.5 if design.outcome == "cost" else 1,
        )
    return {name: float(truth) for name, truth in truths.items()}


def policy_of(design, score, checks):
    last = f"g{len(design.sizes) - 1:02}"
    policy = {
        "fairgate": 1,
        "score": {"column": score, "higher_is": "worse"},
        "outcome": {"column": "outcome"},
        "protected": {"group": {"reference": last} if design.named else {}},
        "checks": {
            name: {"metric": name, "by": ["group"], **each} for name, each in checks.items()
        },
    }
    if design.outcome == "default":
        policy["outcome"]["favourable"] = 0
    else:
        policy["exposure"], policy["score"]["basis"] = "years", "rate"
    return policy | ({"weight": "weight"} if design.weighted else {})


def _policies(design, overcharge, truths):
    """Each truth is just outside its tolerance, or at parity inside a usual one."""
    within = {
        name: {"within": 0.15 if overcharge == 1 else (1 - truths[name]) * 0.999}
        for name in ("sufficiency_ratio", "calibration_ratio")
    }
    of_pure = {"calibration_ratio": within["calibration_ratio"] | {"bands": 5}}
    if "gini" in truths:
        family = "tweedie" if design.outcome == "cost" else "poisson"
        of_pure["gini"] = {"min": truths["gini"] * 1.001}
        of_pure["deviance"] = {"max": truths["deviance"] * 0.999, "family": family}
    of_loaded = {"sufficiency_ratio": within["sufficiency_ratio"]}
    return policy_of(design, "loaded", of_loaded), policy_of(design, "pure", of_pure)


def simulate(name, runs, belgian=None):
    """For each metric, counts of wrong passes, false fails, and intervals that miss the truth."""
    design, counts = DESIGNS[name], defaultdict(Counter)
    for overcharge in (1, OVERCHARGE):
        truths, random = _truths(design, overcharge, belgian), np.random.default_rng(2)
        policies = _policies(design, overcharge, truths)
        for _ in range(runs):
            book = draw(design, design.sizes, overcharge, random, belgian)
            for policy in policies:
                for check in fairgate.check(policy, data=book).checks:
                    count_errors(counts[check.id], check, truths[check.id], overcharge != 1)
    return counts


if __name__ == "__main__":
    run = partial(simulate, runs=FULL_RUNS, belgian=sys.argv[1] if sys.argv[1:] else None)
    metrics = ("sufficiency_ratio", "calibration_ratio", "gini", "deviance")
    print("| Book |", " | ".join(f"`{each}`" for each in metrics), "|\n" + "|---" * 5 + "|")
    with ProcessPoolExecutor() as workers:
        for name, counts in zip(DESIGNS, workers.map(run, DESIGNS), strict=True):
            cells = (table_cell(counts[each]) if each in counts else "-" for each in metrics)
            print(f"| {name} |", " | ".join(cells), "|")
