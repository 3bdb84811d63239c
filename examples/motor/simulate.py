"""Simulates the example's motor book, in which the tariff misses one interaction."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
POLICIES = 200_000
# True risk over the risk that the tariff assumes. These cancel within each sex and each age band.
TRUTH = {
    ("female", "young"): 0.72,
    ("male", "young"): 1.28,
    ("female", "older"): 1.04,
    ("male", "older"): 0.96,
}


def simulate() -> pd.DataFrame:
    random = np.random.default_rng(0)
    sex = random.choice(["female", "male"], POLICIES)
    is_young = random.random(POLICIES) < 0.12
    age = np.where(is_young, *(random.integers(*span, POLICIES) for span in ((18, 25), (25, 81))))
    # Men drive the more powerful cars, so they pay more although the tariff never sees sex.
    car = random.lognormal(np.where(sex == "male", 0.1, -0.1), 0.5)
    assumed = 0.11 * car * np.where(is_young, 1.25, 1)
    cells = zip(sex, np.where(is_young, "young", "older"), strict=True)
    risk = assumed * np.array([TRUTH[cell] for cell in cells])
    years = np.minimum(random.integers(1, 37, POLICIES), 12) / 12
    return pd.DataFrame(
        {
            "sex": sex,
            "age": age,
            "years": years,
            "premium": np.round(60 + 1.3 * 2000 * assumed),
            "claims": random.poisson(risk * years),
        }
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
    simulate().to_parquet(folder / "book.parquet", index=False, compression="zstd")
