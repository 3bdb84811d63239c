"""Targets for one step of a run, timed within this process so that start-up hides nothing."""

import json
from collections.abc import Iterator
from functools import partial
from time import process_time

import lightgbm
import numpy as np
import pandas as pd
import pyarrow.csv

import fairgate
from benchmarks import files
from benchmarks.cases.gate import GATE, MODELLED, check
from benchmarks.peers.peers import DCOR, DCOR_ROWS
from benchmarks.processes import JobError, time_calls
from benchmarks.targets.target import Outcome
from benchmarks.workspace import MEDIUM, Workspace
from fairgate.alternatives import DependencePenalty

_INPUTS = [f"x{number}" for number in range(20)]
_SCREENED_ROWS = 50_000


def text(space: Workspace) -> Iterator[Outcome]:
    saved = files.CREDIT, files.CSV, files.QUOTED
    paths = [file.path(space, MEDIUM) for file in saved]
    gates = [partial(fairgate.check, GATE.policy(space, MEDIUM), path) for path in paths]
    read, parquet, *texts = time_calls(partial(pyarrow.csv.read_csv, paths[1]), *gates, rounds=5)
    for name, seconds in zip(("csv", "quoted"), texts, strict=True):
        about = f"`{name}` beyond Parquet on 3.1 million rows, over `pyarrow.csv`"
        yield Outcome(about, (seconds - parquet) / read, at_most=2)


def distance_covariance(space: Workspace) -> Iterator[Outcome]:
    """`DependencePenalty` is the public way to the gate's estimate without its interval."""
    theirs = json.loads(DCOR.race(space, DCOR_ROWS).theirs.output)["seconds"]
    book = pd.read_parquet(files.MOTOR.path(space, DCOR_ROWS))
    attributes, premium = book[["sex", "age"]], book["premium"]
    (ours,) = time_calls(lambda: DependencePenalty(attributes).value(premium), rounds=50)
    yield Outcome("dcor's CCdCov of 10,000 rows, over ours", theirs / ours, at_least=500)


def screening(space: Workspace) -> Iterator[Outcome]:
    book = _book(_SCREENED_ROWS)
    groups = {"sex": 2, "origin": 5, "region": 20}
    screens = [partial(_screen, book, attribute) for attribute in groups]
    fit, *times = time_calls(partial(_fit, book), *screens, rounds=2, clock=process_time)
    for count, seconds in zip(groups.values(), times, strict=True):
        about = f"Screening 20 inputs on 50,000 rows for {count} groups, over a LightGBM fit"
        yield Outcome(about, seconds / fit, at_most=8)


def drivers(space: Workspace) -> Iterator[Outcome]:
    """Their cost is what a blocked check takes beyond one that passes."""
    small, large = _book(_SCREENED_ROWS), _book(10 * _SCREENED_ROWS)
    model = _fit(small)

    def gate(book: pd.DataFrame, blocks: bool) -> None:
        gap = check("mean_score_difference", within=0.001 if blocks else 0.9)
        result = fairgate.check({"fairgate": 1, **MODELLED, "checks": {"gap": gap}}, book, model)
        if bool(result.checks[0].drivers) != blocks:
            raise JobError("only the blocked check should have drivers")

    works = [partial(gate, book, blocks) for book in (small, large) for blocks in (False, True)]
    costs = np.diff(time_calls(*works, rounds=4, clock=process_time))[::2]
    yield Outcome("Drivers on 500,000 rows, over 50,000", costs[1] / costs[0], at_most=1.5)


def _book(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    book = pd.DataFrame(random.normal(size=(rows, len(_INPUTS))), columns=_INPUTS)
    book["x19"] = random.integers(0, 2000, rows)
    tilt = book.x0 + book.x1 * book.x2 + random.logistic(size=rows)
    risk = book[_INPUTS[:8]].sum(axis=1) / 2 + random.logistic(size=rows)
    return book.assign(
        sex=np.where(tilt > 0, "female", "male"),
        origin=np.digitize(tilt, [-2, 0, 1, 3]),
        region=pd.qcut(tilt, 20, labels=False),
        default=(risk > 1.5).astype(int),
    )


def _fit(book: pd.DataFrame) -> lightgbm.Booster:
    rows = lightgbm.Dataset(book[_INPUTS], book["default"])
    return lightgbm.train({"objective": "binary", "verbose": -1}, rows)


def _screen(book: pd.DataFrame, attribute: str) -> None:
    policy = {
        "fairgate": 1,
        "outcome": MODELLED["outcome"],
        "protected": {attribute: {}},
        "checks": {"proxies": check("proxy_strength", inputs=_INPUTS, max=0.25)},
    }
    fairgate.check(policy, book)
