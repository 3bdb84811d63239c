"""Repeats Baumann and Loi's study on French motor data: a blind model against an aware one.

The groups are vehicles of 10 years or more and newer ones. One model omits the vehicle's age, and
the other uses it. Each is gated on equal mean prices and on sufficiency.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import fairgate

OPENML_ID = 41214
BLIND = "claims ~ C(power) + fuel + bs(driver_age, df=6) + np.log(density) + region"
MODELS = {"blind": BLIND, "aware": f"{BLIND} + C(vehicle_class)"}
CHECKS = {
    "parity": {"metric": "mean_score_ratio", "within": 0.15},
    "sufficiency": {"metric": "sufficiency_ratio", "within": 0.15},
    "deviance": {"metric": "deviance", "max": 0.65},
}


def read(file: Path | None) -> pd.DataFrame:
    if file:
        return pd.read_csv(file) if file.suffix == ".csv" else pd.read_parquet(file)
    from sklearn.datasets import fetch_openml

    return fetch_openml(data_id=OPENML_ID, as_frame=True).frame


def prepare(raw: pd.DataFrame) -> pd.DataFrame:
    years, vehicle_age = raw.Exposure.clip(upper=1), raw.VehAge.astype(int)
    return pd.DataFrame(
        {
            "years": years,
            "claims": np.minimum(raw.ClaimNb.astype(float), 15 * years),
            "power": raw.VehPower.astype(int).clip(upper=10),
            "fuel": raw.VehGas.astype("category"),
            "driver_age": raw.DrivAge.astype(int).clip(upper=85),
            "density": raw.Density.astype(float),
            "region": raw.Region.astype("category"),
            "vehicle_age": vehicle_age,
            "vehicle_class": np.digitize(vehicle_age, [1, 5, 10, 15]),
        }
    )


def gate(holdout: pd.DataFrame, model: str) -> fairgate.Result:
    policy = {
        "fairgate": 1,
        "name": model,
        "score": {"column": model, "higher_is": "worse", "basis": "rate"},
        "outcome": {"column": "claims"},
        "exposure": "years",
        "protected": {"vehicle_age": {"bands": [10], "reference": "<10"}},
        "checks": CHECKS,
    }
    return fairgate.check(policy, data=holdout)


def main(file: Path | None) -> None:
    book = prepare(read(file))
    held_out = np.random.default_rng(0).random(len(book)) < 0.2
    training, holdout = book[~held_out], book[held_out]
    for model, formula in MODELS.items():
        fitted = smf.poisson(formula, training, exposure=training.years).fit(disp=False)
        rate = fitted.predict(holdout, exposure=np.ones(len(holdout)))
        for check in gate(holdout.assign(**{model: rate}), model).checks:
            found = check.findings[0]
            figures = f"{found.value:.3f} ({found.low:.3f} to {found.high:.3f})"
            print(f"{model}  {check.id:11}  {figures}  {check.verdict}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, help="freMTPL2freq as Parquet or CSV. Default: from OpenML."
    )
    main(parser.parse_args().file)
