"""Sets the search beside plain LightGBM fits, and beside fairlearn's ExponentiatedGradient.

All use the Taiwan accounts, the example's inputs and settings, and age bands at 25 and 50.
"""

from collections.abc import Iterator
from functools import partial
from statistics import median
from time import process_time

import lightgbm
import numpy as np
import pandas as pd
from fairlearn.reductions import DemographicParity, ExponentiatedGradient

from benchmarks.targets.target import Outcome
from benchmarks.workspace import CREDIT_EXAMPLE, Workspace
from fairgate.alternatives import ApprovalPenalty, Logistic, lightgbm_objective, search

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


def reductions(space: Workspace) -> Iterator[Outcome]:
    """Means over the folds. Our accuracy is read off our curve at fairlearn's gap and rate."""
    folds, leads, shares = thirds(), [], []
    ours = [[timed(partial(penalised, train, each)) for each in STRENGTHS] for train, _ in folds]
    our_seconds = np.mean([seconds for fold in ours for _, seconds in fold])
    print("bound     gap  approved  by chance  accuracy: fairlearn  fairgate")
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
        )
        leads.append(matched - accuracy)
        shares.append(our_seconds / seconds)
    note = f"worst of {len(BOUNDS)} bounds"
    yield Outcome("A candidate, over ExponentiatedGradient", max(shares), at_most=0.2, note=note)
    about = "Its accuracy less ExponentiatedGradient's, at equal disparity"
    yield Outcome(about, np.min(leads), at_least=0, unit="", note=note)


def default_search(space: Workspace) -> Iterator[Outcome]:
    train, _ = thirds()[0]
    inputs = inputs_of(train)
    fit = median(timed(lambda: learner().fit(inputs, train["default"]))[1] for _ in range(7))
    policy = CREDIT_EXAMPLE / "alternatives.yaml"
    _, seconds = timed(lambda: search(policy, train).save(space.scratch / "search"))
    yield Outcome("The default search on Taiwan cards, over a fit", seconds / fit, at_most=100)


def thirds() -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    everyone = pd.read_parquet(CREDIT_EXAMPLE / "taiwan_credit.parquet")
    third = everyone["id"] % 3
    return [(everyone[third != each], everyone[third == each]) for each in range(3)]
