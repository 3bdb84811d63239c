"""Times the screening of inputs against LightGBM fits, and drivers as the book grows.

Run `python benchmarks/proxies.py`. Times are of the processor, with the libraries imported.
"""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

import fairgate
from fairgate.inputs import prepare_inputs
from fairgate.measuring import run_check
from fairgate.policy.loading import load_policy
from fairgate.proxies.drivers import Explainer
from fairgate.registry import installed
from fairgate.summaries.summaries import Summariser

INPUTS = [f"x{number}" for number in range(20)]
ROUNDS = 3


def book(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, len(INPUTS))), columns=INPUTS)
    frame["x19"] = random.integers(0, 2000, rows)
    tilt = frame.x0 + frame.x1 * frame.x2 + random.logistic(size=rows)
    frame["sex"] = np.where(tilt > 0, "female", "male")
    frame["origin"] = np.digitize(tilt, [-2, 0, 1, 3])
    frame["region"] = pd.qcut(tilt, 20, labels=False)
    frame["default"] = frame[INPUTS[:8]].sum(axis=1) / 2 + random.logistic(size=rows) > 1.5
    return frame


def fit(frame: pd.DataFrame) -> lightgbm.Booster:
    rows = lightgbm.Dataset(frame[INPUTS], frame.default)
    return lightgbm.train({"objective": "binary", "verbose": -1}, rows)


def screen(frame: pd.DataFrame, attribute: str) -> None:
    check = {"metric": "proxy_strength", "inputs": INPUTS, "max": 0.25}
    policy = {
        "fairgate": 1,
        "decision": {"column": "default", "favourable": False},
        "protected": {attribute: {}},
        "checks": {"proxies": check},
    }
    fairgate.check(policy, frame)


def drivers(frame: pd.DataFrame, booster: lightgbm.Booster) -> Callable[[], Any]:
    """Only the step that explains a check which has failed."""
    policy = {
        "fairgate": 1,
        "score": {"higher_is": "worse"},
        "protected": {"sex": {}},
        "checks": {"gap": {"metric": "mean_score_difference", "max": 0.01}},
    }
    loaded = load_policy(policy, installed().metrics)
    inputs = prepare_inputs(loaded, frame, booster, installed(), trust_model=False)
    summariser, (check,) = Summariser(loaded, inputs.book), loaded.checks
    result = run_check(check, summariser, installed())
    return lambda: Explainer(summariser).explain(check, result).drivers[0]


def compare(jobs: dict[str, Callable[[], Any]]) -> None:
    def seconds(job: Callable[[], Any]) -> float:
        started = time.process_time()
        job()
        return time.process_time() - started

    rounds = [[seconds(job) for job in jobs.values()] for _ in range(ROUNDS)]
    times = [median(each) for each in zip(*rounds, strict=True)]
    for name, taken in zip(jobs, times, strict=True):
        print(f"{name:44} {taken:7.2f} s {taken / times[0]:6.2f} x")
    print()


if __name__ == "__main__":
    small = book(50_000)
    compare(
        {
            "one default LightGBM fit, 50,000 rows": partial(fit, small),
            "screening 20 inputs for 2 groups": partial(screen, small, "sex"),
            "screening 20 inputs for 5 groups": partial(screen, small, "origin"),
            "screening 20 inputs for 20 groups": partial(screen, small, "region"),
        }
    )
    model, sizes = fit(small), (50_000, 250_000, 1_000_000)
    compare({f"drivers, {rows:,} rows": drivers(book(rows), model) for rows in sizes})
