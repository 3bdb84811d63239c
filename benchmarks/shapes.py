"""Times whole processes on many checks, and on many groups.

Usage: python benchmarks/shapes.py [ROWS]
"""

import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml
from timing import FAIRGATE, compare, read_only

ROLES = {
    "fairgate": 1,
    "data": "book.parquet",
    "score": {"column": "score", "higher_is": "worse"},
    "decision": {"favourable_if": "score < 0.3"},
    "outcome": {"column": "default", "favourable": 0},
}
OF_RATES = {
    "disparate_impact_ratio": {"min": 0.8},
    "demographic_parity_difference": {"within": 0.1},
    "equal_opportunity_difference": {"within": 0.1},
    "equalized_odds_difference": {"within": 0.1},
    "predictive_parity_difference": {"within": 0.1},
}
OF_GROUPS = {
    "rates": {"metric": "disparate_impact_ratio", "min": 0.8},
    "means": {"metric": "mean_score_ratio", "within": 0.15},
    "calibration": {"metric": "calibration_ratio", "within": 0.3},
    "sufficiency": {"metric": "sufficiency_ratio", "within": 0.3},
}
REFERENCES = {"district": "d000", "sex": "male"}


def write_book(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    score = random.beta(2, 7, rows)
    races = ["white", "black", "hispanic", "asian", "native", "other"]
    book = {
        "score": score,
        "default": (random.random(rows) < score).astype(int),
        "sex": random.choice(["female", "male"], rows),
        "race": random.choice(races, rows, p=[0.6, 0.13, 0.17, 0.06, 0.01, 0.03]),
        "district": random.choice([f"d{number:03}" for number in range(500)], rows),
        "weight": random.integers(1, 5, rows),
    }
    pd.DataFrame(book).to_parquet(path)


def many_checks(count: int) -> dict[str, Any]:
    """No two have the same metric and tolerance."""
    checks = {
        f"check-{at}": {"metric": metric, "by": ["sex", "race", ["sex", "race"]]}
        | {key: round(limit + at / 5000, 4) for key, limit in limits.items()}
        for at, (metric, limits) in enumerate(islice(cycle(OF_RATES.items()), count))
    }
    return ROLES | {"protected": {"sex": {}, "race": {}}, "checks": checks}


def many_groups(by: list[str], is_plain: bool) -> dict[str, dict[str, Any]]:
    """Plain has neither a reference nor weights."""
    protected = {name: {} if is_plain else {"reference": REFERENCES[name]} for name in by}
    roles = ROLES | {"protected": protected} | ({} if is_plain else {"weight": "weight"})
    return {
        name: roles | {"checks": {name: check | {"by": [by]}}} for name, check in OF_GROUPS.items()
    }


def gates(policies: dict[str, dict[str, Any]], folder: Path) -> dict[str, list[str]]:
    for name, policy in policies.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(policy, sort_keys=False))
    return {name: [FAIRGATE, "check", f"{name}.yaml"] for name in policies}


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_book(folder / "book.parquet", rows)
        compare(gates({f"{each} checks": many_checks(each) for each in (3, 100)}, folder), folder)
        for groups, by in ((500, ["district"]), (1000, ["district", "sex"])):
            for is_plain in (True, False):
                print(f"{groups:,} groups" + ("" if is_plain else ", a reference and weights"))
                reading = {f"read {rows:,} rows": read_only("book.parquet", by)}
                compare(reading | gates(many_groups(by, is_plain), folder), folder, rounds=3)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3_100_000)
