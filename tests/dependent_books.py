"""Books whose price depends on their attributes, and distance covariance from its definition."""

import numpy as np
import pandas as pd

from tests.books import gate

PRICED = {"score": {"column": "price", "higher_is": "worse"}, "decision": None}
PROTECTED = {"sex": {}, "region": {}, "age": {}}
EVERYTHING = [["sex", "region", "age"]]


def priced_book(seed=0, rows=600, surcharge=0.4):
    """Women under 35 pay the surcharge. Prices are rounded, so that many tie."""
    random = np.random.default_rng(seed)
    sex, age = random.choice(["female", "male"], rows), random.integers(18, 80, rows)
    loading = 1 + surcharge * ((sex == "female") & (age < 35))
    region = random.choice(["east", "north", "west"], rows)
    price = (loading * random.lognormal(0, 0.25, rows)).round(1)
    return pd.DataFrame({"sex": sex, "age": age, "region": region, "price": price})


def measure(book, metric, by=EVERYTHING, protected=PROTECTED, check=None, **sections):
    """The one finding of a check with `max: 0.1`."""
    check = {"metric": metric, "by": by, "max": 0.1} | (check or {})
    (found,) = gate(book, check, protected=protected, **PRICED | sections).checks[0].findings
    return found


def points(book, columns):
    """Coordinates whose Euclidean distances are the documented ones."""
    return np.column_stack(
        [
            (book[name] - book[name].min()) / np.ptp(book[name])
            if pd.api.types.is_numeric_dtype(book[name])
            else pd.get_dummies(book[name]).to_numpy(float) / np.sqrt(2)
            for name in columns
        ]
    )


def by_definition(first, second):
    """From two matrices of distances, as Székely and Rizzo (2014) define it."""
    n = len(first)
    sums = first.sum(axis=0)
    centred = first - (sums[:, None] + sums) / (n - 2) + sums.sum() / ((n - 1) * (n - 2))
    return np.vdot(centred, second) / (n * (n - 3))
