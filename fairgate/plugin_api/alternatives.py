"""For a method of `fairgate alternatives`."""

# mypy: implicit-reexport
# ruff: noqa: F401

from fairgate.alternatives.candidate import Candidate
from fairgate.alternatives.training import Training
