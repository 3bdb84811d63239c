"""Writes the JSON Schemas in this folder from the pydantic models. Run it with `make schemas`."""

import json
from pathlib import Path

from fairgate.evidence.record import Evidence
from fairgate.policy.json_schema import policy_schema
from fairgate.registry import installed

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schemas() -> dict[str, object]:
    return {
        "policy.schema.json": DIALECT | policy_schema(installed().metrics),
        "result.schema.json": DIALECT | Evidence.model_json_schema(mode="serialization"),
    }


if __name__ == "__main__":
    for name, schema in schemas().items():
        Path(__file__).with_name(name).write_text(json.dumps(schema, indent=2) + "\n")
