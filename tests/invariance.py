"""Compares two runs' findings, for tests that something changes nothing."""

import pytest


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
