"""Reads YAML as plain text values, and remembers the line of each."""

from dataclasses import dataclass, field
from typing import Any

import yaml

from fairgate.errors import PolicyError

MAX_BYTES = 1_000_000
MAX_DEPTH = 32

KeyPath = tuple[str | int, ...]

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True)
class Problem:
    """A mistake in a policy: where it is, and a message with cause and remedy."""

    path: KeyPath
    message: str
    unless_broken: tuple[KeyPath, ...] = ()
    """Keys whose own mistakes would make this one a mere echo."""


@dataclass
class Document:
    """A YAML mapping whose scalars are the text that was typed, or None where left blank."""

    name: str
    content: dict[str, Any] = field(default_factory=dict)
    lines: dict[KeyPath, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    files: dict[KeyPath, str] = field(default_factory=dict)
    """Where each key was written, in a policy that is merged from several files."""

    def line(self, path: KeyPath) -> int:
        return self.lines.get(self._written(path), 1)

    def file(self, path: KeyPath) -> str:
        return self.files.get(self._written(path), self.name)

    def place(self, *path: str | int) -> str:
        return f"{self.file(path)}:{self.line(path)}"

    def describe(self, problems: list[Problem]) -> list[str]:
        ordered = sorted(problems, key=lambda each: (self.file(each.path), self.line(each.path)))
        return [f"{self.place(*problem.path)}: {problem.message}" for problem in ordered]

    def _written(self, path: KeyPath) -> KeyPath:
        """The key, or the nearest key round it that was written."""
        while path and path not in self.lines:
            path = path[:-1]
        return path


def read_document(source: bytes, name: str) -> Document:
    if len(source) > MAX_BYTES:
        raise PolicyError(f"{name}: a policy may hold at most 1 MB. Is this the right file?")
    document = Document(name)
    try:
        _refuse_deep_nesting(source, name)
        root = yaml.compose(source, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # libyaml reads ahead, and may reach its own limit before it yields an event.
        if "nesting depth" in str(error.problem):
            raise _too_deep(name, line) from error
        raise PolicyError(
            f"{name}:{line}: not valid YAML: {error.problem}. Check the brackets and the "
            "indentation (spaces, not tabs), and quote text that holds a colon."
        ) from error
    except yaml.YAMLError as error:
        raise PolicyError(f"{name}: not readable as text. Save the policy as UTF-8.") from error
    if not isinstance(root, yaml.MappingNode):
        raise PolicyError(f"{name}:1: a policy is a mapping of keys. Begin with `fairgate: 1`.")
    document.content = _Converter(document).convert(root, ())
    return document


def _too_deep(name: str, line: int) -> PolicyError:
    return PolicyError(f"{name}:{line}: nested more than {MAX_DEPTH} deep. Flatten the policy.")


def _refuse_deep_nesting(source: bytes, name: str) -> None:
    """Composing recurses, so the depth is checked first, on the flat stream of events."""
    depth = 0
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_deep(name, event.start_mark.line + 1 if event.start_mark else 1)


class _Converter:
    """Walks the nodes. Aliases are expanded, so size and depth are counted again."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._size = 0

    def convert(self, node: yaml.Node, path: KeyPath) -> Any:
        is_scalar = isinstance(node, yaml.ScalarNode)
        self._size += 2 + (len(node.value) if is_scalar else 0)
        if self._size > MAX_BYTES:
            raise PolicyError(
                f"{self._document.place(*path)}: aliases expand the policy past 1 MB. Use fewer."
            )
        if len(path) > MAX_DEPTH:
            raise _too_deep(self._document.name, node.start_mark.line + 1)
        if is_scalar:
            return node.value or None
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        for index, item in enumerate(node.value):
            self._document.lines[*path, index] = item.start_mark.line + 1
        return [self.convert(item, (*path, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        lines, problems = self._document.lines, self._document.problems
        for key_node, value in node.value:
            key, line = self.convert(key_node, path), key_node.start_mark.line + 1
            if not isinstance(key, str):
                problems.append(Problem(path, f"the key on line {line} is not a word. Name it."))
            elif key == "<<" and isinstance(value, yaml.MappingNode):
                # Its own path keeps the count of depth rising if it merges itself.
                merged = self.convert(value, (*path, key)) | merged
            elif (key := key.strip()) in mapping:
                message = f"{key!r} is given twice, on lines {lines[*path, key]} and {line}."
                problems.append(Problem((*path, key), f"{message} Keep one."))
            else:
                lines[*path, key] = line
                mapping[key] = self.convert(value, (*path, key))
        return merged | mapping
