"""Times CCdCov against dcor, and a pricing gate against a script that only reads.

Usage: python benchmarks/pricing.py [ROWS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import dcor
import numpy as np
import pandas as pd
from timing import FAIRGATE, compare, read_only

from fairgate.data.attributes import Protected
from fairgate.metrics.dependence.covariance import covariance
from fairgate.metrics.dependence.geometry import Axis, lay_out
from fairgate.metrics.dependence.spaces import Line

POLICY = """
fairgate: 1
data: book.parquet
score: {column: premium, higher_is: worse, basis: rate}
outcome: {column: claims}
exposure: years
protected:
  sex: {}
  age: {}
  year_of_age: {column: age, kind: label}
checks:
  sufficiency: {metric: sufficiency_ratio, by: [[sex, year_of_age]], within: 0.15}
  dependence: {metric: distance_correlation, by: [[sex, age]], max: 0.1}
"""


def motor_book(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    sex, age = random.choice(["female", "male"], rows), random.integers(18, 91, rows)
    risk = 0.1 * random.lognormal(0, 0.4, rows) * (1 + 0.3 * ((sex == "male") & (age < 25)))
    years = random.uniform(0.1, 1, rows).round(2)
    book = {"premium": 0.05 + 1.3 * risk, "claims": random.poisson(risk * years), "years": years}
    return pd.DataFrame(book | {"sex": sex, "age": age})


def against_dcor(rows: int) -> None:
    book = motor_book(rows)
    premium, age = book.premium.to_numpy(), book.age.to_numpy(float)
    sex = (book.sex == "male").to_numpy(np.int8)
    attributes = [
        Protected("sex", "", sex, ["female", "male"]),
        Protected("age", "", None, [], quantity=age),
    ]

    def ours() -> float:
        axes = [Axis.of(each, slice(None)) for each in attributes]
        return covariance(Line(premium), lay_out(axes).space)

    def theirs() -> float:
        points = np.column_stack([sex, (age - age.min()) / np.ptp(age)])
        return dcor.u_distance_covariance_sqr(premium[:, None], points)

    fast, slow = min(repeat(ours, number=1, repeat=50)), min(repeat(theirs, number=1, repeat=2))
    print(f"CCdCov of {rows:,} rows: {fast * 1000:.1f} ms, and by dcor {slow:.2f} s")
    print(f"{slow / fast:,.0f} times as fast; they differ by {abs(ours() / theirs() - 1):.0e}\n")


def whole_gate(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        motor_book(rows).to_parquet(folder / "book.parquet")
        (folder / "policy.yaml").write_text(POLICY)
        gates = {
            f"read {rows:,} rows": read_only("book.parquet", ["sex", "age"]),
            "fairgate check": [FAIRGATE, "check", "policy.yaml"],
        }
        compare(gates, folder, rounds=3)


if __name__ == "__main__":
    against_dcor(10_000)
    whole_gate(int(sys.argv[1]) if sys.argv[1:] else 3_100_000)
