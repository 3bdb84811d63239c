"""The gate's three comparisons in fairlearn. Prints each group's rates."""

import json
import sys

import pandas as pd
from fairlearn.metrics import MetricFrame, selection_rate, true_positive_rate

book = pd.read_parquet(sys.argv[1])
rates = {}
for by in (["sex"], ["race"], ["sex", "race"]):
    frame = MetricFrame(
        metrics={"approval": selection_rate, "opportunity": true_positive_rate},
        y_true=book["default"] == 0,
        y_pred=book["score"] < 0.3,
        sensitive_features=book[by],
    )
    frame.ratio()
    frame.difference()
    for group, row in frame.by_group.iterrows():
        rates[" ".join(group) if len(by) > 1 else group] = row.to_dict()
print(json.dumps(rates))
