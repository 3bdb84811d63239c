"""Reads a `result.json` that any release wrote.

These models hold only the fields that every release of format 1 writes, and ignore the rest. So
`record.py` can grow without shutting out old bundles. Never add a required field here.
"""

from datetime import date
from typing import TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from fairgate.errors import FairgateError
from fairgate.evidence.bundle import NotIntactError
from fairgate.judge.findings import Range, group_name


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Versioned(Stored):
    format: int


class StoredInput(Stored):
    file: str | None
    sha256: str


class StoredPolicy(StoredInput):
    resolved_sha256: str


class Run(Stored):
    """What was judged, when, and with what verdict."""

    name: str
    created: AwareDatetime
    as_of: date
    verdict: str
    policy: StoredPolicy
    data: StoredInput
    model: StoredInput | None


class StoredFinding(Stored):
    by: list[str]
    group: list[str] | None
    reference: list[str] | None
    band: str | None
    value: float | None
    low: float | None
    high: float | None
    verdict: str

    @property
    def subject(self) -> str:
        """Such as `sex: female`. The reference is left out, as it may differ from run to run."""
        by = " and ".join(self.by) or "whole book"
        group = f"{by}: {group_name(self.group)}" if self.group else by
        return f"{group}, {self.band}" if self.band else group


class StoredRange(Range):
    model_config = Stored.model_config


class StoredCheck(Stored):
    id: str
    metric: str
    verdict: str
    tolerance: StoredRange
    findings: list[StoredFinding]


class RunWithChecks(Run):
    checks: list[StoredCheck]


Model = TypeVar("Model", bound=Stored)


def refuse_newer(place: str, found: int, known: int = 1) -> None:
    if found > known:
        raise FairgateError(
            f"{place}: this is in format {found}, and this release reads up to format {known}. "
            "Upgrade fairgate."
        )


def parse(model: type[Model], content: bytes, place: str) -> Model:
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        raise NotIntactError(f"{place} is not as fairgate writes it.") from error


def parse_versioned(model: type[Model], content: bytes, place: str) -> Model:
    """The format comes first, since a newer one may have changed any other field."""
    refuse_newer(place, parse(Versioned, content, place).format)
    return parse(model, content, place)
