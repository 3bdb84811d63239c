import pytest

from tests.books import FOUR_FIFTHS, SCORED, approvals, finding, gate, scored_book

UNSURE = {"male": (600, 1000), "female": (500, 1000)}
EVERY_RULE = ["block", "use_estimate", "warn"]


def test_half_the_approval_rate_fails_and_says_who_against_whom():
    result = gate(approvals())
    found = finding(result, "female")
    assert (result.verdict, found.reference, found.rows) == ("fail", ["male"], 500)
    assert found.low < found.value == pytest.approx(0.5)
    assert "30.0% are approved, against 60.0%" in found.reason
    assert found.details["group"] == {"count": 150, "of": 500, "rate": 0.3}


def test_equal_rates_pass():
    assert gate(approvals({"male": (600, 1000), "female": (600, 1000)})).verdict == "pass"


@pytest.mark.parametrize("women", [500, 900])
@pytest.mark.parametrize("check", [FOUR_FIFTHS, {"metric": "denial_odds_ratio", "max": 2}])
def test_no_woman_approved_fails(check, women):
    assert gate(approvals({"male": (300, 500), "female": (0, women)}), check).verdict == "fail"


def test_a_rate_of_zero_has_an_interval():
    found = finding(gate(approvals({"male": (300, 500), "female": (0, 500)})), "female")
    assert found.low == found.value == 0 < found.high < 0.02


def test_an_estimate_inside_with_an_interval_across_the_limit_is_inconclusive():
    result = gate(approvals(UNSURE))
    assert (result.verdict, result.verdict.exit_code) == ("inconclusive", 3)


def test_the_rows_said_to_be_needed_do_settle_it():
    times = finding(gate(approvals(UNSURE)), "female").rows_needed / 1000

    def verdict(scale):
        return gate(
            approvals({k: (round(a * scale), round(n * scale)) for k, (a, n) in UNSURE.items()})
        ).verdict

    assert (verdict(times * 0.7), verdict(times * 1.1)) == ("inconclusive", "pass")


@pytest.mark.parametrize(("rule", "verdict"), [("use_estimate", "pass"), ("warn", "warn")])
def test_when_uncertain_decides_what_wants_rows(rule, verdict):
    assert gate(approvals(UNSURE), statistics={"when_uncertain": rule}).verdict == verdict
    assert gate(approvals(UNSURE), FOUR_FIFTHS | {"when_uncertain": rule}).verdict == verdict


def test_exactly_four_fifths_meets_the_minimum():
    assert (400 / 600) / (500 / 600) < 0.8
    check = FOUR_FIFTHS | {"when_uncertain": "use_estimate"}
    assert gate(approvals({"male": (500, 600), "female": (400, 600)}), check).verdict == "pass"
    assert gate(approvals({"male": (500, 600), "female": (399, 600)}), check).verdict == "fail"


def test_a_value_just_outside_is_not_shown_as_the_limit():
    result = gate(approvals({"male": (5000, 6000), "female": (3999, 6000)}))
    assert "0.7998" in finding(result, "female").reason


def test_the_amber_band_warns_on_the_estimate():
    book = approvals({"male": (6000, 10000), "female": (5300, 10000)})
    assert gate(book, FOUR_FIFTHS | {"warn": {"min": 0.9}}).verdict == "warn"
    assert gate(book, FOUR_FIFTHS | {"warn": {"min": 0.88}}).verdict == "pass"


@pytest.mark.parametrize("rule", EVERY_RULE)
def test_one_group_is_inconclusive(rule):
    result = gate(approvals({"male": (300, 500)}), FOUR_FIFTHS | {"when_uncertain": rule})
    assert result.verdict == "inconclusive"
    assert "only one group" in result.checks[0].reason


@pytest.mark.parametrize("rule", EVERY_RULE)
@pytest.mark.parametrize("cut_off", ["score < -1", "score < 2"])
def test_a_cut_off_that_gives_everyone_one_decision_is_inconclusive(cut_off, rule):
    sections = SCORED | {"decision": {"favourable_if": cut_off}}
    result = gate(scored_book(), FOUR_FIFTHS | {"when_uncertain": rule}, **sections)
    assert result.verdict == "inconclusive"
    assert "Check the cut-off" in result.checks[0].reason


def test_a_metric_with_no_parity_fails_only_when_its_whole_interval_is_outside():
    def judged(limit):
        return gate(scored_book(), {"metric": "auc", "min": limit}, **SCORED)

    found = finding(judged(0.5))
    limits = found.low - 0.001, found.value + 0.001, found.high + 0.001
    assert [judged(limit).verdict for limit in limits] == ["pass", "inconclusive", "fail"]


def test_both_halves_of_equalized_odds_must_hold_even_when_the_larger_is_favourable():
    good = approvals({"male": (2000, 4000), "female": (3600, 4000)}).assign(default=0)
    bad = approvals({"male": (2000, 4000), "female": (1200, 4000)}).assign(default=1)
    result = gate(
        good.merge(bad, how="outer"),
        {"metric": "equalized_odds_difference", "min": -0.1, "one_way": "only women are protected"},
        outcome=SCORED["outcome"],
        protected={"sex": {"reference": "male"}},
    )
    assert (result.verdict, finding(result, "female").value) == ("fail", pytest.approx(-0.2))


def test_a_report_only_check_does_not_gate():
    checks = {
        "shown": FOUR_FIFTHS | {"report_only": "for the record"},
        "gate": FOUR_FIFTHS | {"min": 0.3},
    }
    result = gate(approvals(), checks=checks)
    assert (result.checks[0].verdict, result.verdict) == ("fail", "pass")


def test_where_limits_a_check_to_its_segment():
    book = (
        approvals()
        .assign(product="card")
        .merge(
            approvals({"male": (600, 1000), "female": (600, 1000)}).assign(product="loan"),
            how="outer",
        )
    )
    verdicts = [
        gate(book, FOUR_FIFTHS | {"where": {"product": [p]}}).verdict for p in ("Card", "loan")
    ]
    assert verdicts == ["fail", "pass"]


@pytest.mark.parametrize("sex", ["male", None])
@pytest.mark.parametrize("check", [FOUR_FIFTHS, {"metric": "distance_correlation", "max": 0.1}])
def test_an_intersection_with_an_attribute_that_does_not_vary_is_inconclusive(check, sex):
    book, protected = scored_book(rows=9000).assign(sex=sex), {"sex": {}, "region": {}}
    assert gate(book, check | {"by": "region"}, protected=protected, **SCORED).passed
    result = gate(book, check | {"by": [["sex", "region"]]}, protected=protected, **SCORED)
    assert (result.verdict, "same sex" in result.checks[0].reason) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("women", "by", "verdict"),
    [(500, ["sex", "half"], "warn"), (300, ["sex", "half"], "fail"), (500, "sex", "inconclusive")],
)
def test_lenient_intersections_warn_only_where_an_intersection_is_undecided(women, by, verdict):
    book = approvals(UNSURE | {"female": (women, 1000)}).assign(half=lambda b: b.index % 2)
    check = FOUR_FIFTHS | {"by": [by], "lenient_intersections": "many cells"}
    assert gate(book, check, protected={"sex": {}, "half": {}}).verdict == verdict
