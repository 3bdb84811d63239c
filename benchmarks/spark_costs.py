"""What each further row costs on Spark: CPU time by job, cache, and bytes to the driver.

Usage, on Linux: python -m benchmarks.spark_costs [ROWS]
"""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import lightgbm
import numpy as np
import pandas as pd
from pyspark.sql import SparkSession

import fairgate

TICKS: dict[str, int] = {}
FEW_ROWS = 100_000
INPUTS = [f"input{at}" for at in range(20)]
BY = {"by": ["sex", "race", ["sex", "race"]]}
POLICY = {
    "fairgate": 1,
    "decision": {"favourable_if": "score < 0.3"},
    "outcome": {"column": "default", "favourable": 0},
    "protected": {"sex": {}, "race": {}},
    "checks": {
        "impact": {"metric": "disparate_impact_ratio", "min": 0.8} | BY,
        "parity": {"metric": "demographic_parity_difference", "within": 0.1} | BY,
        "opportunity": {"metric": "equal_opportunity_difference", "within": 0.1} | BY,
    },
}


def book(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    inputs = pd.DataFrame(random.normal(size=(rows, len(INPUTS))), columns=INPUTS)
    score = 1 / (1 + np.exp(1.5 + inputs.sum(axis=1) / 5))
    return inputs.assign(
        score=score,
        default=(random.random(rows) < score).astype(int),
        sex=pd.Categorical.from_codes(random.integers(2, size=rows), ["female", "male"]),
        race=pd.Categorical.from_codes(random.integers(6, size=rows), list("abcdef")),
    )


def cpu_seconds() -> float:
    """Of the driver, the JVM and the Python workers, some of which Spark has since ended."""
    note_ticks("self")
    return sum(TICKS.values()) / os.sysconf("SC_CLK_TCK")


def note_ticks(process: str) -> None:
    with suppress(OSError):
        status = Path(f"/proc/{process}/stat").read_text()
        TICKS[process] = sum(map(int, status.rpartition(")")[2].split()[11:13]))
        for thread in Path(f"/proc/{process}/task").iterdir():
            with suppress(OSError):
                for child in (thread / "children").read_text().split():
                    note_ticks(child)


def costs(spark: SparkSession, path: Path, model: object) -> np.ndarray:
    """A row for each job: CPU seconds, bytes cached after it, and bytes sent to the driver."""
    frame, jobs = spark.read.parquet(str(path)), []
    collect = type(frame).collect

    def measured(self):
        started, rows = cpu_seconds(), collect(self)
        stored = spark.sparkContext._jsc.sc().getRDDStorageInfo()
        cached = sum(each.memSize() + each.diskSize() for each in stored)
        jobs.append((cpu_seconds() - started, cached, len(pickle.dumps(rows))))
        return rows

    score = {"higher_is": "worse"} | ({} if model else {"column": "score"})
    with patch.object(type(frame), "collect", measured):
        fairgate.check(POLICY | {"score": score}, frame, model)
    return np.array(jobs)


def main(rows: int) -> None:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"ui.enabled": False, "ui.showConsoleProgress": False, "driver.memory": "3g"}
    builder = SparkSession.builder.master("local[1]")
    spark = builder.config(map={f"spark.{k}": v for k, v in settings.items()}).getOrCreate()
    few = book(FEW_ROWS)
    training = lightgbm.Dataset(few[INPUTS], few["default"])
    trees = lightgbm.train({"objective": "binary", "verbose": -1}, training, 100)
    with TemporaryDirectory() as folder:
        few.to_parquet(small := Path(folder, "small.parquet"))
        book(rows).to_parquet(large := Path(folder, "large.parquet"))
        for name, model in {"Stored scores": None, "LightGBM, 20 inputs": trees}.items():
            costs(spark, small, model)  # Warms up the JVM and the workers.
            many, fixed = costs(spark, large, model), costs(spark, small, model)
            each = (many - fixed) / (rows - FEW_ROWS)
            print(
                f"{name}\njob  µs a row  cached bytes a row  bytes to the driver (few, many rows)"
            )
            for job, (seconds, cached, _) in enumerate(each):
                sent = f"{fixed[job, 2]:10,.0f} {many[job, 2]:10,.0f}"
                print(f"{job + 1:3} {seconds * 1e6:9.2f} {cached:19.0f} {sent}")
            print(f"all {each[:, 0].sum() * 1e6:9.2f}\n", flush=True)
    spark.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
