"""Small books and policies for tests."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import fairgate

ROOT = Path(__file__).parent.parent
FOUR_FIFTHS = {"metric": "disparate_impact_ratio", "min": 0.8}
SCORED = {
    "score": {"column": "score", "higher_is": "worse"},
    "decision": {"favourable_if": "score < 0.3"},
    "outcome": {"column": "default", "favourable": 0},
}


def approvals(groups=None):
    """From {label: (approved, rows)}. By default women are approved half as often as men."""
    groups = groups or {"male": (300, 500), "female": (150, 500)}
    rows = [
        (label, int(row < approved))
        for label, (approved, size) in groups.items()
        for row in range(size)
    ]
    return pd.DataFrame(rows, columns=["sex", "approved"])


def scored_book(seed=0, rows=2000):
    """Calibrated default probabilities, somewhat higher for women."""
    random = np.random.default_rng(seed)
    sex = random.choice(["female", "male"], rows)
    income = random.normal(size=rows)
    score = 1 / (
        1 + np.exp(1.2 - 0.3 * (sex == "female") + 0.5 * income + random.normal(size=rows))
    )
    return pd.DataFrame(
        {
            "sex": sex,
            "region": random.choice(["east", "north", "west"], rows),
            "age": random.integers(18, 80, rows),
            "income": income,
            "score": score.round(3),
            "default": (random.random(rows) < score).astype(int),
            "weight": random.integers(1, 4, rows),
        }
    )


def policy(check=FOUR_FIFTHS, **sections):
    """One check on the column `approved` by sex. A section given as None is left out."""
    whole = {
        "fairgate": 1,
        "decision": {"column": "approved", "favourable": 1},
        "protected": {"sex": {}},
        "checks": {"gate": check},
    }
    return {key: value for key, value in (whole | sections).items() if value is not None}


def gate(data, check=FOUR_FIFTHS, *, model=None, **sections):
    return fairgate.check(policy(check, **sections), data=data, model=model)


def finding(result, *group):
    """The first check's finding on a group, or on the whole book."""
    (found,) = (each for each in result.checks[0].findings if each.group == (list(group) or None))
    return found


def write_gate(folder, frame=None, check=FOUR_FIFTHS, **sections):
    """Writes book.csv and policy.yaml, and returns the policy's path."""
    (approvals() if frame is None else frame).to_csv(folder / "book.csv", index=False)
    path = folder / "policy.yaml"
    path.write_text(yaml.safe_dump(policy(check, data="book.csv", **sections), sort_keys=False))
    return path
