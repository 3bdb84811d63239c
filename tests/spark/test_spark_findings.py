"""Spark gives what the local engine gives, however the rows are partitioned."""

import datetime as dt
from decimal import Decimal
from unittest.mock import patch

import lightgbm
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import yaml

import fairgate
from fairgate.parts import sizes
from fairgate.registry import installed
from fairgate.summaries import triples
from tests.books import FOUR_FIFTHS, SCORED, gate, policy, scored_book
from tests.sampled_books import sampling_beyond
from tests.spark.frames import ON_SPARK, assert_same_but_for_source, cached, digest_of, partitioned

pytestmark = ON_SPARK

INPUTS = ["income", "debt", "tenure"]
OPTIONS = {
    "adjusted_difference": "within: 0.05, controls: [income]",
    "population_stability": "max: 0.1",
    "counterfactual_stability": "min: 0.99, sample: 1000, epsilon: 0.01, causes: {sex: [tenure]}",
    "proxy_strength": "max: 0.25, sample: 1000",
}


def book(seed=0):
    rows, random = scored_book(seed, 2400), np.random.default_rng(seed)
    rows["debt"] = rows["score"] + random.normal(0, 0.1, len(rows))
    rows["tenure"] = random.normal(size=len(rows)) + (rows["sex"] == "male")
    rows.loc[:99, "sex"] = rows["sex"][:100].str.upper()
    rows.loc[100:104, "region"] = "islands"
    rows.loc[200:239, "region"] = None
    return rows


def trained(rows):
    settings = {"objective": "binary", "num_leaves": 8, "verbose": -1, "num_threads": 1}
    return lightgbm.train(settings, lightgbm.Dataset(rows[INPUTS], rows["default"]), 20)


def test_every_metric_and_a_model_give_the_local_evidence(spark, tmp_path):
    rows = book().sort_values("sex")
    book(1).to_parquet(tmp_path / "earlier.parquet")
    checks = {
        name: {"metric": name} | yaml.safe_load(f"{{{OPTIONS.get(name, metric.example)}}}")
        for name, metric in installed().metrics.items()
    }
    checks["population_stability"]["baseline"] = tmp_path / "earlier.parquet"
    checks["worst_subgroup"]["by"] = [["sex", "region"]]
    for name in checks.keys() - {"worst_subgroup", "vif", "forbidden_inputs"}:
        checks[name]["by"] = "sex"
    roles = SCORED | {"score": {"higher_is": "worse"}, "protected": {"sex": {}, "region": {}}}
    whole, model = policy(checks=checks, **roles), trained(rows)
    with patch.object(sizes, "PART_ROWS", 900):
        on_spark = fairgate.check(whole, partitioned(spark, rows, [7]), model)
    assert_same_but_for_source(fairgate.check(whole, rows, model), on_spark)
    assert any(check.drivers for check in on_spark.checks)
    assert on_spark.data.reading["most_rows_fetched"] == len(rows)
    assert cached(spark) == 0


def test_a_book_too_large_to_rank_or_fetch_gives_the_local_buckets_and_sample(spark):
    rows = book().sort_values("default")
    checks = {
        "auc": {"metric": "auc", "min": 0.6},
        "proxies": {"metric": "proxy_strength", "max": 0.25, "inputs": INPUTS},
    }
    with sampling_beyond(1000), patch.object(triples, "MOST_TRIPLES", 400):
        local = gate(rows, checks=checks, weight="weight", **SCORED)
        on_spark = gate(partitioned(spark, rows, [900]), checks=checks, weight="weight", **SCORED)
    assert_same_but_for_source(local, on_spark)
    assert on_spark.checks[0].findings[0].details["bucketing_bound"] > 0
    assert on_spark.checks[1].findings[0].details["rows_drawn"] == 1000
    assert on_spark.data.reading["most_rows_fetched"] == 1000


@pytest.mark.parametrize(
    ("order", "cuts"),
    [(None, []), ("score", [0, 0, 1, 2399, 2400]), ("sex", [400, 800, 1200, 1600, 2000])],
    ids=["one", "skewed and empty", "many, sorted by group"],
)
def test_partitions_change_neither_findings_nor_the_digest(spark, order, cuts):
    rows = book().sort_values(order) if order else book()
    checks = {
        "impact": FOUR_FIFTHS | {"by": [["sex", "region"]]},
        "auc": {"metric": "auc", "min": 0.6},
    }
    sections = SCORED | {"checks": checks, "protected": {"sex": {}, "region": {}}}
    frame = partitioned(spark, rows, cuts)
    # Summaries are merged in a tree, as those of thousands of partitions are.
    with (
        patch("fairgate.plugins.spark.parts.MOST_MERGED", 4),
        patch("fairgate.plugins.spark.digests._ROWS_A_TASK", 2400 // (len(cuts) + 1)),
    ):
        on_spark = gate(frame, **sections)
    assert on_spark.data.reading == {"engine": "spark"}
    assert_same_but_for_source(gate(rows, **sections), on_spark)
    used = book()[["default", "region", "score", "sex"]]
    assert on_spark.data.sha256 == digest_of(spark.createDataFrame(pa.table(used)))


def test_types_and_names_are_read_as_they_are_locally(spark):
    rows, random = 1200, np.random.default_rng(0)

    def drawn(values, kind):
        return pa.array([values[at] for at in random.integers(len(values), size=rows)], kind)

    moments = [dt.datetime(2026, 1, 1, hour, tzinfo=dt.UTC) for hour in (1, 20)]
    table = pa.table(
        {
            "Risk.Score": drawn([0.1, 0.2, 0.3], pa.float32()),
            "went `bad`": drawn([True, False], pa.bool_()),
            "the weight": drawn([Decimal("0.10"), Decimal("2.35")], pa.decimal128(9, 2)),
            "joined": drawn([dt.date(2020, 1, 1), dt.date(2021, 6, 30), None], pa.date32()),
            "seen": drawn(moments, pa.timestamp("us", "UTC")),
            "band": drawn([1.0, 2.5, float("nan"), None], pa.float64()),
            "unused": drawn([[1]], pa.list_(pa.int8())),
        }
    )
    labels = ["joined", "seen", "band"]
    sections = {
        "score": {"column": "risk.score", "higher_is": "worse"},
        "decision": {"favourable_if": "score <= 0.2"},
        "outcome": {"column": "went `bad`", "favourable": "no"},
        "weight": "The Weight",
        "protected": {name: {} for name in labels},
    }
    check = {"metric": "equalized_odds_difference", "within": 0.5, "by": [labels]}
    frame = spark.createDataFrame(table.rename_columns(list("abcdefg")))
    on_spark = gate(frame.toDF(*table.column_names).coalesce(1), check, **sections)
    assert_same_but_for_source(gate(table, check, **sections), on_spark)
    assert len(on_spark.checks[0].findings) > 10


def test_a_function_that_is_declared_row_wise_scores_on_the_executors(spark):
    def price(frame: pd.DataFrame):
        return np.exp(frame["debt"])

    sections = {
        "score": {"higher_is": "worse"},
        "decision": None,
        "model": {"features": ["debt"], "row_wise": True},
    }
    whole = policy({"metric": "mean_score_ratio", "within": 0.2}, **sections)
    on_spark = fairgate.check(whole, partitioned(spark, book(), [500]), price)
    assert_same_but_for_source(fairgate.check(whole, book(), price), on_spark)

    def rebased(frame: pd.DataFrame):
        return np.exp(frame["debt"] - frame["debt"].mean())

    with pytest.raises(fairgate.ModelError, match=r"row \d+ of partition 0 changes with the rows"):
        fairgate.check(whole, partitioned(spark, book()), rebased)
