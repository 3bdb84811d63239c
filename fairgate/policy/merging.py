"""Lays a policy over those that it extends. Each key remembers its own file and line."""

from pathlib import Path
from typing import Any

from fairgate.errors import suggest
from fairgate.policy.document import Document, KeyPath, Problem
from fairgate.policy.fields import Inherited
from fairgate.policy.layers import Layer, is_catalogue_path

_NOT_INHERITED = ("fairgate", "name")
# How many levels of a section merge key by key. Below that, the later value replaces the earlier.
_MERGED_LEVELS = {
    "checks": 2,
    "protected": 2,
    **dict.fromkeys(("catalogues", "data", "declined", "model", "statistics", "waiver_rules"), 1),
}
_ADDED_TO = ("attestations", "frameworks", "waivers")
_REPLACED_LIMITS = {"within": ("min", "max"), "min": ("within",), "max": ("within",)}


def merged(top: Layer) -> Document:
    """Baselines go underneath, so that none overrides a firm's standard."""
    whole = Document(top.document.name)
    for layer in [*sorted(top.ancestors, key=lambda each: not each.is_baseline), top]:
        _Overlay(whole, layer, is_top=layer is top).apply()
    whole.problems += top.document.problems
    whole.lines["extends",] = top.document.line(("extends",))
    return whole


class _Overlay:
    def __init__(self, whole: Document, layer: Layer, *, is_top: bool) -> None:
        self._whole, self._layer, self._is_top = whole, layer, is_top
        self._source = layer.document

    def apply(self) -> None:
        content = self._whole.content
        self._decline()
        for key, value in self._source.content.items():
            if key == "frameworks":
                names = _as_list(value)
                value = [Path(name).stem if is_catalogue_path(name) else name for name in names]
            elif key in ("data", "model") and isinstance(value, str):
                value = {"path": value}
            if key != "extends" and (self._is_top or key not in _NOT_INHERITED):
                self._merge(content, (key,), value, _MERGED_LEVELS.get(key, 0))
        if self._layer.catalogues and isinstance(own := content.setdefault("catalogues", {}), dict):
            for name, catalogue in self._layer.catalogues.items():
                own[name] = self._copy(catalogue.content, ("catalogues", name), catalogue, ())

    def _decline(self) -> None:
        """A check is either declined or there to run, as the later file has it."""
        checks, declined = (_section(self._whole, key) for key in ("checks", "declined"))
        own_checks = _section(self._source, "checks")
        for name in _section(self._source, "declined"):
            if name in own_checks:
                self._refuse(name, f"{name!r} is both declined and under `checks`. Keep one.")
            elif self._layer.ancestors and name not in checks | declined:
                self._refuse(name, f"no check {name!r} is inherited. {suggest(name, checks)}")
            checks.pop(name, None)
            self._locate(("checks", name), self._source, ("declined", name))
        for name in own_checks:
            declined.pop(name, None)

    def _refuse(self, name: str, message: str) -> None:
        self._whole.problems.append(Problem(("declined", name), message))

    def _merge(self, parent: dict[str, Any], path: KeyPath, value: Any, levels: int) -> None:
        key, source = str(path[-1]), self._source
        earlier = parent.get(key)
        if value is None and len(path) == 2 and path[0] == "protected":
            value = {}
        if levels and isinstance(earlier, dict) and isinstance(value, dict):
            self._locate(path, source, path)
            if len(path) == 2 and path[0] == "checks":
                self._drop_replaced_limits(earlier, path, value)
            for name, item in value.items():
                self._merge(earlier, (*path, name), item, levels - 1)
        elif earlier and value and (key == "maps_to" or (len(path) == 1 and key in _ADDED_TO)):
            parent[key] = items = _as_list(earlier)
            for index, item in enumerate(_as_list(value)):
                if item not in items:
                    items.append(self._copy(item, (*path, len(items)), source, (*path, index)))
        else:
            parent[key] = self._copy(value, path, source, path)

    def _drop_replaced_limits(self, check: dict[str, Any], path: KeyPath, own: Any) -> None:
        for key in own.keys() & _REPLACED_LIMITS.keys():
            for replaced in _REPLACED_LIMITS[key]:
                check.pop(replaced, None)
                self._locate((*path, replaced), self._source, (*path, key))

    def _copy(self, value: Any, path: KeyPath, source: Document, origin: KeyPath) -> Any:
        self._locate(path, source, origin)
        if isinstance(value, str) and self._layer.folder != Path():
            return Inherited.of(value, self._layer.folder)
        if not isinstance(value, dict | list):
            return value
        items = value.items() if isinstance(value, dict) else enumerate(value)
        copies = {
            key: self._copy(item, (*path, key), source, (*origin, key)) for key, item in items
        }
        return copies if isinstance(value, dict) else list(copies.values())

    def _locate(self, path: KeyPath, source: Document, origin: KeyPath) -> None:
        self._whole.lines[path] = source.line(origin)
        self._whole.files[path] = source.name


def _section(document: Document, key: str) -> dict[str, Any]:
    section = document.content.get(key)
    return section if isinstance(section, dict) else {}


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
