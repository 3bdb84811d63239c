"""Each case of a range, against another way of working it out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgate.summaries import memberships, summaries
from tests.books import finding
from tests.estimated_books import CONFUSED, GUESS, PRICE, SHARES, area_book, cases, estimated
from tests.invariance import assert_same_findings

DIFFERENCE = {"metric": "mean_score_difference", "within": 0.05}
ROLES = {
    "decision": {"favourable_if": "score < 1.2"},
    "outcome": {"column": "default", "favourable": 0},
    "weight": "weight",
}
RANGED = {
    "disparate_impact_ratio": {"min": 0.8},
    "demographic_parity_difference": {"within": 0.1},
    "denial_odds_ratio": {"max": 2},
    "equal_opportunity_difference": {"within": 0.1},
    "equalized_odds_difference": {"within": 0.1},
    "predictive_parity_difference": {"within": 0.1},
    "mean_score_difference": {"within": 0.1},
    "mean_score_ratio": {"within": 0.1},
    "calibration_ratio": {"within": 0.2},
    "sufficiency_ratio": {"within": 0.2},
}


def every_metric(book, protected, by):
    checks = {name: {"metric": name, "by": by} | limits for name, limits in RANGED.items()}
    score = PRICE | {"basis": "rate"}
    return estimated(
        book, checks=checks, protected=protected, score=score, exposure="years", **ROLES
    )


def test_the_cases_are_the_weighted_mean_and_the_regression():
    book = area_book(direct=0.12)
    weighted, regression = finding(estimated(book, check=DIFFERENCE), "b").details["sensitivity"]
    means = [np.average(book.price, weights=book[column]) for column in ("p_a", "p_b")]
    assert weighted["value"] == pytest.approx(means[1] - means[0])
    fit = smf.ols("price ~ p_b", book).fit(cov_type="cluster", cov_kwds={"groups": book.area})
    assert regression["value"] == pytest.approx(fit.params["p_b"])
    low, high = fit.conf_int().loc["p_b"]
    assert 1 < (regression["high"] - regression["low"]) / (high - low) < 1.2


def test_errors_are_clustered_by_equal_probabilities_if_no_area_is_named():
    book = area_book().assign(row=range(6000))
    named, unnamed, by_row = (
        finding(
            estimated(book, {"probabilities": SHARES["probabilities"], "reference": "a"} | area),
            "b",
        )
        for area in ({"area": "area"}, {}, {"area": "row"})
    )
    assert unnamed.interval == pytest.approx(named.interval)
    assert unnamed.details["errors"] == "clustered in 150 areas, by equal probabilities"
    assert np.ptp(named.interval) > 1.5 * np.ptp(by_row.interval)


def test_shares_that_sum_to_less_than_one_leave_a_remainder():
    book = area_book(direct=0.12)
    partial = SHARES | {"probabilities": {"b": "p_b"}, "reference": "(other)"}
    found = finding(estimated(book, partial), "b")
    assert found.reference == ["(other)"]
    assert cases(found) == pytest.approx(cases(finding(estimated(book), "b")))


def test_the_table_over_label_accuracy_follows_the_formula():
    book = pd.DataFrame({"guess": ["a"] * 9000 + ["b"] * 1000, "price": [1] * 9000 + [1.08] * 1000})
    found = finding(estimated(book, GUESS), "b")
    assert found.details["naive"] == pytest.approx(1.08)
    assert cases(found)[:3] == pytest.approx([1.107, 1.123, 1.145], abs=5e-4)
    for accuracy, value in zip((0.75, 0.65, 0.55), cases(found)[3:], strict=True):
        missed = (1 - accuracy) / 9
        a, b = np.linalg.solve([[1 - missed, missed], [1 - accuracy, accuracy]], [1, 1.08])
        assert value == pytest.approx(b / a)
    assert found.verdict == "fail"


def test_confusion_recovers_the_groups_exactly_when_it_is_exact():
    rows = {("a", 1): 900, ("b", 1): 100, ("a", 1.3): 60, ("b", 1.3): 140}
    book = pd.DataFrame([k for k, n in rows.items() for _ in range(n)], columns=["guess", "price"])
    assert finding(estimated(book, CONFUSED), "b").value == pytest.approx(1.3)


@pytest.mark.parametrize("by", [["group"], [["sex", "group"]]])
@pytest.mark.parametrize(
    "perfect",
    [
        {"column": "truth", "label_accuracy": 1},
        {"column": "truth", "confusion": {"a": {"a": 1}, "b": {"b": 1}}},
        {"probabilities": {"a": "is_a", "b": "is_b"}},
    ],
)
def test_a_perfect_proxy_gives_what_the_observed_attribute_does(perfect, by):
    book = area_book(direct=0.1)
    book = book.assign(is_a=1.0 * (book.truth == "a"), is_b=1.0 * (book.truth == "b"))
    observed, guessed = (
        every_metric(book, {"group": each | {"reference": "a"}, "sex": {"reference": "male"}}, by)
        for each in ({"column": "truth"}, perfect)
    )
    for known, ranged in zip(observed.checks, guessed.checks, strict=True):
        values = {tuple(each.group): each for each in known.findings if not each.band}
        for found in (each for each in ranged.findings if not each.band):
            same = values[tuple(found.group)]
            # Sufficiency has another estimator here, which the next test checks exactly.
            slack = np.ptp(same.interval) / 10 if known.id == "sufficiency_ratio" else 1e-6
            assert found.value == pytest.approx(same.value, abs=slack), known.id
            assert 0.9 < np.ptp(found.interval) / np.ptp(same.interval) < 1.2, known.id


def test_sufficiency_is_the_poisson_model_with_the_score_as_a_factor():
    book = area_book(direct=0.3)
    book["price"] = 1 + pd.qcut(book.price, 5, labels=False)
    check, perfect = {"metric": "sufficiency_ratio", "within": 0.1}, {"label_accuracy": 1}
    result = estimated(
        book.assign(guess=book.truth), GUESS | perfect, check, outcome={"column": "claims"}
    )
    fit = smf.poisson("claims ~ C(price) + truth", book).fit(disp=False, cov_type="HC0")
    found = finding(result, "b")
    assert found.value == pytest.approx(np.exp(fit.params["truth[T.b]"]))
    assert found.high == pytest.approx(np.exp(fit.conf_int().loc["truth[T.b]", 1]), abs=0.005)


def test_sufficiency_agrees_with_a_poisson_model_on_the_shares():
    book = area_book(rows=60_000, areas=400, by_area=0.5)
    factor = np.where(book.truth == "b", 0.7, 1)
    book["claims"] = np.random.default_rng(0).poisson(book.price * factor)
    check = {"metric": "sufficiency_ratio", "within": 0.1}
    found = finding(estimated(book, check=check, outcome={"column": "claims"}), "b")
    terms = book[["p_a", "p_b"]].mul(book.price, axis=0)
    a, b = sm.OLS(book.claims, terms).fit().params
    assert cases(found)[2] == pytest.approx(b / a, abs=0.02)
    assert found.low < 0.7 < found.high


def test_random_mixes_of_many_errors_give_about_the_exact_interval(monkeypatch):
    book, check = area_book(), {"metric": "sufficiency_ratio", "within": 0.1}
    book["region"] = book.area % 10
    protected = {"group": CONFUSED, "region": {"reference": 0}}
    widths = []
    for most in (memberships._MOST_STEPS, 10_000):
        monkeypatch.setattr(memberships, "_MOST_STEPS", most)
        by = {"by": [["group", "region"]]}
        result = estimated(
            book, check=check | by, protected=protected, outcome={"column": "claims"}
        )
        widths.append(
            [
                each.details["sensitivity"][0]["low"] - each.value
                for each in result.checks[0].findings
                if each.group[0] == "a"
            ]
        )
    assert widths[0] != widths[1]
    assert widths[0] == pytest.approx(widths[1], rel=0.08)


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(300, 2000), st.sampled_from([SHARES, GUESS]))
def test_row_order_names_and_batch_size_change_nothing(seed, batch, attribute):
    book = area_book(seed, rows=2000, areas=700 if seed % 2 else 60, direct=0.1)
    first = every_metric(book, {"group": attribute, "sex": {}}, ["group"])
    changed = book.sample(frac=1, random_state=seed).replace({"guess": {"b": "A0"}})
    changed["area"] = "z" + (-changed.area).astype(str)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summaries, "BATCH_ROWS", batch)
        second = every_metric(changed, {"group": attribute, "sex": {}}, ["group"])
    assert_same_findings(first, second, {"A0": "b"})
