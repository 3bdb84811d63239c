"""A Great Expectations suite as a contract."""

import json
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from fairgate.plugin_api import DataError, suggest
from fairgate.plugin_api.data import Contract, RuleResult, composed

_COLUMN_KEYS = ("column", "column_A", "column_B")
_NOTES = {"id", "meta", "notes", "description", "severity", "rendered_content"}


class Suite(Contract):
    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        os.environ["GX_ANALYTICS_ENABLED"] = "false"
        try:
            # It imports PySpark if that is installed, which warns of a part never used here.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                import great_expectations  # noqa: F401
        except ImportError as error:
            raise DataError(
                f"{name}: running a suite needs Great Expectations. In a clone of fairgate, run "
                '`pip install ".[great-expectations]"`.'
            ) from error
        with _quiet():
            written = enumerate(_expectations(content, name), 1)
            self._expectations = [self._build(number, each) for number, each in written]
        self.columns = {name for each in self._expectations for name in _columns(each)}
        self.text_columns = {each.column for each in self._expectations if _wants_text(each)}

    def test(self, frame: pd.DataFrame) -> list[RuleResult]:
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

        with _quiet():
            context = gx.get_context(mode="ephemeral")
            context.variables.progress_bars = ProgressBarsConfig(globally=False)
            asset = context.data_sources.add_pandas("data").add_dataframe_asset("data")
            batch = asset.add_batch_definition_whole_dataframe("all").get_batch(
                {"dataframe": frame}
            )
            # One at a time: a suite drops what it takes for repeats, and reorders its results.
            return [_run(batch, each, frame) for each in self._expectations]

    def _build(self, number: int, written: dict[str, Any]) -> Any:
        """A suite would log an expectation that it cannot build, and carry on without it."""
        from great_expectations.expectations import registry

        kind, settings = written["type"], written["kwargs"]
        place = f"{self._name}: expectation {number}"
        known = registry.list_registered_expectation_implementations()
        if kind not in known:
            raise DataError(f"{place} has the unknown type {kind!r}. {suggest(kind, known)}")
        if settings.get("row_condition"):
            raise DataError(
                f"{place} has a `row_condition`, which pandas would run as code. Remove it, or "
                "run that expectation where the data are made."
            )
        try:
            return registry.get_expectation_impl(kind)(**settings)
        except (TypeError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise DataError(f"{place} is not valid: {cause}. Correct it.") from error


def _expectations(content: bytes, name: str) -> list[dict[str, Any]]:
    try:
        suite = composed(json.loads(content, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name}: not valid JSON: {error}. Export the suite again.") from error
    written = suite.get("expectations") if isinstance(suite, dict) else None
    if not written or not isinstance(written, list):
        raise DataError(f"{name}: the suite has no `expectations`. Add some, or do not name it.")
    for number, each in enumerate(written, 1):
        match each:
            case {"type": str(), "kwargs": dict(), **rest} if rest.keys() <= _NOTES:
                continue
        raise DataError(
            f"{name}: expectation {number} must have a `type` and `kwargs`, and its settings "
            "within `kwargs`. Export the suite from Great Expectations 1.0 or later."
        )
    return written


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("a key is given twice")
    return mapping


def _columns(expectation: Any) -> list[str]:
    single = [getattr(expectation, key, None) for key in _COLUMN_KEYS]
    listed = getattr(expectation, "column_list", None) or getattr(expectation, "column_set", None)
    return [name for name in (*single, *(listed or ())) if isinstance(name, str)]


def _wants_text(expectation: Any) -> bool:
    values = getattr(expectation, "value_set", None) or ()
    return hasattr(expectation, "column") and (
        any(isinstance(value, str) for value in values)
        or any(word in expectation.expectation_type for word in ("regex", "lengths"))
        or getattr(expectation, "type_", None) in ("str", "object")
    )


def _run(batch: Any, expectation: Any, frame: pd.DataFrame) -> RuleResult:
    """Takes only the verdict and a count. The rest of a result holds rows' values."""
    rule = expectation.expectation_type
    columns = [] if rule.startswith("expect_table") else _columns(expectation)
    column = ", ".join(columns) or None
    if not set(columns) <= set(frame):
        return RuleResult(rule, column, False, cause="The column is missing.")
    cannot = RuleResult(rule, column, False, cause="It cannot be applied to values of this type.")
    try:
        result = batch.validate(expectation, result_format="BASIC")
    except Exception:
        return cannot
    if not result.success and not result.result:
        return cannot
    return RuleResult(rule, column, bool(result.success), result.result.get("unexpected_count"))


@contextmanager
def _quiet() -> Iterator[None]:
    """Its log and its warnings may quote rows."""
    logger = logging.getLogger("great_expectations")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
