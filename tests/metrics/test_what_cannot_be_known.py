import numpy as np
import pytest

from fairgate import DataError
from tests.books import SCORED, finding, gate, scored_book

UNOBSERVED = SCORED | {"outcome": SCORED["outcome"] | {"missing": "unobserved"}}
ERROR_RATES = [
    {"metric": "equal_opportunity_difference", "within": 0.1},
    {"metric": "equalized_odds_difference", "within": 0.1},
    {"metric": "accuracy", "min": 0.7},
    {"metric": "f1", "min": 0.85},
    {"metric": "theil_index", "max": 0.3},
]


def with_declines_observed(share):
    book = scored_book(rows=8000)
    seen = (book.score < 0.3) | (np.random.default_rng(0).random(len(book)) < share)
    return book.assign(default=book.default.where(seen))


@pytest.mark.parametrize("when_uncertain", ["block", "use_estimate", "warn"])
@pytest.mark.parametrize("share", [0, 0.02])
@pytest.mark.parametrize("check", ERROR_RATES, ids=lambda check: check["metric"])
def test_error_rates_without_outcomes_for_declines_are_inconclusive(check, share, when_uncertain):
    check = check | {"when_uncertain": when_uncertain}
    result = gate(with_declines_observed(share), check, **UNOBSERVED)
    assert result.verdict == "inconclusive"
    assert "observed" in " ".join(each.reason for each in result.checks[0].findings)


def test_bounds_cover_the_gap_with_every_outcome_known():
    sections = UNOBSERVED | {"protected": {"sex": {"reference": "male"}}}
    truth = finding(gate(scored_book(rows=8000), ERROR_RATES[0], **sections), "female")
    bounded = finding(gate(with_declines_observed(0.02), ERROR_RATES[0], **sections), "female")
    assert bounded.low < truth.value < -0.05 < bounded.value


def test_a_few_unobserved_outcomes_still_allow_a_pass():
    check = {"metric": "equal_opportunity_difference", "within": 0.2}
    assert gate(with_declines_observed(0.99), check, **UNOBSERVED).verdict == "pass"


@pytest.mark.parametrize("filler", [0, 1])
def test_outcomes_filled_in_for_declines_are_inconclusive(filler):
    book = with_declines_observed(0).fillna(filler)
    sections = SCORED | {"score": None, "decision": {"column": "approved", "favourable": True}}
    result = gate(book.assign(approved=book.score < 0.3), ERROR_RATES[1], **sections)
    assert result.verdict == "inconclusive"
    assert "filled in" in result.checks[0].reason


def test_unobserved_rows_count_for_approval_rates():
    whole, partly = (
        gate(book, **UNOBSERVED) for book in (scored_book(rows=8000), with_declines_observed(0))
    )
    assert partly.checks == whole.checks


def test_a_control_that_restates_the_group_does_not_explain_the_gap_away():
    book = scored_book().assign(title=lambda b: b.sex.map({"female": "Ms", "male": "Mr"}))
    check = {"metric": "adjusted_difference", "within": 0.5, "controls": ["income", "title"]}
    result = gate(book, check, **SCORED)
    assert result.verdict == "inconclusive"
    assert "tell the groups apart" in result.checks[0].findings[0].reason


def test_a_constant_or_repeated_control_changes_nothing():
    book = scored_book().assign(one=0.1, twice=lambda b: 2e6 * b.income)
    values = [
        finding(
            gate(
                book,
                {"metric": "adjusted_difference", "within": 0.5, "controls": controls},
                **SCORED,
            ),
            "female",
        ).value
        for controls in (["income"], ["income", "one", "twice"])
    ]
    assert values[1] == pytest.approx(values[0])


def test_controls_that_are_blank_for_the_declined_do_not_pass():
    book = scored_book()
    book.loc[(book.sex == "female") & (book.score > 0.5), "income"] = np.nan
    check = {"metric": "adjusted_difference", "within": 0.3, "controls": ["income"]}
    assert gate(book, check, **SCORED).verdict == "inconclusive"


def test_a_ratio_of_negative_scores_is_inconclusive():
    book = scored_book().assign(score=lambda b: b.score - 5)
    check = {"metric": "mean_score_ratio", "within": 0.1}
    assert gate(book, check, **SCORED).verdict == "inconclusive"


def test_brier_refuses_scores_that_are_not_probabilities():
    with pytest.raises(DataError, match="needs probabilities"):
        gate(
            scored_book().assign(score=lambda b: 100 * b.score),
            {"metric": "brier", "max": 0.2},
            **SCORED,
        )


def test_auc_with_one_outcome_is_inconclusive():
    result = gate(scored_book().assign(default=0), {"metric": "auc", "min": 0.6}, **SCORED)
    assert (result.verdict, finding(result).value) == ("inconclusive", None)
