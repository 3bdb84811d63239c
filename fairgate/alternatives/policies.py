"""Writes the gated model's policy again, for a candidate."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from fairgate.alternatives.incumbent import Incumbent
from fairgate.evidence.disk import explaining
from fairgate.evidence.provenance import resolved_policy
from fairgate.metrics.catalogue.proxies import InputOptions
from fairgate.models.features import spelling

Content = dict[str, Any]


def candidate_policy(
    gated: Incumbent, sections: Content, locate: Callable[[Path], str], data: Path | None
) -> Content:
    """Flattened, with `sections` replaced and each file that it names where `locate` says.

    Attestations are left out, since they are someone's word about the gated model.
    """
    loaded = gated.loaded
    content: Content = yaml.safe_load(resolved_policy(loaded, {}))
    for key in ("model", "attestations", *(() if data else ("data",))):
        content.pop(key, None)
    if data:
        content.setdefault("data", {}).pop("path", None)
    for file in loaded.inputs:
        if file.is_side_file and file.key[0] in content:
            section: Any = content
            for key in file.key[:-1]:
                section = section[key]
            section[file.key[-1]] = locate(loaded.folder / file.path)
    for check in loaded.checks:
        written = content["checks"][check.id]
        if isinstance(check.options, InputOptions):
            written.pop("inputs", None)
            if further := _beside_the_model(gated, check.options):
                written["inputs"] = further
    if data:
        content["data"] = {"path": locate(data)} | content["data"]
    return content | sections


def _beside_the_model(gated: Incumbent, options: InputOptions) -> list[str]:
    """A candidate's inputs replace the gated score's. What is listed beside a model may feed it."""
    if not gated.model:
        return []
    own = set(map(spelling, gated.model.features))
    return [name for name in options.columns() if spelling(name) not in own]


def absolute(path: Path) -> str:
    return str(path.parent.resolve() / path.name)


@dataclass
class Routes:
    """Relative paths from a saved candidate to the policy's files.

    A route through the root of the file system would spell out an absolute path. It goes through
    a link instead, in a folder beside the bundle.
    """

    bundle: Path
    _links: dict[Path, Path] = field(default_factory=dict)

    def start_at(self, folder: str) -> Callable[[Path], str]:
        bundle = self.bundle.resolve()

        def locate(path: Path) -> str:
            target = Path(absolute(path))
            if target.parts[:2] != bundle.parts[:2]:
                link = Path(f"{bundle}.inputs", str(len(self._links) + 1), target.name)
                target = self._links.setdefault(target, link)
            return Path(os.path.relpath(target, bundle / folder)).as_posix()

        return locate

    def make_links(self) -> None:
        for target, link in self._links.items():
            with explaining(link, "link to the data", "Write the bundle nearer to them."):
                link.parent.mkdir(parents=True, exist_ok=True)
                if not (link.is_symlink() and link.readlink() == target):
                    link.symlink_to(target)
