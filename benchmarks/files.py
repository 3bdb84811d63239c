"""The books as files, and the read-only script for each."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import books
from benchmarks.processes import Job
from benchmarks.workspace import Workspace

# The least that any gate must do: import pandas, hash and read the file, count the groups.
_READ_ONLY = """
import hashlib, pathlib, sys, pandas
path = pathlib.Path(sys.argv[1])
for file in path.rglob("*.parquet") if path.is_dir() else [path]:
    hashlib.file_digest(file.open("rb"), "sha256")
pandas.{reading}.groupby({by!r}).size()
"""


@dataclass(frozen=True)
class File:
    name: str
    book: Callable[[int], pa.Table]
    by: tuple[str, ...] = ("sex", "race")
    write: Callable[[pa.Table, Path], object] = pq.write_table
    reading: str = "read_parquet(path)"
    """pandas' quickest way to read it."""

    def path(self, space: Workspace, rows: int) -> Path:
        return space.cached(f"{rows}/{self.name}", lambda path: self.write(self.book(rows), path))

    def read_only(self, space: Workspace, rows: int) -> Job:
        script = _READ_ONLY.format(reading=self.reading, by=list(self.by))
        return Job((sys.executable, "-c", script, self.path(space, rows)))


def _write_text(book: pa.Table, path: Path, **dialect: object) -> None:
    pl.DataFrame(book).write_csv(path, **dialect)


def _write_gzip(book: pa.Table, path: Path) -> None:
    pl.DataFrame(book).write_csv(path, compression="gzip", compression_level=1)


def _write_apart(book: pa.Table, folder: Path) -> None:
    """The attributes go in a file of their own, in another order."""
    folder.mkdir()
    book = book.append_column("id", [np.arange(len(book))])
    pq.write_table(book.drop_columns(["sex", "race"]), folder / "rows.parquet")
    shuffled = np.random.default_rng(0).permutation(len(book))
    pq.write_table(book.select(["id", "sex", "race"]).take(shuffled), folder / "people.parquet")


CREDIT = File("credit.parquet", books.credit)
EARLIER = File("earlier.parquet", partial(books.credit, seed=1))
MANY_GROUPS = File("branches.parquet", books.many_groups, ("branch",))
TIED = File("tied.parquet", books.tied)
WEIGHTED = File("weighted.parquet", books.weighted)
MOTOR = File("motor.parquet", books.motor, ("sex", "age"))
APPLICANTS = File("applicants.parquet", books.applicants, ("sex",))
TRAINING = File("training.parquet", partial(books.applicants, seed=1))
WIDE = File("wide.parquet", books.wide, ("sex",))
POSTCODES = File("postcodes.parquet", books.postcodes, ("ethnicity",))
CENSUS = File("census.parquet", books.census)

_credit = partial(File, book=books.credit)
_text = partial(_credit, write=_write_text, reading="read_csv(path, engine='pyarrow')")
FOLDER = _credit("parts", write=partial(pq.write_to_dataset, partition_cols=["race"]))
CSV = _text("credit.csv")
GZIP = _text("credit.csv.gz", write=_write_gzip)
QUOTED = _text("quoted.csv", write=partial(_write_text, quote_style="non_numeric"))
COMMAS = _text(
    "commas.csv",
    write=partial(_write_text, separator=";", decimal_comma=True),
    reading="read_csv(path, engine='pyarrow', sep=';', decimal=',')",
)
WORKBOOK = _credit(
    "credit.xlsx",
    write=lambda book, path: book.to_pandas().to_excel(path, index=False),
    reading="read_excel(path, engine='calamine')",
)
APART = _credit(
    "apart",
    write=_write_apart,
    reading="merge(*map(pandas.read_parquet, path.iterdir()), on='id')",
)
