"""Statistics of ranks and quantiles: in parts against one piece, and in buckets against exact."""

from datetime import date
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import fairgate
from fairgate import DataError, measuring
from fairgate.metrics import concordance
from fairgate.metrics.dependence import entries
from fairgate.summaries import distribution, triples
from tests.books import finding, gate, policy
from tests.invariance import in_parts

ROWS = 1500
seeds = st.integers(0, 10_000)
AMOUNTS = {"score": {"column": "score", "higher_is": "worse"}, "decision": None}
RANKED = {
    "auc": {"metric": "auc", "by": ["sex"], "min": 0.6},
    "gini": {"metric": "gini", "by": ["sex"], "min": 0.2},
}
DISTANCES = {
    "ccdcov": {"metric": "ccdcov", "by": [["sex", "age"], ["sex"]], "max": 0.1},
    "correlation": {"metric": "distance_correlation", "by": [["sex", "age"], ["age"]], "max": 0.1},
}
CUT = {
    "sufficiency": {"metric": "sufficiency_ratio", "by": ["sex"], "within": 0.2},
    "calibration": {"metric": "calibration_ratio", "by": ["sex"], "within": 0.2},
    "separation": {"metric": "separation_ratio", "by": ["sex"], "within": 0.2},
    "deviance": {"metric": "deviance", "by": ["sex"], "max": 5},
    "divergence": {"metric": "js_divergence", "by": [["sex", "age"]], "max": 0.1},
    "gini": RANKED["gini"],
}
SCORES = {
    "plain": lambda risk, noise: risk,
    "negative": lambda risk, noise: np.log(risk),
    "tied": lambda risk, noise: np.where(noise < 0.5, 0.3, risk),
    "one outlier": lambda risk, noise: np.where(noise == noise.max(), 1e4, risk),
    "signal in a sliver": lambda risk, noise: np.where(noise < 0.6, 0.5 + 1e-9 * risk, noise),
    "signal inside each bucket": lambda risk, noise: np.floor(noise * 12) + risk / 2,
}


def book(seed, rows=ROWS):
    random = np.random.default_rng(seed)
    sex = random.choice(["female", "male", ""], rows, p=[0.5, 0.4, 0.1])
    age = np.where(random.random(rows) < 0.05, np.nan, random.integers(18, 80, rows))
    risk = random.beta(2, 5, rows) * np.where(sex == "male", 1, random.uniform(0.6, 1))
    default = (random.random(rows) < risk).astype(int)
    return pd.DataFrame(
        {
            "sex": sex,
            "age": age,
            "region": random.choice(["east", "west"], rows),
            "score": risk + 0.01,
            "default": default,
            "amount": default * random.gamma(2, 1, rows).round(1),
            "weight": random.integers(0, 4, rows) / 2,
        }
    )


def run(frame, checks, missing=None, **sections):
    protected = {name: {"missing": missing} if missing else {} for name in ("sex", "age")}
    sections = AMOUNTS | {"outcome": {"column": "default", "favourable": 0}} | sections
    result = fairgate.check(policy(checks=checks, protected=protected, **sections), data=frame)
    return {
        (check.id, *each.by, *(each.group or ()), each.band): each
        for check in result.checks
        for each in check.findings
    }


def assert_same(first, second):
    figures = [
        {
            (*key, each.verdict, name): getattr(each, name)
            for key, each in findings.items()
            for name in ("value", "low", "high", "rows")
        }
        for findings in (first, second)
    ]
    assert figures[0] == pytest.approx(figures[1], rel=1e-9, abs=1e-12)


def budget(buckets):
    return patch.multiple(triples, MOST_TRIPLES=ROWS // 3, MOST_BUCKETS=buckets)


def no_second_ranking():
    return patch.object(concordance, "_MOST_HIDDEN", 1)


@settings(max_examples=6, phases=[Phase.generate])
@given(seeds, st.integers(90, 900), st.sampled_from([2, 15]), st.data())
def test_parts_and_row_order_change_nothing(seed, part_rows, digits, data):
    frame, sections = book(seed).round({"score": digits}), {"outcome": {"column": "amount"}}
    checks = CUT | DISTANCES
    if data.draw(st.booleans(), label="weighted"):
        checks, sections = CUT, sections | {"weight": "weight"}
    if data.draw(st.booleans(), label="in a segment"):
        checks = {name: each | {"where": {"region": "east"}} for name, each in checks.items()}
    missing = data.draw(st.sampled_from([None, "exclude"]))
    most = data.draw(st.sampled_from([triples.MOST_TRIPLES, ROWS // 3]))
    with patch.object(triples, "MOST_TRIPLES", most), patch.object(distribution, "MOST_BINS", 99):
        whole = run(frame, checks, missing, **sections)
        with in_parts(part_rows):
            shuffled = frame.sample(frac=1, random_state=seed)
            assert_same(whole, run(shuffled, checks, missing, **sections))


def test_a_part_with_none_of_a_segments_rows_does_no_harm():
    frame = book(0).sort_values("region")
    checks = {
        name: each | {"where": {"region": "west"}} for name, each in (CUT | DISTANCES).items()
    }
    for most in (ROWS, 100):
        with patch.object(triples, "MOST_TRIPLES", most):
            whole = run(frame, checks)
            with in_parts(300):
                assert_same(whole, run(frame, checks))


def levels(frame, checks=RANKED | DISTANCES, **sections):
    """What each check and grouping gives the judge, which may ask for any z."""
    with patch.object(measuring, "judge_check", wraps=measuring.judge_check) as judge:
        run(frame, checks, **sections)
    return [each.parts[0] for call in judge.call_args_list for _, each in call.args[1]]


@pytest.mark.parametrize("shape", SCORES)
@settings(max_examples=5, phases=[Phase.generate])
@given(seed=seeds, buckets=st.sampled_from([8, 30, 80]), sign=st.sampled_from([1, -1]))
def test_the_bucketed_interval_contains_the_exact_one(shape, seed, buckets, sign):
    frame, noise = book(seed), np.random.default_rng([seed, 1]).random(ROWS)
    frame["score"] = sign * SCORES[shape](frame.score, noise)
    score = {"column": "score", "higher_is": "worse" if sign > 0 else "better"}
    assert_bounded(frame, buckets, score=score)


@pytest.mark.parametrize("shape", SCORES)
@settings(max_examples=3, phases=[Phase.generate])
@given(seed=seeds, buckets=st.sampled_from([8, 80]))
def test_so_it_does_with_weights_amounts_and_exposure(shape, seed, buckets):
    frame, random = book(seed), np.random.default_rng([seed, 1])
    frame["score"] = SCORES[shape](frame.score, random.random(ROWS))
    frame["years"], frame["weight"] = random.random(ROWS), random.lognormal(size=ROWS)
    roles = {"outcome": {"column": "amount"}, "weight": "weight", "exposure": "years"}
    score = AMOUNTS["score"] | {"basis": "rate"}
    assert_bounded(frame, buckets, checks={"gini": RANKED["gini"]}, score=score, **roles)


def assert_bounded(frame, buckets, **sections):
    with budget(buckets), no_second_ranking():
        bucketed = levels(frame, **sections)
    for exact, found in zip(levels(frame, **sections), bucketed, strict=True):
        for z in (0, 1, 2, 4):
            assert (found.interval(z).low <= exact.interval(z).low).all()
            assert (found.interval(z).high >= exact.interval(z).high).all()


def test_a_finding_says_that_it_used_buckets_and_what_they_can_hide():
    checks = RANKED | {"ccdcov": DISTANCES["ccdcov"]}
    exact = run(book(0), checks)
    with budget(30), no_second_ranking():
        for key, found in run(book(0), checks).items():
            assert 0 < abs(found.value - exact[key].value) < found.details["bucketing_bound"] < 0.05
            assert "buckets of the score" in found.model_dump_json()


def test_few_scores_stay_exact_beyond_the_budget():
    frame = book(0).round({"score": 1})
    checks = RANKED | {"ccdcov": DISTANCES["ccdcov"] | {"by": ["sex"]}}
    exact = run(frame, checks)
    with budget(8):
        beyond = run(frame, checks)
    assert_same(exact, beyond)
    assert not any("bucketing_bound" in each.details for each in beyond.values())


@pytest.mark.parametrize("by", [["age"], ["sex", "age"]])
def test_beyond_the_budget_fine_numbers_are_rounded_and_allowed_for(by):
    frame = book(0).assign(age=lambda each: (each.age + each.score).fillna(40) ** 2)
    checks = {name: each | {"by": [by]} for name, each in DISTANCES.items()}
    exact = run(frame, checks)
    with budget(80), patch.multiple(entries, MOST_EXACT_CELLS=100, _ROUNDED_CELLS=60):
        for key, found in run(frame, checks).items():
            assert found.details["rounding_bound"] > 0
            assert found.low <= exact[key].low
            assert exact[key].high <= found.high


def stability(tmp_path, now, then, column):
    then.to_parquet(tmp_path / "then.parquet")
    now.to_csv(tmp_path / "now.csv", index=False)
    check = {"metric": "population_stability", "baseline": tmp_path / "then.parquet", "max": 0.1}
    check |= {"column": column} if column else {}
    return finding(gate(tmp_path / "now.csv", check, **AMOUNTS))


@pytest.mark.parametrize("column", [None, "age", "amount", "region"])
def test_stability_is_the_same_in_parts(tmp_path, column):
    now, then = book(0).sort_values("region"), book(1)
    now["region"] = now.region.replace({"east": "Central", "west": "WEST"})
    whole = stability(tmp_path, now, then, column)
    with in_parts(200), patch.object(distribution, "MOST_BINS", 20):
        assert_same({(): whole}, {(): stability(tmp_path, now, then, column)})


@pytest.mark.parametrize(
    "stored",
    [
        lambda days: days,
        lambda days: days.dt.date,
        lambda days: (
            days.astype("datetime64[ns]").dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
        ),
    ],
)
def test_a_time_is_the_same_label_in_parquet_and_csv(tmp_path, stored):
    now = book(0).assign(day=pd.to_datetime([date(2024, 1, 1 + at % 9) for at in range(ROWS)]))
    assert stability(tmp_path, now, now.assign(day=stored(now.day)), "day").value == 0
    later = now.assign(day=stored(now.day + pd.Timedelta(days=3)))
    assert stability(tmp_path, now, later, "day").verdict == "fail"


def test_too_many_labels_are_refused_in_parts_too(tmp_path):
    frame = book(0).assign(region=[f"r{at}" for at in range(ROWS)])
    with in_parts(200), pytest.raises(DataError, match="over 1,000 labels"):
        stability(tmp_path, frame, frame, "region")


def test_a_small_group_inside_one_bucket_is_ranked_exactly_and_fails():
    frame = book(0)
    few = frame.index[:200]
    frame.loc[few, "sex"] = "other"
    frame.loc[few, "score"] = 0.3 - 1e-9 * (frame.score + frame.default)
    exact, key = run(frame, RANKED), ("auc", "sex", "other", None)
    with budget(8), in_parts(400):
        beyond = run(frame, RANKED)
    assert_same({key: exact[key]}, {key: beyond[key]})
    assert (beyond[key].verdict, beyond[key].value) == ("fail", 0)
    assert "bucketing_bound" in beyond["auc", "sex", "female", None].details


def test_groups_of_one_size_fit_the_budget_together_or_not_at_all():
    rows, among = np.array([200, 50, 200, 200, 9]), np.array([True] * 4 + [False])
    with budget(8):
        assert triples.smallest_that_fit(rows, among).tolist() == [False, True, False, False, False]


def test_buckets_follow_a_long_tail_and_so_move_the_scores_little():
    values = np.random.default_rng(0).lognormal(size=200_000)
    codes = triples.buckets(distribution.Distribution.of_array(values), 200).codes(values)
    means = pd.Series(values).groupby(codes).transform("mean")
    assert np.std(values - means) < 0.025 * values.std()
    assert np.bincount(codes).max() <= len(values) / 99


def test_a_fine_number_leaves_the_score_enough_buckets_to_pass_a_sound_book():
    random, rows = np.random.default_rng(0), 60_000
    frame = book(0, rows).assign(age=random.integers(6000, 26_000, rows) / 365)
    check = {"born": {"metric": "distance_correlation", "by": ["age"], "max": 0.1}}
    with patch.object(entries, "fits_budget", return_value=False):
        (found,) = run(frame, check).values()
    assert found.verdict == "pass"
    assert found.details["bucketing_bound"] < 2e-5


def test_what_buckets_leave_open_is_not_blamed_on_missing_data_or_judged_on_the_estimate():
    check = {"metric": "auc", "min": 0.5}
    (exact,) = run(book(0), {"auc": check}).values()
    checks, lenient = {"auc": check | {"min": exact.value}}, {"when_uncertain": "use_estimate"}
    with budget(8):
        (found,) = run(book(0), checks, statistics=lenient).values()
    assert found.verdict == "inconclusive"
    assert "worked out exactly" in found.reason
    assert "`where`" in found.advice
