"""A case for each family of metrics."""

from functools import partial

from benchmarks import books, files, models
from benchmarks.cases.gate import (
    EVERY_GROUPING,
    GATE,
    MODELLED,
    THREE_RATES,
    Gate,
    check,
    each_by,
)
from benchmarks.workspace import Workspace

SIX_RATES = [
    *THREE_RATES,
    check("denial_odds_ratio", max=2),
    check("equalized_odds_difference", within=0.1),
    check("predictive_parity_difference", within=0.05),
]
MEANS = [
    check("mean_score_difference", within=0.05),
    check("mean_score_ratio", within=0.15),
    check("standardized_mean_difference", within=0.3),
]
AUC = check("auc", min=0.6)
SUFFICIENCY = check("sufficiency_ratio", within=0.15)
DISTANCE = check("distance_correlation", max=0.1)
BLOCKED_GAP = check("mean_score_difference", within=0.001)

_PRICES = {"score": {"column": "premium", "higher_is": "worse"}, "outcome": {"column": "claims"}}
_MOTOR = _PRICES | {
    "score": _PRICES["score"] | {"basis": "rate"},
    "exposure": "years",
    "protected": {
        "sex": {},
        "age": {},
        "band": {"column": "age", "bands": [25, 40, 60]},
        "year": {"column": "age", "kind": "label"},
    },
}
motor = partial(Gate, file=files.MOTOR, roles=_MOTOR)
modelled = partial(Gate, file=files.APPLICANTS, roles=MODELLED, model=models.LIGHTGBM)
_by_band = partial(each_by, [["sex", "band"]])
_by_all = partial(each_by, EVERY_GROUPING)


def _name_baseline(policy: dict, space: Workspace, rows: int) -> None:
    baseline = {"baseline": str(files.EARLIER.path(space, rows))}
    policy["checks"] = {name: each | baseline for name, each in policy["checks"].items()}


def _guess_ethnicity(policy: dict, space: Workspace, rows: int) -> None:
    policy["protected"] = {"ethnicity": {"reference": "white", "label_accuracy": [0.55, 0.75]}}


def _look_up_ethnicity(policy: dict, space: Workspace, rows: int) -> None:
    ethnicity = {
        "reference": "white",
        "probabilities": {group: group for group in books.ETHNICITIES},
        "lookup": {"path": str(files.CENSUS.path(space, rows)), "key": "postcode"},
        "area": "postcode",
    }
    policy["protected"] = {"ethnicity": ethnicity}


_estimated = partial(Gate, checks=MEANS[1:2], file=files.POSTCODES, roles=_PRICES)

PRICING = motor(
    "pricing",
    "Sufficiency and distance correlation by sex and year of age",
    [SUFFICIENCY | {"by": [["sex", "year"]]}, DISTANCE | {"by": [["sex", "age"]]}],
)
METRICS = [
    GATE,
    Gate(
        "rates",
        "Every other metric of decisions, and representation",
        _by_all(
            [
                *SIX_RATES[3:],
                check("f1", min=0.7),
                check("accuracy", min=0.7),
                check("theil_index", max=0.3),
                check("representation", min=0.001),
            ]
        ),
    ),
    Gate("scores", "Mean scores and Brier", _by_all([*MEANS, check("brier", max=0.2)])),
    Gate(
        "adjusted",
        "A gap after three controls",
        [check("adjusted_difference", controls=["debt", "tenure", "region"], within=0.1)],
        files.APPLICANTS,
        {"decision": {"column": "default", "favourable": 0}, "protected": {"sex": {}}},
    ),
    Gate(
        "ranking",
        "AUC by race, and Gini",
        [AUC | {"by": "race"}, check("gini", min=0.2)],
    ),
    PRICING,
    motor(
        "calibration",
        "Calibration, separation and deviance of prices",
        _by_band(
            [
                check("calibration_ratio", within=0.15, bands=5),
                check("separation_ratio", within=0.5),
                check("deviance", max=0.6, family="poisson"),
            ]
        ),
    ),
    motor("dependence", "CCdCov by sex and age", [check("ccdcov", by=[["sex", "age"]], max=0.001)]),
    motor("divergence", "Jensen-Shannon divergence", _by_band([check("js_divergence", max=0.02)])),
    Gate(
        "subgroups",
        "The worst subgroup's impact ratio",
        [check("worst_subgroup", of="disparate_impact_ratio", min=0.8)],
    ),
    Gate(
        "population",
        "Stability against a second file as large",
        [check("population_stability", max=0.1)],
        amend=_name_baseline,
    ),
    Gate(
        "vif",
        "Four inputs",
        [check("vif", inputs=books.INPUTS, max=10)],
        files.APPLICANTS,
        {"outcome": MODELLED["outcome"]},
    ),
    _estimated("guessed", "Mean price by a guessed label", amend=_guess_ethnicity),
    _estimated("looked-up", "Mean price by postcodes' shares", amend=_look_up_ethnicity),
    modelled(
        "proxies",
        "A model's forbidden inputs and proxy strength",
        [check("forbidden_inputs", max=0), check("proxy_strength", max=0.25)],
    ),
    modelled(
        "counterfactual",
        "Stability along a causal graph",
        [check("counterfactual_stability", causes={"income": ["sex"]}, epsilon=0.2, min=0.9)],
    ),
    modelled("drivers", "A blocked gap, and the inputs that carry it", [BLOCKED_GAP]),
]
