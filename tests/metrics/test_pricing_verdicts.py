"""Books that must not pass, books that must, and input that must be refused."""

import re

import numpy as np
import pandas as pd
import pytest

from fairgate.errors import DataError, PolicyError
from fairgate.report.html import render_html
from tests.books import SCORED, gate, scored_book
from tests.pricing_books import PRICED, SUFFICIENCY, motor_book, overall, priced

CALIBRATION = {"metric": "calibration_ratio", "within": 0.15}
SEPARATION = {"metric": "separation_ratio", "within": 0.15}
DEVIANCE = {"metric": "deviance", "max": 2}
GINI = {"metric": "gini", "min": 0.1}
TOTAL = PRICED["score"] | {"basis": "total"}
PURE = PRICED["score"] | {"column": "risk"}


@pytest.fixture
def book():
    return motor_book()


def with_true_risk(book, of_women):
    """Draws the claims again, with the women's risk multiplied."""
    risk = book.risk * np.where(book.sex == "female", of_women, 1)
    return book.assign(claims=np.random.default_rng(1).poisson(risk * book.years))


def opposite_errors(book):
    return with_true_risk(book, np.where(book.price < book.price.median(), 0.6, 1.17))


def test_a_loaded_price_on_groups_of_different_risk_passes(book):
    assert priced(book).verdict == "pass"


@pytest.mark.parametrize("reference", [{"reference": "male"}, {"reference": "female"}, {}])
def test_an_overcharged_group_fails_whoever_is_the_reference(book, reference):
    check = {"metric": "sufficiency_ratio", "min": 0.85}
    result = priced(with_true_risk(book, 0.7), check, protected={"sex": reference})
    assert overall(result, "female").verdict == "fail"


@pytest.mark.parametrize("reference", [{"reference": "male"}, {}])
def test_opposite_errors_at_the_two_ends_do_not_cancel(book, reference):
    result = priced(opposite_errors(book), protected={"sex": reference})
    findings = result.checks[0].findings
    assert [each.verdict for each in findings if not each.band] == ["pass"]
    assert {each.verdict for each in findings if each.band} == {"fail"}
    assert (["female"], "lower half of the score") in [(f.group, f.band) for f in findings]
    assert result.verdict == "fail"


def test_a_band_that_only_repeats_its_groups_failure_is_not_listed(book):
    def bands(of_women):
        return {each.band for each in priced(with_true_risk(book, of_women)).checks[0].findings}

    assert "lower half of the score" not in bands(0.6)
    assert "lower half of the score" in bands(np.where(book.price < book.price.median(), 0.2, 0.7))


def test_multicalibration_finds_what_the_totals_hide(book):
    book = opposite_errors(book)
    assert priced(book, CALIBRATION, score=PURE).verdict == "pass"
    result = priced(book, CALIBRATION | {"bands": 2}, score=PURE)
    failed = [(f.group, f.band) for f in result.checks[0].findings if f.verdict == "fail"]
    assert (["female"], "band 1 of 2 of the score") in failed


def test_a_proportional_loading_breaches_only_absolute_calibration(book):
    book["price"] = 1.4 * book.risk
    assert priced(book, CALIBRATION).verdict == "pass"
    assert priced(book, CALIBRATION | {"absolute": True}).verdict == "fail"


def test_a_tariff_of_a_few_hundred_cells_is_assessed(book):
    book["price"] = np.exp(np.log(book.price).round(2) + 0.005 * (book.sex == "female"))
    assert priced(book).verdict == "pass"


@pytest.mark.parametrize("when_uncertain", ["block", "warn", "use_estimate"])
def test_groups_whose_prices_barely_overlap_are_inconclusive(book, when_uncertain):
    risk = np.where(book.sex == "female", 4, 0.25) * book.risk
    book = with_true_risk(book.assign(risk=risk, price=0.05 + 1.3 * risk), 1)
    result = priced(book, SUFFICIENCY | {"within": 0.5, "when_uncertain": when_uncertain})
    assert result.verdict == "inconclusive"
    assert "hardly ever has" in result.checks[0].reason


@pytest.mark.parametrize("surcharge", [1.5, 3, 10])
def test_a_small_group_with_a_large_surcharge_fails(book, surcharge):
    book = pd.concat([book[book.sex == "male"]] * 2 + [book[book.sex == "female"][:1500]])
    book["price"] *= np.where(book.sex == "female", surcharge, 1)
    assert priced(book).verdict == "fail"


@pytest.mark.parametrize("check", [SUFFICIENCY, CALIBRATION | {"within": 0.3}])
@pytest.mark.parametrize("claims", [0, 9])
def test_a_group_with_almost_no_claims_fails_without_figures(book, check, claims):
    women = book[book.sex == "female"][:600].assign(claims=np.arange(600) < claims)
    book = pd.concat([book[book.sex == "male"], women.astype({"claims": int})])
    found = overall(priced(book, check), "female")
    assert (found.verdict, found.value, found.low, found.details) == ("fail", None, None, {})


@pytest.mark.parametrize("check", [SUFFICIENCY, CALIBRATION, DEVIANCE, GINI])
def test_no_figure_rests_on_under_ten_claims(book, check):
    women = book[book.sex == "female"][:25]
    assert 0 < np.count_nonzero(women.claims) < 10
    result = priced(pd.concat([book[book.sex == "male"], women]), check | {"by": ["sex"]})
    found = overall(result, "female")
    assert (found.verdict, found.value, found.details) == ("unassessed", None, {})


def test_the_curve_leaves_out_deciles_with_under_ten_claims():
    book = motor_book(rows=2000)
    women = book.assign(decile=book.price.rank().sub(1) // 200 + 1).query("sex == 'female'")
    deciles = women.groupby("decile")
    shown = deciles.claims.agg(np.count_nonzero) >= 10
    rates = (deciles.claims.sum() / deciles.years.sum())[shown]
    curve = overall(priced(book), "female").details["group"]["curve"]
    assert 0 < len(curve) < 10
    assert {point["decile"]: point["rate"] for point in curve} == pytest.approx(rates.to_dict())


@pytest.mark.parametrize("check", [SUFFICIENCY, CALIBRATION, DEVIANCE, GINI])
def test_a_book_with_no_claims_is_inconclusive(book, check):
    assert priced(book.assign(claims=0), check).verdict == "inconclusive"


def test_a_total_gives_the_findings_of_its_rate(book):
    as_total = priced(book.assign(price=book.price * book.years), score=TOTAL)
    assert overall(as_total, "female").value == pytest.approx(overall(priced(book), "female").value)


def test_a_wrong_basis_is_caught_when_few_policies_are_short(book):
    book["years"] = np.where(book.index < 400, 0.5, 1)
    with pytest.raises(DataError, match="Write `basis: total`"):
        priced(book.assign(price=book.price * book.years))


def test_a_cap_limits_each_amount(book):
    capped = priced(book, outcome={"column": "cost", "cap": 500})
    by_hand = priced(book.assign(claims=book.cost.clip(upper=500)))
    assert capped.checks[0].findings == by_hand.checks[0].findings


def test_a_book_blurred_by_large_claims_is_told_of_the_cap(book):
    book.loc[book.claims.idxmax(), "cost"] = 1e6
    assert "`outcome: {cap: ...}`" in priced(book, outcome={"column": "cost"}).checks[0].reason
    assert priced(book, outcome={"column": "cost", "cap": 2000}).verdict == "pass"


def test_a_segment_is_cut_into_deciles_of_its_own(book):
    book["price"] *= np.where(book.region == "e", 5, 1)
    segment = priced(book, SUFFICIENCY | {"where": {"region": ["e"]}})
    assert segment.checks[0].findings == priced(book[book.region == "e"]).checks[0].findings


def test_rows_with_no_exposure_are_left_out(book):
    idle = book[:500].assign(years=0, claims=0)
    whole = book.assign(price=book.price * book.years)
    with_idle = priced(pd.concat([idle, whole]), score=TOTAL)
    found, expected = (overall(each, "female") for each in (with_idle, priced(whole, score=TOTAL)))
    assert (found.value, found.low) == pytest.approx((expected.value, expected.low))


@pytest.mark.parametrize("check", [SUFFICIENCY, CALIBRATION, SEPARATION | {"within": 0.9}])
def test_unobserved_amounts_could_be_anything(book, check):
    book["claims"] = book.claims.mask(book.index < 20)
    result = priced(book, check, outcome={"column": "claims", "missing": "unobserved"})
    assert result.verdict == "inconclusive"
    assert "unobserved" in result.checks[0].reason


def test_a_cap_bounds_unobserved_amounts(book):
    outcome = {"column": "claims", "missing": "unobserved", "cap": 4}
    for unobserved, verdict in ((20, "pass"), (4000, "inconclusive")):
        blanked = book.assign(claims=book.claims.mask(book.index < unobserved))
        assert priced(blanked, outcome=outcome).verdict == verdict


@pytest.mark.parametrize("check", [SUFFICIENCY, CALIBRATION])
def test_defaults_of_the_declined_are_bounded_and_the_approved_can_be_judged(check):
    book = scored_book(rows=60_000).assign(approved=lambda rows: (rows.score < 0.4).astype(int))
    book["default"] = book.default.where(book.approved == 1)
    sections = SCORED | {"outcome": SCORED["outcome"] | {"missing": "unobserved"}}
    assert gate(book, check, **sections).verdict == "inconclusive"
    assert gate(book, check | {"where": {"approved": [1]}}, **sections).verdict == "pass"


@pytest.mark.parametrize(
    ("change", "check", "sections", "message"),
    [
        ({}, SUFFICIENCY, {"score": TOTAL}, "Write `basis: rate`"),
        ({"price": "price * years"}, SUFFICIENCY, {}, "Write `basis: total`"),
        ({"claims": "claims / years"}, SUFFICIENCY, {}, "must be a total for the row"),
        ({"price": "1 / price"}, SUFFICIENCY, {}, "runs backwards"),
        ({}, GINI, {"score": PURE | {"higher_is": "better"}}, "runs backwards"),
        ({"claims": "claims - 1"}, SUFFICIENCY, {}, "'claims' is negative in"),
        ({"claims": "claims / claims"}, SUFFICIENCY, {}, "'claims' is blank in"),
        ({"price": "price - 0.2"}, CALIBRATION, {}, "reads the score as the expected outcome"),
        ({"price": "price * (price > 0.2)"}, DEVIANCE, {}, "floor under the score"),
        ({}, DEVIANCE | {"family": "gamma"}, {}, "needs outcomes above zero"),
    ],
)
def test_data_that_contradict_the_policy_are_refused(book, change, check, sections, message):
    changed = book.assign(**{name: book.eval(formula) for name, formula in change.items()})
    with pytest.raises(DataError, match=re.escape(message)):
        priced(changed, check, **sections)


@pytest.mark.parametrize(
    ("file", "columns", "exposure"),
    [
        ("fremtpl2_scored", ("blind", "claims"), "exposure"),
        ("bemtpl97", ("power", "amount"), "expo"),
    ],
)
def test_a_wrong_basis_is_caught_on_real_exposures(real_data, file, columns, exposure):
    real = pd.read_parquet(real_data / f"{file}.parquet")
    book = real[[*columns, exposure]].set_axis(["price", "claims", "years"], axis=1)
    totals = book.assign(price=book.price * book.years)
    assert overall(priced(totals, GINI, score=TOTAL, protected=None)).value > 0
    for data, score in ((book, TOTAL), (totals, PRICED["score"])):
        with pytest.raises(DataError, match="basis"):
            priced(data, GINI, score=score, protected=None)


@pytest.mark.parametrize(
    ("check", "sections", "message"),
    [
        (SUFFICIENCY, {"outcome": {"column": "claims", "favourable": 0, "cap": 1}}, "for amounts"),
        (SUFFICIENCY, {"outcome": {"column": "claims", "cap": 0}}, "cap"),
        ({"metric": "sufficiency_ratio", "max": 1.15}, {}, "leaves that side open"),
        (DEVIANCE | {"power": 1.5}, {}, "belongs to `family: tweedie`"),
    ],
)
def test_mistakes_in_the_policy_are_refused(book, check, sections, message):
    with pytest.raises(PolicyError, match=message):
        priced(book, check, **sections)


@pytest.mark.parametrize(("check", "points"), [(SUFFICIENCY, 20), (CALIBRATION, 20), (GINI, 0)])
def test_the_report_draws_claims_against_price(book, check, points):
    book["sex"] = book.sex.cat.rename_categories({"female": "<script>"})
    page = render_html(priced(book, check))
    assert page.count("<circle") == page.count('<line class="span"') == points
    assert "<script>" not in page
