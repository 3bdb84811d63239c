"""Contracts written as pandera schemas."""

import re
import warnings
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import yaml

from fairgate.data.contracts.contract import Contract, RuleResult, composed
from fairgate.data.contracts.scalars import ambiguous_scalars
from fairgate.errors import DataError
from fairgate.policy.document import read_document

# pandera imports PySpark if it is installed, and that warns of a part which is never used here.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from pandera import dtypes
    from pandera.config import ValidationDepth, config_context
    from pandera.errors import SchemaErrors
    from pandera.io.pandas_io import deserialize_schema

    from fairgate.data.contracts.pandera_keys import schema_problems

# By pandera's reason code: the rule's name, and a cause where no count of rows applies.
_REASONS = {
    "SERIES_CONTAINS_NULLS": ("nullable", ""),
    "SERIES_CONTAINS_DUPLICATES": ("unique", ""),
    "DUPLICATES": ("unique", "Rows repeat the columns that should tell them apart."),
    "WRONG_DATATYPE": ("dtype", "The column holds values of another type."),
    "DATATYPE_COERCION": ("dtype", "The column holds values of another type."),
    "COLUMN_NOT_IN_DATAFRAME": ("required", "The column is missing."),
    "INVALID_COLUMN_NAME": ("required", "No column matches the pattern."),
    "COLUMN_NOT_IN_SCHEMA": ("strict", "The contract does not list the column."),
    "COLUMN_NOT_ORDERED": ("ordered", "The column is out of order."),
    "CHECK_ERROR": ("", "The rule cannot be applied to values of this type."),
}


class PanderaContract(Contract):
    def __init__(self, content: bytes, name: str) -> None:
        try:
            written = yaml.safe_load(content)
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            raise DataError(
                f"{name}:{mark.line + 1 if mark else 1}: not valid YAML. Check the brackets and "
                "the indentation, and save it as UTF-8."
            ) from error
        if not isinstance(written, dict):
            raise DataError(f"{name}: there are no `columns`. List them, each with its rules.")
        document = read_document(content, name)
        if misread := list(ambiguous_scalars(content, name)):
            raise DataError("\n".join(misread))
        if problems := [*document.problems, *schema_problems(written)]:
            raise DataError("\n".join(document.describe(problems)))
        try:
            self._schema = deserialize_schema(composed(written))
        except (TypeError, ValueError, KeyError, AttributeError) as error:
            raise DataError(f"{name}: pandera cannot load it: {error}. Correct it.") from error
        named = {name: each for name, each in self._schema.columns.items() if not each.regex}
        self.columns = list(named)
        self.text_columns = [name for name, each in named.items() if _is_text(each.dtype)]

    def test(self, frame: pd.DataFrame) -> list[RuleResult]:
        schema = deepcopy(self._schema)
        schema.coerce = False
        for part in (schema, *schema.columns.values()):
            for check in part.checks:
                check.n_failure_cases = None
        applied = []
        for name, column in schema.columns.items():
            matches = [
                c for c in frame.columns if (re.match(name, c) if column.regex else c == name)
            ]
            column.coerce = all(_converts(frame[each], column.dtype) for each in matches)
            applied += matches
        broken = list(_broken_rules(schema, frame))
        faulty = {result.column for result in broken}
        met = [RuleResult("every rule", name, True, 0) for name in applied if name not in faulty]
        return broken + met


def _is_text(dtype: Any) -> bool:
    return dtype is not None and (dtypes.is_string(dtype) or str(dtype).startswith(("str", "obj")))


def _converts(values: "pd.Series[Any]", dtype: Any) -> bool:
    """Files keep no dtypes, or other ones, so values that lose nothing by it are converted.

    pandera's own `coerce` would make 1.5 a whole number, and `no` true.
    """
    if dtype is None:
        return False
    present = values.dropna()
    kind = pd.api.types.infer_dtype(present)
    if dtypes.is_bool(dtype):
        return kind == "boolean" and (len(present) == len(values) or str(dtype) != "bool")
    if dtypes.is_int(dtype) or dtypes.is_uint(dtype):
        if kind not in ("integer", "floating"):
            return False
        limits = np.iinfo(f"{'i' if dtype.signed else 'u'}{dtype.bit_width // 8}")
        return bool(((present % 1 == 0) & present.between(limits.min, limits.max)).all())
    if dtypes.is_float(dtype):
        return kind in ("integer", "floating", "decimal")
    if dtypes.is_category(dtype):
        return True
    return kind in ("string", "empty") or not _is_text(dtype)


def _broken_rules(schema: Any, frame: pd.DataFrame) -> Iterator[RuleResult]:
    # The environment can switch validation off, and pandera's warnings may quote values.
    switched_on = config_context(
        validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA
    )
    try:
        with switched_on, warnings.catch_warnings(action="ignore"):
            schema.validate(frame, lazy=True)
    except SchemaErrors as errors:
        yield from dict.fromkeys(map(_result, errors.schema_errors))


def _result(error: Any) -> RuleResult:
    """Takes names and counts from pandera's error. Its message and failure cases hold values."""
    reason = error.reason_code.name
    rule, cause = _REASONS.get(reason, ("", ""))
    rule = rule or getattr(error.check, "name", None) or reason.lower()
    column = None if hasattr(error.schema, "columns") else error.schema.name
    cases = error.failure_cases
    if reason.startswith("COLUMN_") and isinstance(cases, str):
        column = cases
    has_rows = not cause and isinstance(cases, pd.DataFrame) and "index" in cases
    return RuleResult(rule, column, False, cases["index"].nunique() if has_rows else None, cause)
