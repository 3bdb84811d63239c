"""Times the gate on one table saved in several ways, against Parquet and against `pyarrow.csv`.

Usage: python benchmarks/reading.py [ROWS]
"""

import csv
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd
import pyarrow.csv
from gate import POLICY, write_book
from timing import ROUNDS

import fairgate

JOINED = "data: {path: rows.parquet, protected: {path: people.parquet, key: id}}"


def write_files(folder: Path, rows: int) -> dict[str, tuple[str, str]]:
    """Each way of saving, with its policy and its data."""
    write_book(folder / "book.parquet", rows)
    book = pd.read_parquet(folder / "book.parquet")
    book.to_parquet(folder / "parts", partition_cols=["race"])
    book.to_csv(folder / "book.csv", index=False)
    book.to_csv(folder / "quoted.csv", index=False, quoting=csv.QUOTE_NONNUMERIC)
    book.to_csv(folder / "commas.csv", index=False, sep=";", decimal=",")
    (folder / "untidy.csv").write_bytes((folder / "book.csv").read_bytes() + b",,,\n")
    book = book.assign(id=book.index)
    book.drop(columns=["sex", "race"]).to_parquet(folder / "rows.parquet")
    book[["id", "sex", "race"]].sample(frac=1, random_state=0).to_parquet(folder / "people.parquet")
    (folder / "policy.yaml").write_text(POLICY)
    (folder / "joined.yaml").write_text(POLICY.replace("data: book.parquet", JOINED))
    return {
        "Parquet": ("policy.yaml", "book.parquet"),
        "CSV": ("policy.yaml", "book.csv"),
        "CSV with quoted labels": ("policy.yaml", "quoted.csv"),
        "CSV with decimal commas": ("policy.yaml", "commas.csv"),
        "CSV with an empty row": ("policy.yaml", "untidy.csv"),
        "Parquet folder": ("policy.yaml", "parts"),
        "Parquet, attributes joined": ("joined.yaml", "rows.parquet"),
    }


def seconds(function, *arguments) -> float:
    started = perf_counter()
    function(*arguments)
    return perf_counter() - started


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        ways = write_files(folder, rows)
        # The runs take turns, so that a busy machine slows them all alike.
        rounds = [
            [seconds(pyarrow.csv.read_csv, folder / "book.csv")]
            + [
                seconds(fairgate.check, folder / policy, folder / data)
                for policy, data in ways.values()
            ]
            for _ in range(ROUNDS)
        ]
    bare, *gates = map(median, zip(*rounds, strict=True))
    print(f"{f'pyarrow.csv on {rows:,} rows':30} {bare:6.2f} s   beyond Parquet, in such reads:")
    for way, time in zip(ways, gates, strict=True):
        print(f"{way:30} {time:6.2f} s {(time - gates[0]) / bare:6.2f} x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3_100_000)
