"""The policy's JSON Schema, with each metric's options, for completion in editors."""

from collections.abc import Mapping
from typing import Any

from fairgate.extensions import Metric
from fairgate.policy.schema import Policy


def policy_schema(metrics: Mapping[str, Metric]) -> dict[str, Any]:
    schema = Policy.model_json_schema()
    definitions = schema["$defs"]
    definitions["Attribute"]["type"] = ["object", "null"]
    # What a policy inherits, it need not repeat.
    schema["required"].remove("checks")
    schema["anyOf"] = [{"required": ["checks"]}, {"required": ["extends"]}]
    schema["if"] = {"required": ["extends"]}
    each_check = {"additionalProperties": {"required": definitions["Check"].pop("required")}}
    schema["else"] = {"properties": {"checks": each_check}}
    check = definitions["Check"]
    check["additionalProperties"] = False
    check["properties"]["metric"] = {
        "oneOf": [{"const": name, "description": metrics[name].summary} for name in sorted(metrics)]
    }
    check["allOf"] = []
    for name in sorted(metrics):
        options = metrics[name].options.model_json_schema()
        definitions |= options.pop("$defs", {})
        for key in options["properties"]:
            check["properties"].setdefault(key, {})
        if options["properties"]:
            rules = {key: options[key] for key in ("properties", "required") if key in options}
            check["allOf"].append(
                {
                    "if": {"properties": {"metric": {"const": name}}, "required": ["metric"]},
                    "then": rules,
                }
            )
    return schema
