"""The gate's impact ratio in insurance-fairness. Prints each group's approval rate."""

import json
import sys

import polars as pl
from insurance_fairness import disparate_impact_ratio

book = pl.read_parquet(sys.argv[1]).with_columns(
    both=pl.concat_str("sex", "race", separator=" "),
    approved=(pl.col("score") < 0.3).cast(pl.Float64),
)
rates = {
    group: {"approval": rate}
    for by in ("sex", "race", "both")
    for group, rate in disparate_impact_ratio(book, by, "approved").group_means.items()
}
print(json.dumps(rates))
