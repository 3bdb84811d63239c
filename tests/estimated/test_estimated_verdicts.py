import runpy

import numpy as np
import pandas as pd
import pytest

import fairgate
from fairgate.report.html import render_html
from tests.books import ROOT, finding
from tests.estimated_books import (
    AT_MOST_5_PERCENT,
    CONFUSED,
    GUESS,
    PRICE,
    SHARES,
    area_book,
    estimated,
)

EXAMPLE = ROOT / "examples/postcodes"
LOAN = {
    "decision": {"favourable_if": "score < 1.4"},
    "outcome": {"column": "default", "favourable": 0},
}


@pytest.fixture(scope="module")
def sound():
    return area_book(rows=60_000, areas=3000, sharpness=1)


@pytest.mark.parametrize("attribute", [SHARES, GUESS, CONFUSED])
def test_a_sound_book_with_a_good_proxy_warns_and_never_passes(sound, attribute):
    result = estimated(sound, attribute)
    assert (result.verdict, result.passed) == ("warn", True)
    assert "within tolerance if" in result.checks[0].reason


def test_judging_the_estimate_alone_still_only_warns():
    book, check = area_book(rows=300), AT_MOST_5_PERCENT | {"max": 1.1, "one_way": "a test"}
    assert estimated(book, check=check).verdict == "inconclusive"
    result = estimated(book, check=check | {"when_uncertain": "use_estimate"})
    assert result.verdict == "warn"
    assert "within tolerance if" in result.checks[0].reason


@pytest.mark.parametrize("when_uncertain", ["block", "warn", "use_estimate"])
def test_a_gap_that_only_one_assumption_shows_blocks_without_failing(when_uncertain):
    book = area_book(rows=20_000, areas=500, direct=0.12)
    found = finding(estimated(book, statistics={"when_uncertain": when_uncertain}), "b")
    assert found.details["naive"] < 1.05 < found.value
    assert found.verdict == "inconclusive"


def test_a_gap_that_every_assumption_shows_fails():
    assert estimated(area_book(direct=0.6)).verdict == "fail"


def test_a_weak_proxy_does_not_make_a_minority_too_small_to_assess():
    book = area_book(rows=20_000, minority=0.03, sharpness=200, direct=0.12)
    assert finding(estimated(book), "b").verdict == "inconclusive"


def test_probabilities_that_never_vary_show_nothing():
    found = finding(estimated(area_book(direct=0.5).assign(p_a=0.8, p_b=0.2)), "b")
    assert (found.verdict, found.value) == ("inconclusive", None)
    assert "vary too little" in found.reason


def test_a_few_areas_show_nothing():
    found = finding(estimated(area_book(areas=8), check=AT_MOST_5_PERCENT | {"max": 9}), "b")
    assert found.verdict == "inconclusive"
    assert "8 areas" in found.reason


def test_a_small_group_with_no_declines_is_not_taken_as_exact():
    book = pd.DataFrame({"guess": ["a"] * 5000 + ["b"] * 40, "price": [2] * 50 + [1] * 4990})
    check = {"metric": "disparate_impact_ratio", "min": 0.97}
    result = estimated(book, GUESS | {"label_accuracy": 1}, check, decision=LOAN["decision"])
    assert finding(result, "b").verdict == "inconclusive"


def test_a_ratio_has_no_upper_end_if_its_divisor_may_be_zero():
    rows = {("a", 1): 197, ("a", 2): 3, ("b", 1): 4990, ("b", 2): 10}
    book = pd.DataFrame([k for k, n in rows.items() for _ in range(n)], columns=["guess", "price"])
    check = {"metric": "denial_odds_ratio", "max": 2}
    result = estimated(book, GUESS | {"label_accuracy": 1}, check, decision=LOAN["decision"])
    assert (finding(result, "b").verdict, finding(result, "b").high) == ("inconclusive", None)


def test_negative_means_have_no_ratio(sound):
    result = estimated(sound.assign(price=sound.price - 5))
    assert result.verdict == "inconclusive"
    assert "negative" in result.checks[0].reason


def test_one_row_of_no_weight_does_not_hide_a_group_that_is_seldom_the_likeliest():
    book = area_book(sharpness=40)
    book.loc[0, ["p_a", "p_b", "weight"]] = 0.1, 0.9, 0
    assert finding(estimated(book, weight="weight"), "b").rows > 1000


def test_calling_two_observed_attributes_one_characteristic_drops_no_pair(sound):
    protected = {"truth": {}, "sex": {"characteristic": "truth"}}
    result = estimated(sound, protected=protected, check=AT_MOST_5_PERCENT | {"pairs": True})
    assert any(each.group and len(each.group) == 2 for each in result.checks[0].findings)


def test_unobserved_outcomes_leave_no_range(sound):
    book = sound.assign(default=sound.default.where(sound.weight > 1))
    roles = LOAN | {"outcome": LOAN["outcome"] | {"missing": "unobserved"}}
    for metric in ("equal_opportunity_difference", "sufficiency_ratio"):
        result = estimated(book, check={"metric": metric, "within": 0.5}, **roles)
        assert result.verdict == "inconclusive"
        assert "unobserved" in result.checks[0].reason


def test_opposite_errors_at_the_two_ends_of_the_score_do_not_cancel(sound):
    factor = np.where(sound.truth == "a", 1, np.where(sound.price < 1.05, 1.6, 0.5))
    book = sound.assign(claims=np.random.default_rng(0).poisson(sound.price * factor))
    check = {"metric": "sufficiency_ratio", "within": 0.15}
    result = estimated(book, check=check, outcome={"column": "claims"})
    overall, *bands = result.checks[0].findings
    assert (overall.verdict, result.verdict) == ("warn", "fail")
    assert "upper half of the score" in {each.band for each in bands}


@pytest.mark.parametrize("spread", [0.02, 0.05, 0.1])
def test_a_surcharge_that_reveals_the_group_does_not_clear_sufficiency(sound, spread):
    random = np.random.default_rng(0)
    risk = random.lognormal(0, spread, len(sound))
    book = sound.assign(
        price=risk * np.where(sound.truth == "b", 1.3, 1), claims=random.poisson(risk)
    )
    check = {"metric": "sufficiency_ratio", "within": 0.15}
    assert estimated(book, check=check, outcome={"column": "claims"}).verdict.blocks


def test_groups_that_share_no_scores_cannot_be_compared(sound):
    price = np.where(sound.guess == "b", 3, 1) + sound.years
    book = sound.assign(price=price, claims=np.random.default_rng(0).poisson(price))
    check, perfect = {"metric": "sufficiency_ratio", "within": 0.5}, GUESS | {"label_accuracy": 1}
    result = estimated(book, perfect, check, outcome={"column": "claims"})
    assert result.verdict == "inconclusive"
    assert "like cannot be compared with like" in result.checks[0].reason


def test_a_rare_guess_is_never_named():
    book = area_book()
    book.loc[:3, "guess"] = "secret"
    result = estimated(book, GUESS)
    assert finding(result, "(rare)").value is None
    assert "secret" not in result.model_dump_json() + render_html(result)


def test_rows_with_no_probabilities_are_judged_or_left_out_on_the_record():
    book = area_book()
    book.loc[:299, ["p_a", "p_b", "area"]] = np.nan
    book.loc[:299, "price"] *= 1.3
    assert finding(estimated(book), "(not stated)").verdict == "fail"
    assert estimated(book, SHARES | {"missing": "exclude"}).data.excluded == {"group": 300}


def test_proxies_that_disagree_say_so(sound):
    book = sound.assign(guess=np.where(sound.price.rank(pct=True) > 0.8, "b", "a"))
    protected = {"group": SHARES, "name": GUESS | {"characteristic": "group"}}
    result = estimated(book, protected=protected, check=AT_MOST_5_PERCENT | {"pairs": True})
    first, second = (each for each in result.checks[0].findings if each.group == ["b"])
    assert [(row["by"], row["agrees"]) for row in first.details["other_proxies"]] == [
        (["name"], False)
    ]
    assert "disagrees with group" in second.reason
    assert "disagrees" in render_html(result)


@pytest.mark.parametrize("others", [{}, {"sex": {}}])
@pytest.mark.parametrize("baseline", ["credit", "pricing"])
def test_the_baselines_run_and_record_what_they_pass_over(baseline, others):
    roles = LOAN if baseline == "credit" else {"outcome": {"column": "claims"}}
    policy = {"fairgate": 1, "extends": f"fairgate:{baseline}", "score": PRICE, **roles}
    result = fairgate.check(policy | {"protected": {"group": SHARES} | others}, data=area_book())
    by = {(each.id, *found.by): found for each in result.checks for found in each.findings}
    paired = "four-fifths" if baseline == "credit" else "sufficiency-by-sex"
    assert ((paired, "group", "sex") in by) == bool(others)
    if baseline == "credit":
        assert by["ranking-by-group", "group"].verdict == "unassessed"
        assert "pass" not in {each.verdict for each in result.checks if each.id != "ranking"}
    assert "only estimated" in render_html(result)


def test_in_the_example_the_naive_figure_passes_and_the_true_disparity_does_not():
    result, truth = fairgate.check(EXAMPLE / "two-proxies.yaml"), 1.12
    by_postcode, by_name = (each for each in result.checks[0].findings if each.group == ["asian"])
    assert by_postcode.details["naive"] < 1.05
    for found in (by_postcode, by_name):
        assert found.verdict.blocks
        assert found.low < truth < found.high
        assert found.details["other_proxies"][0]["agrees"]
    assert result.data.reading["lookup of ethnicity"]["unmatched"] == 0


def test_the_examples_files_are_those_that_its_script_simulates():
    book, census = runpy.run_path(EXAMPLE / "simulate.py")["simulate"]()
    pd.testing.assert_frame_equal(book, pd.read_parquet(EXAMPLE / "book.parquet"))
    pd.testing.assert_frame_equal(census, pd.read_csv(EXAMPLE / "census.csv"))
