"""Real books, and a model's scores as the gate gets them."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from fairgate.inputs import prepare_inputs
from fairgate.policy.loading import load_policy
from fairgate.registry import installed
from tests.books import ROOT, policy

LABELS = ["education", "pay_0"]
NUMBERS = ["credit limit", "bill_amt1", "pay_amt1"]
INPUTS = ["credit limit", "education", "bill_amt1", "pay_0", "pay_amt1"]
DEFAULTS = {"column": "default", "favourable": 0}


@cache
def _accounts():
    book = pd.read_parquet(ROOT / "examples/credit/taiwan_credit.parquet").head(2000)
    book = book.rename(columns={"limit_bal": "credit limit"})
    return book.assign(
        pay_0=book.pay_0.clip(upper=2),
        status=book.default.map({0: "good", 1: "bad"}),
        years=(1 + book.id % 4) / 4,
    )


def accounts():
    """Taiwan accounts, with a text category, a numeric one and a name that has a space."""
    return _accounts().copy()


def categorical():
    return accounts()[INPUTS].astype(dict.fromkeys(LABELS, "category"))


def disguised(folder):
    """The accounts as a text file, with the columns in another order and labels in another case."""
    book = accounts().assign(education=lambda b: b.education.str.upper())
    book[book.columns[::-1]].to_csv(folder / "book.csv", index=False)
    return folder / "book.csv"


def scored(
    model, data=None, *, trust=False, higher_is="worse", outcome=DEFAULTS, basis=None, **options
):
    """The scores, and the evidence's record of the model."""
    whole = policy(
        {"metric": "mean_score_difference", "within": 0.5},
        score={"higher_is": higher_is} | ({"basis": basis} if basis else {}),
        decision=None,
        outcome=outcome,
        exposure="years" if basis else None,
        model=options or None,
    )
    loaded, data = load_policy(whole, installed().metrics), accounts() if data is None else data
    inputs = prepare_inputs(loaded, data, model, installed(), trust_model=trust)
    scores = inputs.portfolio.books.reduce(lambda book: book.roles["score"], np.append)
    return scores, inputs.model


def assert_scores(model, expected, data=None, *, tolerance=1e-12, **options):
    scores, record = scored(model, data, **options)
    assert_allclose(scores, expected, rtol=tolerance, atol=tolerance / 10)
    return record
