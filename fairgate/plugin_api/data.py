"""For a data reader or a contract format, and for whatever else reads rows."""

# mypy: implicit-reexport
# ruff: noqa: F401

from fairgate.arrays import Array, Floats
from fairgate.data.contracts.contract import Contract, RuleResult, composed
from fairgate.data.dataset import Dataset
from fairgate.data.folders import NOT_PLAIN
from fairgate.data.request import Request, Table, Wanted
from fairgate.data.stream import Stream
from fairgate.labels import label_name
from fairgate.parts import sizes
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts
from fairgate.parts.releasing import on_release
