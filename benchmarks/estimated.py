"""Times checks by an estimated attribute against the same checks by an observed one."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from timing import FAIRGATE, compare

GROUPS = ["white", "asian", "black", "mixed", "other"]
ATTRIBUTES = {
    "observed": {},
    "label_accuracy": {"label_accuracy": [0.55, 0.75]},
    "probabilities, joined by postcode": {
        "probabilities": {group: group for group in GROUPS},
        "lookup": {"path": "census.parquet", "key": "postcode"},
        "area": "postcode",
    },
}


def write_book(folder: Path, rows: int) -> None:
    random, postcodes = np.random.default_rng(0), rows // 20
    shares = random.dirichlet([4, 0.5, 0.4, 0.3, 0.3], postcodes)
    pd.DataFrame(shares, columns=GROUPS).reset_index(names="postcode").to_parquet(
        folder / "census.parquet"
    )
    home = random.integers(postcodes, size=rows)
    group = (random.random((rows, 1)) > shares.cumsum(axis=1)[home]).sum(axis=1)
    price = random.lognormal(-2, 0.4, rows)
    book = {"postcode": home, "ethnicity": np.array(GROUPS)[group], "price": price}
    pd.DataFrame(book | {"claims": random.poisson(price)}).to_parquet(folder / "book.parquet")


def command(folder: Path, name: str, metric: str) -> list[str]:
    policy = {
        "fairgate": 1,
        "data": "book.parquet",
        "score": {"column": "price", "higher_is": "worse"},
        "outcome": {"column": "claims"},
        "protected": {"ethnicity": {"reference": "white"} | ATTRIBUTES[name]},
        "checks": {"gate": {"metric": metric, "within": 0.15}},
    }
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(policy))
    return [FAIRGATE, "check", f"{name}.yaml"]


if __name__ == "__main__":
    for rows in map(int, sys.argv[1:] or (20_000, 2_000_000)):
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            write_book(folder, rows)
            for metric in ("mean_score_ratio", "sufficiency_ratio"):
                print(f"{metric}, {rows:,} rows")
                compare({name: command(folder, name, metric) for name in ATTRIBUTES}, folder, 3)
