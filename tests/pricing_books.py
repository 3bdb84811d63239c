"""Motor books whose true risk is known, for tests of the pricing metrics."""

import numpy as np
import pandas as pd

from tests.books import gate

SUFFICIENCY = {"metric": "sufficiency_ratio", "within": 0.15}
PRICED = {
    "decision": None,
    "score": {"column": "price", "higher_is": "worse", "basis": "rate"},
    "outcome": {"column": "claims"},
    "exposure": "years",
    "protected": {"sex": {"reference": "male"}},
}


def motor_book(seed=0, rows=40_000):
    """Women are riskier, and the price is the risk with a fixed and a proportional loading."""
    random = np.random.default_rng(seed)
    sex = pd.Categorical.from_codes(random.integers(0, 2, rows), ["female", "male"])
    risk = 0.2 * random.lognormal(0.3 * (sex == "female"), 0.5)
    years = np.minimum(random.uniform(0.05, 1.5, rows), 1)
    claims = random.poisson(risk * years)
    return pd.DataFrame(
        {
            "sex": sex,
            "region": pd.Categorical.from_codes(random.integers(0, 3, rows), ["e", "n", "w"]),
            "risk": risk,
            "price": 0.05 + 1.3 * risk,
            "years": years,
            "claims": claims,
            "cost": claims * random.lognormal(6, 1, rows),
            "weight": random.integers(1, 4, rows),
        }
    )


def priced(book, check=SUFFICIENCY, **sections):
    return gate(book, check, **(PRICED | sections))


def overall(result, *group):
    """The first check's finding on a group over the whole range of the score."""
    findings = result.checks[0].findings
    (found,) = (f for f in findings if f.group == (list(group) or None) and not f.band)
    return found
