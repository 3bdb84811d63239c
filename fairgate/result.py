"""What `fairgate.check` returns: the evidence, and ways to use it."""

from __future__ import annotations

from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from fairgate.errors import BlockedError
from fairgate.evidence.bundle import POLICY, REPORT, RESULT, Files, new_folder, write_bundle
from fairgate.evidence.record import Evidence
from fairgate.judge.findings import group_name
from fairgate.report.html import render_html
from fairgate.report.json import render_json
from fairgate.report.text import render_text

if TYPE_CHECKING:
    import pandas as pd

    from fairgate.evidence.keys import PrivateKey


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

    def save(
        self, folder: str | PathLike[str] | None = None, *, sign: PrivateKey | None = None
    ) -> Path:
        """Write the bundle, and return its place.

        Args:
            folder: By default, a new one under `evidence/`.
            sign: A private Ed25519 key, or the path of one, with which to sign the bundle.
        """
        place = new_folder(self) if folder is None else Path(folder)
        texts = {
            RESULT: render_json(self),
            POLICY: self.resolved_policy,
            REPORT: render_html(self),
        }
        files: Files = {name: text.encode() for name, text in texts.items()}
        if sign is not None:
            from fairgate.evidence.keys import private_key
            from fairgate.evidence.signatures import with_signature
            from fairgate.evidence.stored import Run

            run = Run.model_validate_json(files[RESULT])
            files = with_signature(files, private_key(sign), run.model_dump(mode="json"))
        write_bundle(place, files)
        return place

    def __repr__(self) -> str:
        return render_text(self)

    __str__ = __repr__

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles out of the notebook's.
        page = escape(render_html(self))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40rem;border:0"></iframe>'
