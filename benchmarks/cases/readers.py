"""The gate on one book, saved and handed over in each way."""

import json
from functools import partial
from pathlib import Path

import yaml

from benchmarks import files
from benchmarks.cases.gate import Gate
from benchmarks.workspace import LARGE, MEDIUM, Workspace

_SEXES = ["female", "male"]
_CONTRACT = {
    "columns": {
        "sex": {"dtype": "str", "isin": _SEXES},
        "score": {"dtype": "float64", "in_range": {"min_value": 0, "max_value": 1}},
    }
}
_EXPECTATIONS = {
    "expect_column_values_to_be_in_set": {"column": "sex", "value_set": _SEXES},
    "expect_column_values_to_be_between": {"column": "score", "min_value": 0, "max_value": 1},
}
_SUITE = {
    "name": "book",
    "expectations": [{"type": kind, "kwargs": keys} for kind, keys in _EXPECTATIONS.items()],
}
_LOCAL_SPARK = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_SUBMIT_ARGS": "--master local[*] --conf spark.driver.host=127.0.0.1 "
    "--conf spark.ui.enabled=false pyspark-shell",
}


def _join(policy: dict, space: Workspace, rows: int) -> None:
    folder = Path(policy["data"]["path"])
    people = {"path": str(folder / "people.parquet"), "key": "id"}
    policy["data"] = {"path": str(folder / "rows.parquet"), "protected": people}


def _add_rules(key: str, text: str, policy: dict, space: Workspace, rows: int) -> None:
    policy["data"][key] = str(space.temporary(key, lambda path: path.write_text(text)))


def _frame(name: str, module: str, read: str) -> Gate:
    about = "From Python, with the time to read the table"
    live = f"data={module}.{read}(data)"
    return Gate(name, about, live=live, imports=(module,), uses=(name,), bounded=False)


READERS = [
    Gate("folder", "Parquet, partitioned by race", file=files.FOLDER),
    Gate("csv", "Clean text", file=files.CSV, uses=("csv",)),
    Gate("gzip", "The same, compressed", file=files.GZIP),
    Gate("quoted", "Labels in quotation marks", file=files.QUOTED),
    Gate("commas", "Semicolons and decimal commas", file=files.COMMAS),
    Gate(
        "xlsx",
        "A workbook",
        file=files.WORKBOOK,
        uses=("xlsx",),
        skipped=dict.fromkeys((MEDIUM, LARGE), "too many for a sheet"),
    ),
    _frame("pandas", "pandas", "read_parquet"),
    _frame("polars", "polars", "read_parquet"),
    _frame("arrow", "pyarrow.parquet", "read_table"),
    Gate("joined", "Attributes in a second file, shuffled", file=files.APART, amend=_join),
    Gate(
        "pandera",
        "With a contract on two columns",
        amend=partial(_add_rules, "contract", yaml.safe_dump(_CONTRACT)),
        uses=("pandera",),
    ),
    Gate(
        "expectations",
        "With the same rules in Great Expectations",
        amend=partial(_add_rules, "expectations", json.dumps(_SUITE)),
        uses=("great_expectations",),
    ),
    Gate(
        "spark",
        "`--engine spark`, local. The memory leaves out Java and its workers",
        options=("--engine", "spark"),
        environment=_LOCAL_SPARK,
        uses=("spark",),
        bounded=False,
        skipped={LARGE: "not run, to save time"},
    ),
]
