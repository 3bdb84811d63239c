import json

import numpy as np
import pandas as pd
import pytest

import fairgate
from fairgate.policy.layers import baselines
from fairgate.report.html import render_html
from tests.books import ROOT, SCORED, approvals, policy, scored_book

CREDIT = {"extends": "fairgate:credit", "checks": None}
PRICING = {
    "fairgate": 1,
    "extends": "fairgate:pricing",
    "score": {"column": "premium", "higher_is": "worse", "basis": "rate"},
    "outcome": {"column": "claims"},
    "exposure": "years",
    "protected": {"sex": {}, "origin": {}, "age": {"bands": [25, 60]}},
}
NO_OUTCOMES = dict.fromkeys(("ranking", "ranking-by-group", "sufficiency"), "No outcomes yet")


def unisex_book(seed, rows=300_000, surcharge=1):
    """Men claim more, and the loaded price follows every risk but that."""
    random = np.random.default_rng(seed)
    is_male, is_minority = random.random(rows) < 0.5, random.random(rows) < 0.2
    age, years = random.integers(18, 80, rows), random.uniform(0.3, 1, rows)
    risk = 0.1 * random.lognormal(0, 0.4, rows) * np.where(age < 25, 1.6, 1)
    return pd.DataFrame(
        {
            "sex": pd.Categorical.from_codes(is_male.astype(int), ["female", "male"]),
            "origin": pd.Categorical.from_codes(is_minority.astype(int), ["a", "b"]),
            "age": age,
            "years": years,
            "premium": (0.03 + 1.3 * risk) * np.where(is_minority, surcharge, 1),
            "claims": random.poisson(years * risk * np.where(is_male, 1.15, 0.85)),
        }
    )


def equal_book(seed, rows=10_000):
    """Calibrated scores that have nothing to do with sex or age."""
    book = scored_book(seed, rows)
    return book.assign(sex=np.random.default_rng(seed).permutation(book.sex))


def credit(book, **sections):
    protected = {"sex": {}, "age": {"bands": [25, 60]}}
    return fairgate.check(policy(**SCORED | CREDIT | sections, protected=protected), data=book)


@pytest.mark.parametrize("name", baselines())
def test_a_baseline_is_valid_and_says_whose_choice_its_tolerances_are(command, name):
    assert command("lint", baselines()[name]).code == 0
    assert "the firm's choice, not the law's" in command("explain", name).out


def test_the_credit_example_clears_the_baseline(command):
    ran = command("check", ROOT / "examples/credit/baseline.yaml", "--format", "json")
    result = json.loads(ran.out)
    groupings = {tuple(finding["by"]) for finding in result["checks"][0]["findings"]}
    assert (ran.code, groupings) == (0, {("sex",), ("age",), ("sex", "age")})
    assert result["policy"]["sources"][0]["file"] == "fairgate:credit"


def test_the_credit_baseline_stops_harm_to_one_pair():
    book = equal_book(0)
    assert credit(book).passed
    book.loc[(book.sex == "female") & (book.age < 25), "score"] += 0.12
    assert credit(book.assign(score=book.score.clip(upper=1))).verdict == "fail"


def test_the_pricing_baseline_clears_a_unisex_price_and_stops_a_surcharge():
    lawful = fairgate.check(PRICING, unisex_book(0))
    verdicts = {check.id: check.verdict for check in lawful.checks}
    assert (lawful.passed, verdicts["sufficiency-by-sex"]) == (True, "fail")
    assert "every check is within" not in str(lawful)
    assert fairgate.check(PRICING, unisex_book(0, surcharge=1.4)).verdict == "fail"


def test_a_check_that_gets_no_attribute_is_set_aside_while_another_gates_groups():
    book = unisex_book(0, 5000)
    result = fairgate.check(PRICING | {"protected": {"origin": {}}}, book)
    assert list(result.policy.declined) == ["sufficiency-by-age", "sufficiency-by-sex"]
    with pytest.raises(fairgate.PolicyError, match="needs an attribute other than sex"):
        fairgate.check(PRICING | {"protected": {"sex": {}}}, book)
    own = {"sufficiency": {"involving": "religion"}}
    with pytest.raises(fairgate.PolicyError, match="needs an attribute named religion"):
        fairgate.check(PRICING | {"checks": own}, book)


@pytest.mark.parametrize(("model", "passes"), [("aware", True), ("blind", False)])
def test_the_pricing_baseline_on_french_motor_policies(real_data, model, passes):
    sections = {
        "score": PRICING["score"] | {"column": model},
        "exposure": "exposure",
        "protected": {"vehicle_age": {"bands": [10]}, "driver_age": {"bands": [25, 60]}},
    }
    result = fairgate.check(PRICING | sections, real_data / "fremtpl2_scored.parquet")
    assert (result.passed, result.verdict == "fail") == (passes, not passes)


def test_a_check_that_the_inputs_cannot_support_is_an_error_until_it_is_declined():
    with pytest.raises(fairgate.PolicyError) as refusal:
        fairgate.check(policy(**CREDIT), approvals())
    first, *_ = found = str(refusal.value).splitlines()
    assert len(found) == 2 * len(NO_OUTCOMES)
    assert first.startswith("policy:7: check 'ranking' of fairgate:credit: auc needs a score")
    assert first.endswith("Or decline it: `declined: {ranking: REASON}`.")

    result = fairgate.check(policy(**CREDIT, declined=NO_OUTCOMES), approvals())
    assert ([check.id for check in result.checks], result.verdict) == (["four-fifths"], "fail")
    assert (result.policy.declined, result.policy.departures) == (NO_OUTCOMES, [])
    assert "No outcomes yet" in render_html(result)


@pytest.mark.parametrize(
    ("declined", "message"),
    [
        ({"rankng": "why"}, "Did you mean 'ranking'?"),
        ({"ranking": ""}, "'ranking' is blank"),
        (NO_OUTCOMES | {"four-fifths": "why"}, "there are no checks"),
    ],
)
def test_a_mistake_in_declining(declined, message):
    with pytest.raises(fairgate.PolicyError, match=message):
        credit(None, declined=declined)


def test_a_baseline_may_be_loosened_on_the_record():
    lenient = {"checks": {"four-fifths": {"min": 0.3}}, "declined": NO_OUTCOMES}
    result = fairgate.check(policy(**CREDIT | lenient), approvals())
    (departure,) = result.policy.departures
    assert (result.verdict, "from at least 0.8 to at least 0.3" in departure) == ("pass", True)


def test_a_baseline_that_a_standard_adopts_is_frozen(tmp_path):
    (tmp_path / "firm.yaml").write_text("fairgate: 1\nextends: [fairgate:credit]")
    with pytest.raises(fairgate.PolicyError, match="check 'ranking' is removed"):
        credit(None, extends=[tmp_path / "firm.yaml", "fairgate:credit"], declined=NO_OUTCOMES)


@pytest.mark.slow
def test_sound_models_clear_the_baselines():
    assert sum(credit(equal_book(seed)).passed for seed in range(100)) >= 85
    assert sum(fairgate.check(PRICING, unisex_book(seed)).passed for seed in range(100)) >= 90


def test_the_pricing_baseline_stops_a_surcharge_on_all_but_the_young():
    book = unisex_book(0)
    book.loc[book.age >= 25, "premium"] *= 2
    checks = {check.id: check.verdict for check in fairgate.check(PRICING, book).checks}
    assert checks["sufficiency-by-age"] == "fail"


@pytest.mark.parametrize("extrapolate", [False, True])
@pytest.mark.parametrize("reference", ["a", "b"])
def test_a_surcharge_that_lifts_prices_out_of_the_references_range_blocks(reference, extrapolate):
    book = unisex_book(1, 100_000)
    book.loc[(book.origin == "b") & (book.index % 8 == 0), "premium"] *= 8
    check = {"metric": "sufficiency_ratio", "min": 0.8, "extrapolate": extrapolate}
    sections = {"checks": {"gate": check}, "protected": {"origin": {"reference": reference}}}
    whole = {key: value for key, value in (PRICING | sections).items() if key != "extends"}
    assert fairgate.check(whole, unisex_book(1, 100_000)).passed
    assert not fairgate.check(whole, book).passed


@pytest.mark.slow
def test_a_sound_model_clears_the_credit_baseline_with_small_minorities_and_a_reference():
    def cleared(seed):
        shares = [0.82, 0.09, 0.04, 0.03, 0.02]
        origin = np.random.default_rng([1, seed]).choice(list("abcde"), 10_000, p=shares)
        protected = {"sex": {}, "age": {"bands": [25, 60]}, "origin": {"reference": "a"}}
        whole = policy(**SCORED | CREDIT, protected=protected)
        return fairgate.check(whole, equal_book(seed).assign(origin=origin)).passed

    assert sum(map(cleared, range(100))) >= 90
