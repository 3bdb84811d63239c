"""Prints dcor's squared distance covariance of price with each grouping, and its own time."""

import json
import sys
from time import perf_counter

import dcor
import pandas as pd

file, *groupings = sys.argv[1:]
book = pd.read_parquet(file)
age = book["age"] - book["age"].min()
points = pd.DataFrame({"sex": (book["sex"] == "male").astype(float), "age": age / age.max()})
started = perf_counter()
# dcor takes its n log n path only for one column against one column.
covariances = {
    by: dcor.u_distance_covariance_sqr(book["premium"].to_numpy(), points[by.split()].to_numpy())
    for by in groupings
}
print(json.dumps(covariances | {"seconds": perf_counter() - started}))
