"""What `search` returns: the record of the search, and the shortlisted models."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fairgate.alternatives.incumbent import Incumbent
from fairgate.alternatives.policies import Routes, candidate_policy
from fairgate.alternatives.record import SearchRecord
from fairgate.alternatives.report import render_page, render_table
from fairgate.alternatives.trials import Judged
from fairgate.evidence.bundle import POLICY, REPORT, Files, new_folder, refuse_taken, write_bundle
from fairgate.evidence.provenance import policy_text
from fairgate.report.html import render_html
from fairgate.report.json import render_json

if TYPE_CHECKING:
    from fairgate.evidence.keys import PrivateKey


class Search(SearchRecord):
    """Has every field of `search.json` as an attribute. It names no winner."""

    _gated: Incumbent
    _saved: dict[str, Judged]

    def holding(self, gated: Incumbent, saved: dict[str, Judged]) -> Self:
        self._gated, self._saved = gated, saved
        return self

    def save(
        self, folder: str | PathLike[str] | None = None, *, sign: PrivateKey | None = None
    ) -> Path:
        """Write the bundle, and return its place. The arguments are those of `Result.save`."""
        gated = self._gated
        place = Path(f"{new_folder(gated.result)}-alternatives" if folder is None else folder)
        refuse_taken(place)
        texts = {
            "search.json": self.model_dump_json(indent=2) + "\n",
            REPORT: render_page(self),
            POLICY: gated.result.resolved_policy,
            "incumbent/findings.json": render_json(gated.result),
            "incumbent/report.html": render_html(gated.result),
        }
        routes, models = Routes(place), {}
        for attempt, _ in self.shortlist:
            judged, here = self._saved[attempt.name], attempt.folder
            assert judged.result is not None
            policy = candidate_policy(gated, judged.sections, routes.start_at(here), gated.data)
            models[f"{here}/{policy['model']['path']}"] = judged.model
            texts[f"{here}/{POLICY}"] = policy_text(policy)
            texts[f"{here}/findings.json"] = render_json(judged.result)
            texts[f"{here}/report.html"] = render_html(judged.result)
        files: Files = {name: text.encode() for name, text in texts.items()} | models
        if sign is not None:
            from fairgate.evidence.keys import private_key
            from fairgate.evidence.signatures import with_signature

            about = self.model_dump(mode="json", include={"name", "created", "policy"})
            files = with_signature(files, private_key(sign), {"search": about})
        routes.make_links()
        write_bundle(place, files)
        return place

    def __repr__(self) -> str:
        return render_table(self)

    __str__ = __repr__
