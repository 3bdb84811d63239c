"""Has small books sampled as large ones are, and compares all that two runs found."""

from unittest.mock import patch

import pytest
from sklearn.linear_model import LinearRegression

from fairgate.samples import drawing


def sampling_beyond(rows):
    return patch.object(drawing, "MOST_ROWS", rows)


def linear_model(inputs):
    """Unlike a function, it is known to score each row by itself, and so runs on parts."""
    return LinearRegression().fit(inputs, inputs.sum(axis=1) + 0.01)


def assert_same_results(first, second, renamed):
    """Details and drivers too. `renamed` maps the second run's labels back to the first's."""
    assert _figures(second, renamed) == {
        path: pytest.approx(value, rel=1e-9, abs=1e-9) if isinstance(value, float) else value
        for path, value in _figures(first, {}).items()
    }


def _figures(result, renamed):
    def leaves(value, path):
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from leaves(each, (*path, key))
        elif not (isinstance(value, str) and " " in value):
            yield path, renamed.get(value, value)

    def named(record):
        return (*record.by, *(renamed.get(name, name) for name in record.group or ()))

    return dict(
        leaf
        for check in result.checks
        for each in (*check.findings, *check.drivers)
        for leaf in leaves(each.model_dump(mode="json"), (check.id, type(each), named(each)))
    )
