"""Models with known verdicts, and a registry to keep them in."""

from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import lightgbm
import numpy as np
import pandas as pd

from tests.books import FOUR_FIFTHS, write_gate

ROLES = {
    "score": {"higher_is": "worse"},
    "decision": {"favourable_if": "score < 0.5"},
    "outcome": {"column": "default", "favourable": 0},
}
# Of 500 men and 500 women, a model that learns each column approves this many.
_APPROVED = {"pass": (300, 300), "warn": (350, 310), "inconclusive": (20, 19), "fail": (300, 150)}


def book():
    place, is_male = np.tile(np.arange(500), 2), np.repeat([True, False], 500)
    risks = {name: place >= np.where(is_male, *counts) for name, counts in _APPROVED.items()}
    frame = pd.DataFrame(risks).astype(float)
    return frame.assign(sex=np.where(is_male, "male", "female"), default=risks["pass"].astype(int))


def write_policy(folder, check=FOUR_FIFTHS | {"warn": {"min": 0.9}}, **sections):
    return write_gate(folder, book(), check, **ROLES | sections)


@cache
def booster(verdict):
    rows = lightgbm.Dataset(book()[[verdict]], book()[verdict])
    settings = {"objective": "binary", "learning_rate": 0.5, "verbose": -1}
    return lightgbm.train(settings, rows, 10)


class Registry:
    def __init__(self, name, artefacts, command):
        import mlflow

        self.name, self.artefacts, self.command = name, artefacts, command
        self.client = mlflow.MlflowClient()
        self.client.create_registered_model(name)
        self.training = self.client.create_experiment(name)

    def add(self, verdict="pass", tags=None):
        """Registers a LightGBM model that gets this verdict, and returns its URI."""
        return self.register(self.saved("lightgbm", booster(verdict)), tags)

    def saved(self, flavour, *model, **options):
        import mlflow

        folder = Path(mkdtemp(dir=Path.cwd()), "model")
        getattr(mlflow, flavour).save_model(*model, path=folder, pip_requirements=[], **options)
        return folder

    def register(self, folder, tags=None):
        run = self.client.create_run(self.training).info
        self.client.log_artifacts(run.run_id, str(folder), "model")
        source = f"{run.artifact_uri}/model"
        version = self.client.create_model_version(self.name, source, run.run_id, tags)
        return f"models:/{self.name}/{version.version}"

    def version(self, uri):
        return self.client.get_model_version(self.name, uri.rpartition("/")[2])

    def files(self, uri):
        """Where the server keeps a version's files, or a bundle's."""
        if uri.startswith("runs:/"):
            (found,) = self.artefacts.glob(f"*/{uri.split('/')[1]}/artifacts/bundle")
            return found
        return self.artefacts / self.version(uri).source.partition(":/")[2]

    def holder(self, alias="champion"):
        number = self.client.get_registered_model(self.name).aliases.get(alias)
        return number and f"models:/{self.name}/{number}"

    def bypass(self, uri, alias="champion"):
        self.client.set_registered_model_alias(self.name, alias, self.version(uri).version)

    def promote(self, uri, *options, alias="champion"):
        return self.command("promote", uri, "--alias", alias, "--policy", "policy.yaml", *options)

    def audit(self, *options):
        return self.command("audit-registry", self.name, *options)
