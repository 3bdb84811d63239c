"""Times whole processes: the gate against a script that only reads, and lint against pandas.

Usage: python benchmarks/gate.py [ROWS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import FAIRGATE, compare, read_only

POLICY = """
fairgate: 1
data: book.parquet
score: {column: score, higher_is: worse}
decision: {favourable_if: score < 0.3}
outcome: {column: default, favourable: 0}
protected: {sex: {}, race: {}}
checks:
  impact: {metric: disparate_impact_ratio, by: &all [sex, race, [sex, race]], min: 0.8}
  parity: {metric: demographic_parity_difference, by: *all, within: 0.1}
  opportunity: {metric: equal_opportunity_difference, by: *all, within: 0.1}
"""


def write_book(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    score = random.beta(2, 7, rows)
    races = ["white", "black", "hispanic", "asian", "native", "other"]
    book = {
        "score": score,
        "default": (random.random(rows) < score).astype(int),
        "sex": random.choice(["female", "male"], rows),
        "race": random.choice(races, rows, p=[0.6, 0.13, 0.17, 0.06, 0.01, 0.03]),
    }
    pd.DataFrame(book).to_parquet(path)


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_book(folder / "book.parquet", rows)
        (folder / "policy.yaml").write_text(POLICY)
        from_python = "import fairgate; fairgate.check('policy.yaml').save()"
        gates = {
            f"read {rows:,} rows": read_only("book.parquet", ["sex", "race"]),
            "fairgate check": [FAIRGATE, "check", "policy.yaml"],
            "fairgate.check()": [sys.executable, "-c", from_python],
        }
        compare(gates, folder)
        lint = {
            "import pandas": [sys.executable, "-c", "import pandas"],
            "fairgate lint": [FAIRGATE, "lint", "policy.yaml"],
        }
        compare(lint, folder)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3_100_000)
