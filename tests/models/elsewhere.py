"""Scores in a process that has none of a model's files or modules."""

import pickle
import subprocess
import sys

import cloudpickle
import pyarrow as pa

from fairgate.data.dataset import Dataset
from fairgate.data.request import Table
from fairgate.models.loading import load_model
from fairgate.policy.model import ModelSpec
from fairgate.policy.schema import Policy
from fairgate.registry import installed

_OUTCOME = {"column": "default", "favourable": "0"}
POLICY = Policy.model_validate(
    {"fairgate": 1, "score": {"higher_is": "worse"}, "outcome": _OUTCOME, "checks": {}}
)
_SCRIPT = """
import pickle, sys
sent, dataset, policy = pickle.load(sys.stdin.buffer)
scores = [pickle.loads(each).model.score(dataset, policy).values for each in sent]
pickle.dump(scores, sys.stdout.buffer)
"""


def loaded(source, **options):
    return load_model(source, ModelSpec(**options), installed(), trusted=True)


def dataset_of(frame):
    table = pa.table(frame)
    return Dataset("the book", Table(dict(zip(table.column_names, table.columns, strict=True))))


def scores_elsewhere(sent, frame):
    """`sent` are pickled models."""
    given = cloudpickle.dumps((sent, dataset_of(frame), POLICY))
    return pickle.loads(subprocess.check_output([sys.executable, "-c", _SCRIPT], input=given))
