from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgate.summaries import summaries
from tests.books import SCORED, gate, scored_book
from tests.invariance import assert_same_findings

BY = ["region", ["sex", "region"]]
COMPARED = (
    "disparate_impact_ratio demographic_parity_difference denial_odds_ratio "
    "equal_opportunity_difference equalized_odds_difference predictive_parity_difference "
    "mean_score_difference mean_score_ratio standardized_mean_difference"
)
CHECKS = {
    **{name: {"metric": name, "within": 0.3, "by": BY} for name in COMPARED.split()},
    **{name: {"metric": name, "min": 0.6, "by": BY} for name in ("auc", "gini", "f1", "accuracy")},
    **{name: {"metric": name, "max": 0.3, "by": BY} for name in ("brier", "theil_index")},
    "adjusted": {"metric": "adjusted_difference", "within": 0.2, "controls": ["income"], "by": BY},
}
seeds = st.integers(0, 10_000)
few = settings(max_examples=6)


def run(book, weight="weight"):
    return gate(book, checks=CHECKS, protected={"sex": {}, "region": {}}, weight=weight, **SCORED)


@few
@given(seeds)
def test_row_order_changes_nothing(seed):
    book = scored_book(seed)
    assert_same_findings(run(book), run(book.sample(frac=1, random_state=seed)))


@few
@given(seeds, st.permutations(["NA", "z z", "01000"]))
def test_label_names_change_nothing(seed, names):
    book, new = scored_book(seed), dict(zip(["east", "north", "west"], names, strict=True))
    renamed = run(book.assign(region=book.region.map(new)))
    assert_same_findings(run(book), renamed, {after: before for before, after in new.items()})


@few
@given(seeds, st.integers(150, 2500))
def test_batch_size_changes_nothing(seed, rows):
    book = scored_book(seed)
    with patch.object(summaries, "BATCH_ROWS", rows):
        batched = run(book)
    assert_same_findings(run(book), batched)


@pytest.mark.parametrize("weight", [0.001, 1000])
def test_the_scale_of_weights_changes_nothing(weight):
    book = scored_book()
    assert_same_findings(run(book, weight=None), run(book.assign(weight=weight)))
