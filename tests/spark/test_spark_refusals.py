"""What goes wrong on Spark ends in a clean error, and in no evidence."""

import logging
import traceback
from unittest.mock import patch

import pytest

import fairgate
from fairgate import DataError, FairgateError, ModelError, PolicyError
from fairgate.summaries.summaries import Summariser
from tests.books import approvals, gate, policy
from tests.spark.frames import ON_SPARK, cached, partitioned

pytestmark = ON_SPARK

MEANS = {"metric": "mean_score_ratio", "within": 0.2}


def test_an_executors_error_arrives_as_it_was_raised_and_nothing_stays_cached(spark):
    rows = approvals().assign(weight=1.0)
    rows.loc[[616, 990], "weight"] = -123.456
    with pytest.raises(DataError) as raised:
        gate(partitioned(spark, rows, [600, 900]), weight="weight")
    assert str(raised.value) == (
        "the data: column 'weight' is negative in at least 1 row, first at row 17 of partition 1. "
        "Correct those rows' weight."
    )
    assert cached(spark) == 0


def test_a_failure_of_sparks_shows_no_value_and_no_trace(spark):
    frame = partitioned(spark, approvals().assign(approved="private"))
    with (
        patch.object(logging.Handler, "handle") as logged,
        pytest.raises(DataError, match="Spark failed with CAST_INVALID_INPUT") as raised,
    ):
        gate(frame.withColumn("approved", frame["approved"].cast("int")))
    shown = "".join(traceback.format_exception(raised.value)) + str(logged.call_args_list)
    assert "private" not in shown
    assert "org.apache" not in shown
    assert cached(spark) == 0


def test_rows_that_are_drawn_anew_after_the_cache_is_lost_give_no_evidence(spark, tmp_path):
    approvals().to_parquet(path := tmp_path / "book.parquet")
    summaries = Summariser.summaries

    def meanwhile(*arguments):
        approvals().replace({"male": "female", "female": "male"}).to_parquet(path)
        spark.catalog.clearCache()
        return summaries(*arguments)

    with (
        patch.object(Summariser, "summaries", meanwhile),
        pytest.raises(DataError, match="found others when it read them again"),
    ):
        gate(spark.read.parquet(str(path)))


def test_an_executor_with_another_release_or_none_is_refused(spark):
    from fairgate.plugins.spark import shipping

    frame = partitioned(spark, approvals())
    with (
        patch.object(shipping, "__version__", "0.0.1"),
        pytest.raises(FairgateError, match=r"has fairgate .+, but the driver has fairgate 0\.0\.1"),
    ):
        gate(frame)
    with (
        patch.object(shipping, "__name__", "fairgate_absent"),
        pytest.raises(FairgateError, match="executor has no fairgate_absent"),
    ):
        gate(frame)


def test_what_needs_the_whole_table_is_refused_before_any_row_is_read(spark, tmp_path):
    frame = spark.range(1).selectExpr("raise_error('read') AS sex", "id AS approved")
    (contract := tmp_path / "contract.yaml").write_text("columns: {sex: {nullable: false}}")
    with pytest.raises(PolicyError, match="a contract is tested on the whole table"):
        fairgate.check(policy(data={"contract": contract}), frame)
    sections = {"score": {"higher_is": "worse"}, "model": {"features": ["approved"]}}
    with pytest.raises(ModelError, match="row_wise: true"):
        fairgate.check(policy(MEANS, **sections), frame, lambda rows: rows["approved"])


def test_frames_that_hold_no_book_are_refused(spark):
    with pytest.raises(DataError, match="no rows"):
        gate(partitioned(spark, approvals()).where("approved > 1"))
    with pytest.raises(DataError, match="'sex' holds array<bigint>"):
        gate(spark.range(1).selectExpr("array(id) AS sex", "id AS approved"))
    with pytest.raises(DataError, match="2 columns are named 'sex'"):
        gate(spark.range(1).selectExpr("id AS sex", "id AS sex", "id AS approved"))
