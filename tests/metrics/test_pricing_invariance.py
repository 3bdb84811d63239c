from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgate.summaries import summaries
from tests.invariance import assert_same_findings
from tests.pricing_books import motor_book, priced

LIMITS = {
    "sufficiency_ratio": {"within": 0.3},
    "calibration_ratio": {"within": 0.3, "bands": 5},
    "separation_ratio": {"within": 0.3},
    "deviance": {"max": 500, "family": "tweedie"},
    "gini": {"min": 0.1},
}
BY = ["region", ["sex", "region"]]
CHECKS = {name: {"metric": name, "by": BY, **limits} for name, limits in LIMITS.items()}
seeds = st.integers(0, 10_000)
few = settings(max_examples=5)


def tied_book(seed=0):
    return motor_book(seed, 6000).round({"price": 2})


def run(book, weight="weight", checks=CHECKS):
    protected, outcome = {"sex": {}, "region": {}}, {"column": "cost"}
    return priced(book, checks=checks, protected=protected, outcome=outcome, weight=weight)


@few
@given(seeds)
def test_row_order_changes_nothing(seed):
    book = tied_book(seed)
    assert_same_findings(run(book), run(book.sample(frac=1, random_state=seed)))


@few
@given(seeds, st.permutations(["NA", "z z", "01000"]))
def test_label_names_change_nothing(seed, names):
    book, new = tied_book(seed), dict(zip("enw", names, strict=True))
    renamed = run(book.assign(region=book.region.map(new)))
    assert_same_findings(run(book), renamed, {after: before for before, after in new.items()})


@few
@given(seeds, st.integers(400, 7000))
def test_batch_size_changes_nothing(seed, rows):
    book = tied_book(seed)
    with patch.object(summaries, "BATCH_ROWS", rows):
        batched = run(book)
    assert_same_findings(run(book), batched)


@pytest.mark.parametrize("weight", [0.001, 1000])
def test_the_scale_of_weights_changes_nothing(weight):
    book = tied_book()
    assert_same_findings(run(book, weight=None), run(book.assign(weight=weight)))


def test_the_units_of_price_claims_and_exposure_change_no_ratio():
    book, checks = tied_book(), {name: CHECKS[name] for name in CHECKS if name != "deviance"}
    converted = book.assign(price=book.price * 1024, cost=book.cost / 1e5, years=book.years * 365)
    assert_same_findings(run(book, checks=checks), run(converted, checks=checks))
