"""Draws books from populations whose true metrics are known, and counts the gate's errors.

`python -m tests.simulation.credit` prints the table in docs/error-rates.md.
"""

from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

import fairgate

POPULATION = 200_000
FULL_RUNS = 1000


@dataclass(frozen=True)
class Design:
    sizes: tuple[int, ...]
    """The first group is the one that may be harmed. The last is the reference, if named."""
    cut_off: float = 0.3
    named: bool = True
    weighted: bool = False


DESIGNS = {
    "small": Design((60, 200)),
    "unbalanced": Design((300, 5000)),
    "weighted": Design((600, 2000), weighted=True),
    "few declined": Design((150, 1500), cut_off=0.75),
    "many groups": Design((400,) * 12, named=False),
}


def _odds(rate):
    return rate / (1 - rate)


def _approval_gap(group, reference, default):
    return np.subtract(
        *(rows.approved[rows.default == default].mean() for rows in (group, reference))
    )


def _adjusted(group, reference):
    both = pd.concat([group, reference])
    design = np.column_stack([np.ones(len(both)), np.arange(len(both)) < len(group), both.income])
    return np.linalg.lstsq(design, both.approved)[0][1]


def _theil(rows):
    benefit = rows.approved + rows.default
    share = (benefit / benefit.mean())[benefit > 0]
    return (share * np.log(share)).sum() / len(rows)


# Each metric's parity, a usual tolerance, and its definition written out plainly.
COMPARISONS = {
    "disparate_impact_ratio": (1, {"min": 0.8}, lambda g, r: g.approved.mean() / r.approved.mean()),
    "demographic_parity_difference": (
        0,
        {"within": 0.1},
        lambda g, r: g.approved.mean() - r.approved.mean(),
    ),
    "denial_odds_ratio": (
        1,
        {"max": 1.5},
        lambda g, r: _odds(r.approved.mean()) / _odds(g.approved.mean()),
    ),
    "equal_opportunity_difference": (0, {"within": 0.1}, lambda g, r: _approval_gap(g, r, 0)),
    "equalized_odds_difference": (
        0,
        {"within": 0.1},
        lambda g, r: max((_approval_gap(g, r, d) for d in (0, 1)), key=abs),
    ),
    "predictive_parity_difference": (
        0,
        {"within": 0.05},
        lambda g, r: r.default[r.approved == 1].mean() - g.default[g.approved == 1].mean(),
    ),
    "adjusted_difference": (0, {"within": 0.1}, _adjusted),
    "mean_score_difference": (0, {"within": 0.05}, lambda g, r: g.score.mean() - r.score.mean()),
    "mean_score_ratio": (1, {"within": 0.15}, lambda g, r: g.score.mean() / r.score.mean()),
    "standardized_mean_difference": (0, {"within": 0.3}, None),
}
# Each metric's adverse side, and its definition.
LEVELS = {
    "auc": ("min", lambda rows: roc_auc_score(rows.default, rows.score)),
    "gini": ("min", lambda rows: 2 * roc_auc_score(rows.default, rows.score) - 1),
    "brier": ("max", lambda rows: ((rows.score - rows.default) ** 2).mean()),
    "f1": ("min", lambda rows: f1_score(1 - rows.default, rows.approved)),
    "accuracy": ("min", lambda rows: (rows.approved != rows.default).mean()),
    "theil_index": ("max", _theil),
}


@cache
def population(design, penalty):
    """People whose scores are `penalty` too high on the logit scale. The scores are skewed."""
    random = np.random.default_rng(1)
    income = random.normal(size=POPULATION)
    risk = -1.5 - 0.6 * income + random.normal(size=POPULATION)
    score = 1 / (1 + np.exp(-risk - penalty))
    approved = (score < design.cut_off).astype(int)
    default = (random.random(POPULATION) < 1 / (1 + np.exp(-risk))).astype(int)
    # Weights are uneven and tied to the decision, as when declines are sampled more thinly.
    weight = random.lognormal(0, 0.7, POPULATION) * (2 - approved) if design.weighted else 1.0
    columns = {"income": income, "score": score, "approved": approved, "default": default}
    return pd.DataFrame(columns).assign(weight=weight)


def _true_gap(metric, design, penalty):
    group, reference = population(design, penalty), population(design, 0)
    if definition := COMPARISONS[metric][2]:
        return float(definition(group, reference))
    pooled = np.average(
        [group.score.var(), reference.score.var()], weights=[design.sizes[0], design.sizes[-1]]
    )
    return float((group.score.mean() - reference.score.mean()) / np.sqrt(pooled))


def _checks(design, penalty):
    """The checks and their true values. With a penalty, each truth is just outside tolerance."""
    checks, truths = {}, {}
    for metric, (parity, usual, _) in COMPARISONS.items():
        truths[metric] = _true_gap(metric, design, penalty) if penalty else parity
        just_inside = {"within": abs(truths[metric] - parity) * 0.999}
        checks[metric] = {"metric": metric, **(just_inside if penalty else usual)}
    checks["adjusted_difference"]["controls"] = ["income"]
    if penalty:
        return checks, truths
    for metric, (side, definition) in LEVELS.items():
        truths[metric] = float(definition(population(design, 0)))
        limit = truths[metric] * (1.001 if side == "min" else 0.999)
        checks[metric] = {"metric": metric, side: limit, "by": ["group"]}
    return checks, truths


def _books(design, penalty, runs):
    random = np.random.default_rng(2)
    people = [population(design, penalty), *[population(design, 0)] * (len(design.sizes) - 1)]
    chances = [np.cumsum(1 / each.weight.to_numpy()) for each in people]
    for _ in range(runs):
        yield pd.concat(
            each.take(np.searchsorted(chance, random.random(size) * chance[-1])).assign(
                group=f"g{at:02}"
            )
            for at, (each, chance, size) in enumerate(
                zip(people, chances, design.sizes, strict=True)
            )
        )


def simulate(name, runs):
    """For each metric, counts of wrong passes, false fails, and intervals that miss the truth."""
    design, counts = DESIGNS[name], defaultdict(Counter)
    for penalty in (0, 0.6):
        checks, truths = _checks(design, penalty)
        policy = {
            "fairgate": 1,
            "score": {"column": "score", "higher_is": "worse"},
            "decision": {"favourable_if": f"score < {design.cut_off}"},
            "outcome": {"column": "default", "favourable": 0},
            "protected": {
                "group": {"reference": f"g{len(design.sizes) - 1:02}"} if design.named else {}
            },
            "checks": checks,
        } | ({"weight": "weight"} if design.weighted else {})
        for book in _books(design, penalty, runs):
            for check in fairgate.check(policy, data=book).checks:
                count_errors(counts[check.id], check, truths[check.id], penalty)
    return counts


def count_errors(counts, check, truth, penalty):
    first = next((each for each in check.findings if each.group in (None, ["g00"])), None)
    if penalty or check.parity is None:
        counts["wrong passes"] += first.verdict == "pass" if first else not check.verdict.blocks
    else:
        counts["false fails"] += check.verdict == "fail"
    if first and first.value is not None and first.rows >= 30:
        world = "harmed" if penalty else "parity"
        low, high = (
            -np.inf if first.low is None else first.low,
            np.inf if first.high is None else first.high,
        )
        counts[f"intervals, {world}"] += 1
        counts[f"misses, {world}"] += not low <= truth <= high


def rates(counts, runs):
    """Each error as (times seen, trials, the most that is allowed)."""
    errors = {
        kind: (counts[kind], runs, 0.05)
        for kind in ("wrong passes", "false fails")
        if kind in counts
    }
    for world in ("parity", "harmed"):
        if trials := counts[f"intervals, {world}"]:
            errors[f"misses, {world}"] = (counts[f"misses, {world}"], trials, 0.07)
    return errors


def table_cell(counts):
    shares = {
        kind: 100 * seen / trials for kind, (seen, trials, _) in rates(counts, FULL_RUNS).items()
    }
    missed = max((share for kind, share in shares.items() if "misses" in kind), default=None)
    figures = (
        shares["wrong passes"],
        shares.get("false fails"),
        missed if missed is None else 100 - missed,
    )
    return " / ".join("-" if figure is None else f"{figure:.1f}" for figure in figures)


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        results = list(workers.map(simulate, DESIGNS, [FULL_RUNS] * len(DESIGNS)))
    print("| Metric |", " | ".join(DESIGNS), "|\n" + "|---" * (len(DESIGNS) + 1) + "|")
    for metric in (*COMPARISONS, *LEVELS):
        print(f"| `{metric}` |", " | ".join(table_cell(counts[metric]) for counts in results), "|")
