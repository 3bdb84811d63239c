"""Runs searches on the cases of `alternative_books`, and reads what they saved."""

import json

import pandas as pd

import fairgate
from fairgate.alternatives import search
from fairgate.inputs import prepare_inputs
from fairgate.policy.loading import load_policy
from fairgate.registry import installed


def searched(policy, **options):
    found = search(policy, options.pop("train", policy.with_name("train.parquet")), **options)
    return found, found.save(policy.with_name("out"))


def quick(policy, **options):
    return searched(policy, **{"methods": ["group-penalty"], "most_shortlisted": 1} | options)


def finals(found):
    return {attempt.name: trial for attempt, trial in found.shortlist}


def halves(folder):
    return [pd.read_parquet(folder / f"{name}.parquet") for name in ("train", "holdout")]


def scores_of(folder):
    """Through the saved policy's own loader."""
    loaded = load_policy(folder / "policy.yaml", installed().metrics)
    return prepare_inputs(
        loaded, None, None, installed(), trust_model=False, is_held=True
    ).portfolio.book.roles


def assert_reproduced(found, out):
    for attempt, trial in found.shortlist:
        folder = out / attempt.folder
        again = fairgate.check(folder / "policy.yaml").model_dump(mode="json")
        reported = json.loads((folder / "findings.json").read_text())
        assert (again["checks"], again["model"]) == (reported["checks"], reported["model"])
        assert again["verdict"] == trial.verdict
