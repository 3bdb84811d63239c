"""Simulates the example's motor book, in which one group is charged more than its areas show."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
POLICIES, POSTCODES = 40_000, 1000
GROUPS = ["white", "asian", "black"]
# Each group's true mean price over the white group's.
TRUTH = {"asian": 1.12, "black": 1.0}


def simulate() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The book, which holds no ethnicity, and the census shares of each postcode."""
    random = np.random.default_rng(0)
    shares = random.dirichlet([5, 0.8, 0.6], POSTCODES)
    postcodes = np.array([f"ZZ{number:04}" for number in range(POSTCODES)])
    home = random.integers(POSTCODES, size=POLICIES)
    group = (random.random((POLICIES, 1)) > shares.cumsum(axis=1)[home]).sum(axis=1)
    surcharge = np.array([TRUTH.get(name, 1) for name in GROUPS])[group]
    area = random.lognormal(0, 0.03, POSTCODES)[home]
    premium = 500 * surcharge * area * random.lognormal(0, 0.2, POLICIES)
    # Two in three of those whom a name suggests are in a minority truly are. The rest are white.
    guess = group.copy()
    for minority in (1, 2):
        mistaken = np.count_nonzero(group == minority) // 2
        guess[random.choice(np.flatnonzero(guess == 0), mistaken, replace=False)] = minority
    book = {"postcode": postcodes[home], "name_origin": np.array(GROUPS)[guess]}
    census = {"postcode": postcodes} | dict(zip(GROUPS, shares.round(4).T, strict=True))
    return pd.DataFrame(book | {"premium": premium.round()}), pd.DataFrame(census)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
    book, census = simulate()
    book.to_parquet(folder / "book.parquet", index=False, compression="zstd")
    census.to_csv(folder / "census.csv", index=False)
