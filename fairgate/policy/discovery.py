"""Finds the policies in a folder, by their content."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from os.path import realpath
from pathlib import Path
from typing import Any, NamedTuple

from fairgate.errors import FairgateError, PolicyError
from fairgate.git import Repository, as_typed
from fairgate.policy.document import read_document
from fairgate.policy.layers import LayerReader, read_source
from fairgate.policy.merging import merged

# Spares parsing every other YAML file. A zero byte means UTF-16, in which words cannot be seen.
_WORTH_PARSING = re.compile(rb"fairgate|protected|\0")
_VERSION_LINE = re.compile(rb"\bfairgate: *\d")


class Found(NamedTuple):
    path: Path
    content: dict[str, Any]
    """Laid over its parents'."""
    is_extended: bool


IsPartial = Callable[[Found], bool]
"""Whether a folder's file only serves other policies, and is passed over."""


def named_policies(paths: Iterable[Path], is_partial: IsPartial) -> list[Path]:
    """The files as they are named, and each folder's policies. None comes twice."""
    found: dict[tuple[str, str], Path] = {}
    for path in paths:
        for policy in _in_folder(path, is_partial) if path.is_dir() else [path]:
            # A link to a policy is another policy, since its paths start from the link's folder.
            found.setdefault((realpath(policy.parent), policy.name), policy)
    return list(found.values())


def all_policies(repository: Repository) -> list[Path]:
    """Those in the work tree that git does not ignore."""
    files = set(repository.files("--cached", "--others", "--exclude-standard"))
    return [
        path
        for path in sorted(filter(is_yaml, files))
        if path.is_file() and is_policy(read_source(path)) and not is_in_bundle(path, _content)
    ]


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_in_bundle(path: Path, content: Callable[[Path], bytes | None]) -> bool:
    """Only if the files beside it record this very text, since any folder may hold their names."""
    if path.name != "policy.yaml":
        return False
    # git may have changed the ends of lines.
    digest = sha256((content(path) or b"").replace(b"\r\n", b"\n")).hexdigest()
    recorded = f'"resolved_sha256": "{digest}"'.encode()
    # A search for alternatives keeps its candidates' policies two folders down.
    for folder in path.parents[:3]:
        checksums = content(folder / "SHA256SUMS") or b""
        if f"{digest}  {path.relative_to(folder).as_posix()}".encode() in checksums.splitlines():
            is_search = b'"resolved_sha256"' in (content(folder / "search.json") or b"")
            return is_search or recorded in (content(folder / "result.json") or b"")
    return False


def _content(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def is_policy(source: bytes) -> bool:
    """A policy with a mistake must still be found, or the mistake would switch it off."""
    if not _WORTH_PARSING.search(source):
        return False
    try:
        content = read_document(source, "").content
    except PolicyError:
        return bool(_VERSION_LINE.search(source))
    has_sections = "protected" in content and ("checks" in content or "extends" in content)
    return isinstance(content.get("fairgate"), str) or has_sections


def _in_folder(folder: Path, is_partial: IsPartial) -> list[Path]:
    try:
        everywhere = all_policies(Repository())
    except FairgateError as error:
        raise PolicyError(
            f"{folder}: a folder is searched with git, which failed. Name the files.\n{error}"
        ) from error
    contents, extended = {}, set[str]()
    for path in everywhere:
        # Whoever loads the policy reports its mistakes.
        with suppress(PolicyError):
            layers = LayerReader(path, read_source(path))
            contents[path] = merged(layers.top).content
            extended |= {realpath(each.path) for each in layers.files[1:]}
    inside = {path: as_typed(path) for path in everywhere if path.is_relative_to(realpath(folder))}
    policies = [
        typed
        for path, typed in inside.items()
        if path not in contents
        or not is_partial(Found(typed, contents[path], realpath(path) in extended))
    ]
    if not policies:
        raise PolicyError(
            f"{folder}: there is no policy to run here, among the files of this repository that "
            "git does not ignore. Name the policy's file."
        )
    return policies
