"""For a report format."""

# mypy: implicit-reexport
# ruff: noqa: F401

from fairgate.evidence.record import Evidence
