"""What `fairgate.check` returns: the evidence, and ways to use it."""

from __future__ import annotations

from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from fairgate.errors import BlockedError
from fairgate.evidence.bundle import new_folder, write_bundle
from fairgate.evidence.record import Evidence
from fairgate.judge.findings import group_name
from fairgate.report.html import render_html
from fairgate.report.json import render_json
from fairgate.report.text import render_text

if TYPE_CHECKING:
    import pandas as pd


class Result(Evidence):
    """Has every field of `result.json` as an attribute."""

    resolved_policy: str = Field(exclude=True)

    @property
    def passed(self) -> bool:
        """Whether the gate lets the model through: the verdict is pass, warn or waived."""
        return not self.verdict.blocks

    def __bool__(self) -> bool:
        """So that `assert fairgate.check(...)` is not a check that cannot fail."""
        return self.passed

    def raise_for_verdict(self) -> None:
        """Raise BlockedError, with the worst findings, unless the gate lets the model through."""
        if not self.passed:
            raise BlockedError(render_text(self))

    def to_frame(self) -> pd.DataFrame:
        """One row for each finding."""
        import pandas as pd

        return pd.DataFrame(
            {"check": check.id, "metric": check.metric}
            | finding.model_dump(mode="json", exclude={"details"})
            | {
                "by": ", ".join(finding.by),
                "group": finding.group and group_name(finding.group),
                "reference": finding.reference and group_name(finding.reference),
            }
            for check in self.checks
            for finding in check.findings
        )

    def save(self, folder: str | PathLike[str] | None = None) -> Path:
        """Write the bundle, by default to a new folder under `evidence/`, and return its place."""
        place = new_folder(self) if folder is None else Path(folder)
        texts = {
            "result.json": render_json(self),
            "policy.yaml": self.resolved_policy,
            "report.html": render_html(self),
        }
        write_bundle(place, {name: text.encode() for name, text in texts.items()})
        return place

    def __repr__(self) -> str:
        return render_text(self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles out of the notebook's.
        page = escape(render_html(self))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'
