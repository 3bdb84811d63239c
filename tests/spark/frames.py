"""Spark frames whose partitions are known, and what else the tests of Spark share."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from tests.books import ROOT
from tests.invariance import assert_same_evidence
from tests.test_docs import blocks

ON_SPARK = [
    pytest.mark.slow,
    pytest.mark.xdist_group("spark"),
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
    pytest.mark.skipif(
        not (shutil.which("java") or os.environ.get("CI")), reason="Java is not installed"
    ),
]
# Short runs are over before Java's optimising compiler would pay for itself.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def check_apart(policy, data, afterwards="", **environment):
    """`fairgate check --engine spark`, in a process that has no session yet."""
    script = f"import sys\nfrom fairgate.cli import main\ncode = main()\n{afterwards}\nexit(code)"
    options = ["--data", data, "--engine", "spark", "--format", "json", "--out", "bundle"]
    return subprocess.run(
        [sys.executable, "-c", script, "check", policy.name, *options],
        cwd=policy.parent,
        env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"} | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def as_table(rows):
    return rows if isinstance(rows, pa.Table) else pa.Table.from_pandas(rows, preserve_index=False)


def partitioned(spark, rows, cuts=()):
    """A new partition begins at each cut, so one that repeats makes an empty partition."""
    table = as_table(rows)
    turns = np.arange(len(table))
    places = np.searchsorted(cuts, turns, "right").astype(np.int32)
    frame = spark.createDataFrame(
        table.append_column("place", [places]).append_column("turn", [turns])
    )
    # A shuffle delivers rows in any order.
    placed = frame.repartitionById(len(cuts) + 1, "place").sortWithinPartitions("turn")
    return placed.drop("place", "turn")


def assert_same_but_for_source(local, on_spark):
    source = {key: getattr(local.data, key) for key in ("file", "format", "sha256")}
    own = ("engine", "most_rows_fetched")
    reading = {key: each for key, each in on_spark.data.reading.items() if key not in own}
    data = on_spark.data.model_copy(update=source | {"reading": reading})
    assert_same_evidence(local, on_spark.model_copy(update={"data": data}))


def digest_of(frame):
    """By the auditor's script in the manual."""
    script = {}
    exec(blocks(ROOT / "docs/spark.md", "python")[0], script)
    return script["digest"](frame.toArrow(), dict(frame.dtypes))


def cached(spark):
    return spark.sparkContext._jsc.getPersistentRDDs().size()
