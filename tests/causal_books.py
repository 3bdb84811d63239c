"""A lender's book whose causes are known, and ways to run a function on it as the model."""

import numpy as np
import pandas as pd

import fairgate
from fairgate.inputs import prepare_inputs
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from tests.books import policy

CAUSES = {"income": ["sex"], "savings": ["income", "tenure"], "job": ["sex"]}
JOBS = {"male": [0.5, 0.3, 0.2], "female": [0.2, 0.4, 0.4]}


def causal_book(seed=0, rows=4000):
    """Women earn 1 less, savings are half of income, and sex bears on the job. Tenure is apart."""
    random = np.random.default_rng(seed)
    female, tenure = random.random(rows) < 0.5, random.normal(size=rows)
    income = random.normal(size=rows) - female
    jobs = [random.choice(["trade", "office", "care"], rows, p=JOBS[sex]) for sex in JOBS]
    return pd.DataFrame(
        {
            "sex": np.where(female, "female", "male"),
            "income": income,
            "tenure": tenure,
            "savings": 0.5 * income + 0.3 * tenure + random.normal(size=rows),
            "job": np.where(female, jobs[1], jobs[0]),
            "weight": random.integers(1, 4, rows),
        }
    )


def sections(features, **more):
    scored = {"score": {"higher_is": "better"}, "decision": {"favourable_if": "score > 0"}}
    return scored | ({"model": {"features": features}} if features else {}) | more


def run(frame, check, function, features=None, **more):
    return fairgate.check(policy(check, **sections(features, **more)), frame, function)


def book_of(frame, function, features=None, **more):
    loaded = load_policy(policy(**sections(features, **more)), installed().metrics)
    return prepare_inputs(
        loaded, frame, function, installed(), trust_model=False, is_held=True
    ).portfolio.book
