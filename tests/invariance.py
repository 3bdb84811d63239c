"""Compares two runs' findings, for tests that something changes nothing."""

from unittest.mock import patch

import pytest

from fairgate.parts import sizes


def in_parts(rows, **others):
    """Has even a small book read in parts, as a large one is, with all of them on disk."""
    return patch.multiple(
        sizes, **{"WHOLE_ROWS": 0, "PART_ROWS": rows, "SHELVED_BYTES": 0} | others
    )


def assert_same_findings(first, second, renamed=None):
    """`renamed` maps the second run's labels back to the first's."""
    assert _figures(second, renamed or {}) == pytest.approx(
        _figures(first, {}), rel=1e-7, abs=1e-10
    )


def _figures(result, renamed):
    return {
        (
            check.id,
            *each.by,
            *(renamed.get(name, name) for name in each.group or ()),
            each.band,
            each.verdict,
            key,
        ): getattr(each, key)
        for check in result.checks
        for each in check.findings
        for key in ("value", "low", "high", "rows")
    }
