"""What Spark is asked to do, and what comes back to the driver."""

import pickle
from operator import add
from threading import Lock
from unittest.mock import patch

import pyarrow as pa
import pytest

from fairgate import DataError, FairgateError
from fairgate.data.reading import open_source
from fairgate.data.request import Wanted
from fairgate.parts import sizes
from fairgate.parts.releasing import releasing
from fairgate.policy.data import DataSpec
from fairgate.registry import installed
from tests.books import SCORED, gate
from tests.spark.frames import ON_SPARK, digest_of, partitioned

pytestmark = ON_SPARK


def stream_of(frame):
    wanted = [Wanted(name, "the test") for name in frame.columns]
    return open_source(frame, DataSpec(), wanted, installed()).stream


def test_parts_keep_their_order_through_a_shuffle_and_a_tree_of_merges(spark):
    lock, frame = Lock(), partitioned(spark, pa.table({"n": range(12)}), [5, 5])
    with releasing(), patch.object(sizes, "PART_ROWS", 3):
        stream = stream_of(frame)
        parts = stream.parts(["n"])
        # A function may refer to a lock, or to other parts, which arrive as None.
        numbers = parts.map(lambda table: lock and not parts and table.columns["n"].to_pylist())
        assert numbers.reduce(lambda part: [part], add) == [
            *([0, 1, 2], [3, 4]),
            *([5, 6, 7], [8, 9, 10], [11]),
        ]
        dealt = numbers.exchange(lambda part: [[n for n in part if n % 5 == at] for at in range(5)])
        with patch("fairgate.plugins.spark.parts.MOST_MERGED", 2):
            in_order = dealt.reduce(lambda pieces: [n for each in pieces for n in each], add)
        assert in_order == [0, 5, 10, 1, 6, 11, 2, 7, 3, 8, 4, 9]
        with pytest.raises(DataError, match="needs the whole table on one machine"):
            stream.whole()
        with pytest.raises(FairgateError, match=r"^a Spark executor raised KeyError\. Set"):
            numbers.reduce(lambda part: {}[part[0]], add)


def test_the_digest_tells_apart_tables_that_differ_in_one_cell_or_one_copy(spark):
    rows = {"a": ["x", "x", "-", None], "b": [0.1, 0.1, None, float("nan")]}
    tables = [
        rows,
        rows | {"b": [0.1, 0.10000000000000002, None, float("nan")]},
        {name: [*cells, cells[0]] for name, cells in rows.items()},
    ]
    frames = [partitioned(spark, pa.table(each)) for each in tables]
    with releasing():
        digests = [stream_of(frame).sha256 for frame in frames]
    assert digests == [digest_of(frame) for frame in frames]
    assert len(set(digests)) == len(tables)


def test_what_reaches_the_driver_does_not_grow_with_the_rows(spark):
    def received(rows):
        frame = spark.range(rows, numPartitions=2).selectExpr(
            "IF(id % 2 = 0, 'female', 'male') AS sex",
            "rand() AS score",
            "CAST(rand() < score AS INT) AS default",
        )
        collect, sent = type(frame).collect, []

        def spy(self):
            sent.append(collect(self))
            return sent[-1]

        with patch.object(type(frame), "collect", spy):
            assert gate(frame, **SCORED).data.rows == rows
        return len(pickle.dumps(sent))

    setting = "spark.sql.execution.arrow.maxRecordsPerBatch"
    before = spark.conf.get(setting)
    spark.conf.unset(setting)
    try:
        assert received(200_000) < 1.1 * received(2_000)
    finally:
        spark.conf.set(setting, before)
