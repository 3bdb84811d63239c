"""Books and policies of awkward shapes."""

from itertools import cycle

from benchmarks import files, models
from benchmarks.cases.gate import EVERY_GROUPING, LENDING, THREE_RATES, Gate, check, each_by
from benchmarks.cases.metrics import AUC, DISTANCE, MEANS, SIX_RATES, SUFFICIENCY, modelled
from benchmarks.workspace import LARGE

_BRANCHES = {"file": files.MANY_GROUPS, "roles": LENDING | {"protected": {"branch": {}}}}


def _shifted(original: dict, steps: int) -> dict:
    """No two checks are alike, so none can borrow another's verdict."""
    limits = original.keys() - {"metric"}
    return original | {key: round(original[key] + steps / 5000, 4) for key in limits}


MANY_CHECKS = Gate(
    "100-checks",
    "Six rate metrics by sex, race and both, each with many tolerances",
    each_by(EVERY_GROUPING, list(map(_shifted, cycle(SIX_RATES), range(100)))),
)
SHAPES = [
    Gate("500-groups", "Three rate metrics", THREE_RATES, **_BRANCHES),
    Gate(
        "500-groups-scores",
        "Mean score, calibration and sufficiency",
        [MEANS[1], check("calibration_ratio", within=0.3), SUFFICIENCY],
        **_BRANCHES,
    ),
    modelled(
        "200-inputs",
        "A model's impact ratio, forbidden inputs, proxy strength and VIF",
        [
            check("disparate_impact_ratio", min=0.5),
            check("forbidden_inputs", max=0),
            check("proxy_strength", max=0.25),
            check("vif", max=10),
        ],
        file=files.WIDE,
        model=models.WIDE,
        skipped={LARGE: "not run: a file of 5 GB"},
    ),
    MANY_CHECKS,
    Gate(
        "ties",
        "AUC, sufficiency and distance correlation of ten grades, by race",
        each_by(["race"], [AUC, SUFFICIENCY, DISTANCE]),
        files.TIED,
    ),
    Gate(
        "weights",
        "Three rate metrics and mean scores, by sex, race and both",
        each_by(EVERY_GROUPING, THREE_RATES + MEANS),
        files.WEIGHTED,
        LENDING | {"weight": "weight"},
    ),
]
