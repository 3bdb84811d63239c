"""Seeded books of any size. Each holds only what its cases read, so the script reads no more."""

import numpy as np
import pyarrow as pa

RACES = {
    "white": 0.6,
    "black": 0.13,
    "hispanic": 0.17,
    "asian": 0.06,
    "native": 0.01,
    "other": 0.03,
}
ETHNICITIES = ["white", "asian", "black", "mixed", "other"]
INPUTS = ["income", "debt", "tenure", "region"]
WIDE_INPUTS = [f"x{number}" for number in range(200)]
ROWS_A_POSTCODE = 20


def credit(rows: int, seed: int = 0) -> pa.Table:
    random = np.random.default_rng(seed)
    score = random.beta(2, 7, rows)
    return pa.table(
        {
            "score": score,
            "default": (random.random(rows) < score).astype(int),
            "sex": _sexes(random.random(rows) < 0.5),
            "race": pa.array(RACES).take(random.choice(len(RACES), rows, p=list(RACES.values()))),
        }
    )


def many_groups(rows: int) -> pa.Table:
    branches = pa.array([f"branch {number}" for number in range(500)])
    branch = branches.take(np.random.default_rng(1).integers(len(branches), size=rows))
    return credit(rows).drop_columns(["sex", "race"]).append_column("branch", branch)


def tied(rows: int) -> pa.Table:
    """Ten grades, as from a scorecard."""
    book = credit(rows)
    return book.set_column(0, "score", [np.floor(book["score"].to_numpy() * 10) / 10 + 0.05])


def weighted(rows: int) -> pa.Table:
    return credit(rows).append_column("weight", [np.random.default_rng(1).lognormal(0, 0.5, rows)])


def motor(rows: int) -> pa.Table:
    random = np.random.default_rng(0)
    male, age = random.random(rows) < 0.5, random.integers(18, 91, rows)
    risk = 0.1 * random.lognormal(0, 0.4, rows) * (1 + 0.3 * (male & (age < 25)))
    years = random.uniform(0.1, 1, rows).round(2)
    book = {"premium": 0.05 + 1.3 * risk, "claims": random.poisson(risk * years), "years": years}
    return pa.table(book | {"sex": _sexes(male), "age": age})


def applicants(rows: int, seed: int = 0) -> pa.Table:
    """A model's inputs, of which income differs by sex."""
    random = np.random.default_rng(seed)
    male, region = random.random(rows) < 0.5, random.integers(4, size=rows)
    income = random.lognormal(3.3 + 0.2 * male, 0.4).round(3)
    debt, tenure = random.gamma(2, 6, rows).round(3), random.integers(40, size=rows)
    margin = 0.05 * (debt - income) - 0.02 * tenure + 0.1 * region
    return pa.table(
        {
            "income": income,
            "debt": debt,
            "tenure": tenure,
            "region": pa.array(["east", "north", "south", "west"]).take(region),
            "sex": _sexes(male),
            "default": (margin > random.logistic(size=rows)).astype(int),
        }
    )


def wide(rows: int) -> pa.Table:
    random = np.random.default_rng(0)
    inputs = {name: random.integers(100, size=rows, dtype=np.int8) for name in WIDE_INPUTS}
    margin = sum(column / 50 - 1 for column in list(inputs.values())[::20]) - 1
    male = inputs["x0"] + random.normal(0, 100, rows) > 50
    default = (margin > random.logistic(size=rows)).astype(int)
    return pa.table(inputs | {"sex": _sexes(male), "default": default})


def census(rows: int) -> pa.Table:
    """Each ethnicity's share of the postcodes in `postcodes(rows)`."""
    shares = _shares(rows)
    return pa.table([np.arange(len(shares)), *shares.T], names=["postcode", *ETHNICITIES])


def postcodes(rows: int) -> pa.Table:
    random, limits = np.random.default_rng(1), _shares(rows).cumsum(axis=1)
    home, draw = random.integers(len(limits), size=rows), random.random(rows)
    group = sum(draw > limit[home] for limit in limits.T[:-1])
    premium = random.lognormal(-2, 0.4, rows)
    book = {"postcode": home, "ethnicity": pa.array(ETHNICITIES).take(group), "premium": premium}
    return pa.table(book | {"claims": random.poisson(premium)})


def _shares(rows: int) -> np.ndarray:
    return np.random.default_rng(0).dirichlet([4, 0.5, 0.4, 0.3, 0.3], rows // ROWS_A_POSTCODE)


def _sexes(male: np.ndarray) -> pa.Array:
    return pa.array(["female", "male"]).take(male.astype(np.int8))
