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


def assert_same_evidence(first, second):
    """Every figure to 1e-9. Sentences are left out, as a sum's last bit can tip their rounding."""
    first, second = (
        dict(_leaves(each.model_dump(include={"checks", "data", "model"})))
        for each in (first, second)
    )
    assert second == {
        path: pytest.approx(leaf, rel=1e-9, abs=1e-12) if isinstance(leaf, float) else leaf
        for path, leaf in first.items()
    }


def _leaves(tree, path=()):
    if not isinstance(tree, dict | list | tuple):
        yield path, tree
        return
    for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
        if key != "reason":
            yield from _leaves(branch, (*path, key))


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
