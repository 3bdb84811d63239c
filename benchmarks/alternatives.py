"""Sets the search beside plain LightGBM fits, and beside fairlearn's ExponentiatedGradient.

All use the Taiwan accounts, the example's inputs and settings, and age bands at 25 and 50.
"""

from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import lightgbm
import numpy as np
import pandas as pd
from fairlearn.reductions import DemographicParity, ExponentiatedGradient

from fairgate.alternatives import ApprovalPenalty, Logistic, lightgbm_objective, search

EXAMPLE = Path(__file__).parent.parent / "examples" / "credit"
NOT_INPUTS = ["id", "default", "sex", "age", "marriage"]
SETTINGS = {"learning_rate": 0.05, "num_leaves": 15, "min_child_samples": 100, "verbose": -1}
BANDS = [25, 50]
APPROVED = 0.9
STRENGTHS = (0, 2, 4, 6, 10, 15, 30)
BOUNDS = (0.02, 0.01, 0.002)


def timed(work):
    """Processor time, so that neither threads nor a busy machine favour either side."""
    started = process_time()
    return work(), process_time() - started


def inputs_of(accounts):
    inputs = accounts.drop(columns=NOT_INPUTS)
    return inputs.assign(education=inputs["education"].astype("category").cat.codes)


def learner():
    return lightgbm.LGBMClassifier(n_estimators=100, n_jobs=1, **SETTINGS)


def judged(accounts, approved):
    """Accuracy, the widest gap in approval rates, and the rate. `approved` may be a chance."""
    rates = pd.Series(approved).groupby(np.digitize(accounts["age"], BANDS)).mean()
    right = np.where(accounts["default"], 1 - approved, approved)
    return right.mean(), np.ptp(rates), approved.mean()


def penalised(train, strength):
    loss, groups = Logistic(), np.digitize(train["age"], BANDS)
    penalty = ApprovalPenalty(groups, approval_rate=APPROVED, width=0.06)
    objective = lightgbm_objective(loss, penalty, strength, learning_rate=SETTINGS["learning_rate"])
    start = np.full(len(train), loss.start(train["default"]))
    data = lightgbm.Dataset(inputs_of(train), train["default"], init_score=start)
    booster = lightgbm.train(SETTINGS | {"objective": objective, "num_threads": 1}, data, 100)

    def approve(accounts, rate):
        margins = booster.predict(inputs_of(accounts))
        return 1.0 * (margins < np.quantile(margins, rate))

    return approve


def reduced(train, bound):
    """Its decisions are random, so it is judged by their expectation, which has no such noise."""
    model = ExponentiatedGradient(learner(), DemographicParity(difference_bound=bound))
    groups = np.digitize(train["age"], BANDS)
    model.fit(inputs_of(train), train["default"], sensitive_features=groups)
    mixture = [(share, model.predictors_[at]) for at, share in model.weights_.items() if share]
    return lambda accounts: 1 - sum(w * each.predict(inputs_of(accounts)) for w, each in mixture)


def beside_fairlearn(folds):
    """Means over the folds. Our accuracy is read off our curve at fairlearn's gap and rate."""
    ours = [[timed(partial(penalised, train, each)) for each in STRENGTHS] for train, _ in folds]
    our_seconds = np.mean([seconds for fold in ours for _, seconds in fold])
    print("bound     gap  approved  by chance  accuracy: fairlearn  fairgate  time: ours / theirs")
    for bound in BOUNDS:
        theirs, curves = [], []
        for (train, held_out), candidates in zip(folds, ours, strict=True):
            predict, seconds = timed(partial(reduced, train, bound))
            chance = predict(held_out)
            by_chance = np.mean((chance > 1e-9) & (chance < 1 - 1e-9))
            theirs.append([*judged(held_out, chance), by_chance, seconds])
            curves.append([judged(held_out, own(held_out, chance.mean())) for own, _ in candidates])
        accuracy, gap, rate, by_chance, seconds = np.mean(theirs, axis=0)
        curve = np.mean(curves, axis=0)
        curve = curve[np.argsort(curve[:, 1])]
        matched = np.interp(gap, curve[:, 1], curve[:, 0], left=np.nan)
        print(
            f"{bound:<6} {gap:6.4f} {rate:9.1%} {by_chance:10.1%} {accuracy:20.4f} {matched:9.4f}"
            f"  {our_seconds:.2f} s / {seconds:.2f} s = {our_seconds / seconds:.3f}"
        )


def default_search(train, folder):
    inputs = inputs_of(train)
    fit = median(timed(lambda: learner().fit(inputs, train["default"]))[1] for _ in range(7))
    found, seconds = timed(lambda: search(EXAMPLE / "alternatives.yaml", train))
    seconds += timed(lambda: found.save(folder))[1]
    print(f"{found}\nIt took {seconds:.1f} s: {seconds / fit:.0f} plain fits of {fit:.2f} s.\n")


if __name__ == "__main__":
    everyone = pd.read_parquet(EXAMPLE / "taiwan_credit.parquet")
    third = everyone["id"] % 3
    thirds = [(everyone[third != each], everyone[third == each]) for each in range(3)]
    with TemporaryDirectory() as scratch:
        default_search(thirds[0][0], scratch)
    beside_fairlearn(thirds)
