"""Books with a proxy in them, and gated models that use it."""

import lightgbm
import numpy as np
import pandas as pd
import yaml

INPUTS = ["income", "debt", "hobby", "region"]
SETTINGS = {"num_leaves": 6, "learning_rate": 0.2, "min_data_in_leaf": 40, "verbose": -1}
CREDIT = {
    "score": {"higher_is": "worse"},
    "decision": {"favourable_if": "score < 0.3"},
    "outcome": {"column": "default", "favourable": 0},
    "checks": {"gate": {"metric": "disparate_impact_ratio", "min": 0.8}},
}
PRICING = {
    "score": {"higher_is": "worse", "basis": "rate"},
    "outcome": {"column": "claims"},
    "exposure": "years",
    "checks": {"gate": {"metric": "mean_score_ratio", "within": 0.1}},
}


def people(rows=4500, seed=0):
    """Women default and claim more, and `hobby` is a proxy for sex with no effect of its own."""
    random = np.random.default_rng(seed)
    is_female = random.random(rows) < 0.4
    income, debt, years = *random.normal(size=(2, rows)), random.uniform(0.2, 1, rows)
    region = random.choice(["east", "north", "west"], rows)
    risk = -1.3 - 0.8 * income + 0.5 * debt + 0.9 * is_female + 0.4 * (region == "east")
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "sex": np.where(is_female, "female", "male"),
            "age": random.integers(18, 80, rows),
            "income": income,
            "debt": debt,
            "hobby": 2.5 * is_female + random.normal(size=rows),
            "region": pd.Categorical(region),
            "years": years,
            "default": (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int),
            "claims": random.poisson(years * np.exp(risk / 2)),
        }
    )


def write_case(folder, base=CREDIT, frame=None, settings=None, **sections):
    """Writes train.parquet, holdout.parquet, model.txt and policy.yaml, and returns the last."""
    frame = people() if frame is None else frame
    train, held_out = frame[frame["id"] % 3 > 0], frame[frame["id"] % 3 == 0]
    train.to_parquet(folder / "train.parquet", index=False)
    held_out.to_parquet(folder / "holdout.parquet", index=False)
    if base is PRICING:
        objective, target, weight = "poisson", train["claims"] / train["years"], train["years"]
    else:
        objective, target, weight = "binary", train["default"].fillna(0), None
    data = lightgbm.Dataset(train[INPUTS], target, weight=weight)
    parameters = SETTINGS | {"objective": objective} | (settings or {})
    lightgbm.train(parameters, data, 25).save_model(folder / "model.txt")
    policy = {"fairgate": 1, "data": "holdout.parquet", "model": "model.txt"}
    policy |= {"protected": {"sex": {}}} | base | sections
    path = folder / "policy.yaml"
    path.write_text(yaml.safe_dump({k: v for k, v in policy.items() if v}, sort_keys=False))
    return path
