"""Validates against the schema, in plain words, and carries on past mistakes to find more."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fairgate.errors import suggest
from fairgate.policy.document import KeyPath, Problem
from fairgate.policy.schema import LANGUAGE_VERSION, Policy

_EXPECTED = {
    "dict_type": "keys with values, as in {key: value}",
    "model_type": "keys with values, as in {key: value}",
    "list_type": "a list, as in [a, b]",
    "string_type": "a single value",
    "float_type": "a number",
    "float_parsing": "a number, such as 0.8",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
    "too_short": "at least one item",
}
_PATTERNS = {"link": "an http or https address", "sha256": "64 hexadecimal digits in lower case"}
_REMEDIES = {
    "fairgate": "Begin the policy with `fairgate: 1`.",
    "checks": "Add one; `fairgate explain` lists the metrics.",
    "higher_is": "Write `worse` for a default probability or a price, `better` for points.",
    "favourable": "Write the label that is good for the customer.",
    "favourable_if": "Write the cut-off, such as `score < 0.2`.",
    "basis": "Write `rate` for a score per unit of exposure, or `total` for the whole row.",
    "metric": "`fairgate explain` lists the metrics.",
}


def validate_policy(content: dict[str, Any]) -> tuple[Policy, list[Problem], list[KeyPath]]:
    """The sound part of the policy, the mistakes in the rest, and the keys that were cut out."""
    content = deepcopy(content)
    if isinstance(protected := content.get("protected"), dict):
        content["protected"] = {name: spec or {} for name, spec in protected.items()}
    problems = list(_remove_blanks(content, ()))
    broken = [problem.path for problem in problems]
    stand_ins: dict[str, Any] = {}
    while True:
        try:
            return Policy.model_validate(stand_ins | content), problems, broken
        except ValidationError as error:
            mistakes = error.errors()
        if not stand_ins:
            blank = set(broken)
            problems += [describe(each, Policy) for each in mistakes if each["loc"] not in blank]
        stand_ins = {"fairgate": LANGUAGE_VERSION, "checks": {}}
        broken += [_cut_out(content, mistake["loc"]) for mistake in mistakes]


def describe(
    mistake: ErrorDetails, model: type[BaseModel], also_known: tuple[str, ...] = ()
) -> Problem:
    path = mistake["loc"]
    keys = [key for key in path if isinstance(key, str)]
    key, typed = keys[-1] if keys else "options", mistake["input"]
    found = f", not {typed!r}" if isinstance(typed, str) else ""
    match mistake["type"]:
        case "extra_forbidden":
            known = [*_keys_at(model, path[:-1]), *also_known]
            message = f"unknown key {key!r}. {suggest(key, known)}"
        case "missing":
            inside = f" from {keys[-2]!r}" if len(keys) > 1 else ""
            message = f"{key!r} is missing{inside}. {_REMEDIES.get(key, 'Add it.')}"
        case "value_error":
            message = f"{key}: {mistake['ctx']['error']}"
        case "string_pattern_mismatch" if key in _PATTERNS:
            message = f"{key!r} takes {_PATTERNS[key]}{found}."
        case "literal_error":
            message = f"{key!r} takes {mistake['ctx']['expected']}{found}."
        case kind if kind in _EXPECTED:
            message = f"{key!r} takes {_EXPECTED[kind]}{found}."
        case _:
            message = f"{key!r} {mistake['msg'].removeprefix('Input ')}{found}."
    return Problem(path, message)


def _remove_blanks(node: Any, path: KeyPath) -> Iterator[Problem]:
    """A key left blank is a mistake, even where leaving the key out would be fine."""
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _remove_blanks(item, (*path, index))
    if not isinstance(node, dict):
        return
    for key, value in list(node.items()):
        if value is None:
            del node[key]
            yield Problem((*path, key), f"{key!r} is blank. {_REMEDIES.get(key, 'Fill it in.')}")
        yield from _remove_blanks(value, (*path, key))


def _cut_out(content: dict[str, Any], path: KeyPath) -> KeyPath:
    """Delete the deepest key on the path that exists, and return its path."""
    parent, node, depth = content, content, 0
    while depth < len(path) and isinstance(node, dict) and path[depth] in node:
        parent, node, depth = node, node[str(path[depth])], depth + 1
    if depth:
        del parent[str(path[depth - 1])]
    return path[: depth or 1]


def _keys_at(model: type[BaseModel], path: KeyPath) -> list[str]:
    for key in path:
        if isinstance(key, str) and key in model.model_fields:
            model = _model_in(model.model_fields[key].annotation) or model
    return list(model.model_fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
