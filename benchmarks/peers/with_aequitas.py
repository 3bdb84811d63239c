"""The gate's three comparisons in Aequitas. Prints each group's rates."""

import json
import sys

import pandas as pd
from aequitas.bias import Bias
from aequitas.group import Group

book = pd.read_parquet(sys.argv[1])
rows = book[["sex", "race"]].assign(
    both=book["sex"] + " " + book["race"],
    score=(book["score"] < 0.3).astype(int),
    label_value=1 - book["default"],
)
groups, _ = Group().get_crosstabs(rows)
references = {"sex": "male", "race": "white", "both": "male white"}
table = Bias().get_disparity_predefined_groups(groups, rows, references)
rates = {
    row.attribute_value: {"approval": row.pprev, "opportunity": row.tpr}
    for row in table.itertuples()
}
print(json.dumps(rates))
