import json

import jsonschema
import pytest
import yaml

from fairgate.report.json import render_json
from schemas.generate import schemas
from tests.books import FOUR_FIFTHS, ROOT, approvals, gate, policy


def shipped(name):
    return json.loads((ROOT / "schemas" / name).read_text())


@pytest.mark.parametrize("name", ["policy.schema.json", "result.schema.json"])
def test_the_shipped_schema_is_current(name):
    assert shipped(name) == schemas()[name], "run `make schemas`"


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*/*.yaml")), ids=lambda path: path.name)
def test_editors_accept_the_examples(path):
    jsonschema.validate(yaml.safe_load(path.read_text()), shipped("policy.schema.json"))


@pytest.mark.parametrize(
    "check",
    [
        FOUR_FIFTHS | {"mn": 1},
        {"metric": "aucc", "min": 1},
        {"metric": "adjusted_difference", "min": 0},
    ],
)
def test_editors_flag_mistakes(check):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(policy(check), shipped("policy.schema.json"))


def test_a_result_fits_its_schema():
    result = gate(approvals({"male": (300, 500), "female": (0, 500), "other": (1, 3)}))
    jsonschema.validate(json.loads(render_json(result)), shipped("result.schema.json"))
