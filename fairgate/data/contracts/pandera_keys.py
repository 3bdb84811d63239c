"""Finds what pandera would pass over in a schema file, such as a misspelt rule."""

import re
from collections.abc import Collection, Iterator
from inspect import signature
from typing import Any

from pandera.pandas import Check

from fairgate.errors import suggest
from fairgate.policy.document import KeyPath, Problem

_NOTES = ("name", "title", "description")
_SHARED = (*_NOTES, "dtype", "checks", "coerce", "unique", "report_duplicates")
_TABLE = (
    *(*_SHARED, "schema_type", "version", "api", "dataframe_library", "metadata"),
    *("columns", "index", "strict", "ordered", "unique_column_names"),
)
_COLUMN = (*_SHARED, "nullable", "required", "regex")
_OPTIONS = (*_NOTES, "check_name", "ignore_na", "n_failure_cases", "error")
_SWITCHES = ("nullable", "required", "regex", "coerce", "ordered", "ignore_na")
_HIDING = ("drop_invalid_rows", "add_missing_columns", "raise_warning", "default")
_RULES = (
    *("equal_to", "not_equal_to", "greater_than", "greater_than_or_equal_to", "less_than"),
    *("less_than_or_equal_to", "in_range", "eq", "ne", "gt", "ge", "lt", "le", "between"),
    *("isin", "notin", "unique_values_eq", "str_matches", "str_contains", "str_startswith"),
    *("str_endswith", "str_length", *Check.REGISTERED_CUSTOM_CHECKS),
)


def schema_problems(schema: dict[str, Any]) -> Iterator[Problem]:
    yield from _key_problems(schema, (), _TABLE)
    yield from _check_list_problems(schema.get("checks"), ("checks",))
    if schema.get("strict") not in (None, True, False, "filter"):
        yield Problem(("strict",), "'strict' takes true, false or filter.")
    columns = schema.get("columns")
    if not columns or not isinstance(columns, dict):
        yield Problem(("columns",), "there are no `columns`. List them, each with its rules.")
        return
    for name, column in columns.items():
        if isinstance(name, str) and isinstance(column, dict):
            yield from _column_problems(column, ("columns", name))
            if column.get("regex"):
                yield from _pattern_problems(name, ("columns", name))
        else:
            message = f"{name!r} must be a column's name in quotes, with its rules under it."
            yield Problem(("columns", str(name)), message)
    index = schema.get("index")
    for at, level in enumerate(index if isinstance(index, list) else ()):
        if isinstance(level, dict):
            yield from _column_problems(level, ("index", at))


def _column_problems(column: dict[str, Any], here: KeyPath) -> Iterator[Problem]:
    yield from _key_problems(column, here, (*_COLUMN, *_RULES))
    yield from _check_list_problems(column.get("checks"), (*here, "checks"))
    for rule in (key for key in column if key in _RULES):
        if column.get("checks") is not None:
            message = f"pandera ignores {rule!r} beside `checks`. Move it there."
            yield Problem((*here, rule), message)
        yield from _rule_problems(rule, column[rule], (*here, rule))


def _check_list_problems(checks: Any, here: KeyPath) -> Iterator[Problem]:
    if isinstance(checks, dict):
        for rule, settings in checks.items():
            yield from _rule_problems(rule, settings, (*here, rule))
    elif isinstance(checks, list):
        for at, settings in enumerate(checks):
            options = settings.get("options") if isinstance(settings, dict) else None
            rule = options.get("check_name") if isinstance(options, dict) else None
            yield from _rule_problems(rule, settings, (*here, at))


def _rule_problems(rule: object, settings: Any, here: KeyPath) -> Iterator[Problem]:
    if rule not in _RULES:
        yield Problem(here, f"unknown rule {rule!r}. {suggest(str(rule), _RULES)}")
    elif isinstance(settings, dict):
        arguments = (*signature(getattr(Check, str(rule))).parameters, "value", "options")
        yield from _key_problems(settings, here, (*arguments, *_OPTIONS))
        if isinstance(options := settings.get("options"), dict):
            yield from _key_problems(options, (*here, "options"), _OPTIONS)
    elif rule in ("isin", "notin", "unique_values_eq") and not isinstance(settings, list):
        yield Problem(here, f"{rule!r} takes a list, as in [a, b].")
    if rule in ("str_matches", "str_contains"):
        named = settings if isinstance(settings, dict) else {"value": settings}
        yield from _pattern_problems(named.get("pattern", named.get("value")), here)


def _pattern_problems(pattern: object, here: KeyPath) -> Iterator[Problem]:
    try:
        re.compile(str(pattern))
    except re.error as error:
        yield Problem(here, f"{pattern!r} is not a regular expression: {error}. Correct it.")


def _key_problems(
    mapping: dict[str, Any], here: KeyPath, known: Collection[str]
) -> Iterator[Problem]:
    for key, value in mapping.items():
        path = (*here, str(key))
        if key in _HIDING:
            if value is not None and (value is not False or key == "default"):
                yield Problem(path, f"{key!r} would hide rows that break the contract. Remove it.")
        elif key not in known:
            yield Problem(path, f"unknown key {key!r}. {suggest(str(key), known)}")
        elif key in _SWITCHES and not isinstance(value, bool):
            yield Problem(path, f"{key!r} takes true or false.")
