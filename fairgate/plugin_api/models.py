"""For a model loader or a model store."""

# mypy: implicit-reexport
# ruff: noqa: F401

from fairgate.models.declared import require_few_values
from fairgate.models.failures import refusing_unloadable
from fairgate.models.inputs import Column, Form, Input
from fairgate.models.margins import apply_link, settle_link
from fairgate.models.model import Container, Download, Model, Scores
from fairgate.models.tabular import TabularModel, as_frame, as_matrix
from fairgate.models.turns import in_turn
