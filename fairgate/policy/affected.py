"""Tells which policies a change may bear on. Where git cannot tell, it may."""

from collections.abc import Iterable, Iterator
from os.path import lexists, realpath
from pathlib import Path

from fairgate.errors import PolicyError
from fairgate.git import Repository
from fairgate.policy.fields import Inherited
from fairgate.policy.layers import BASELINE_PREFIX
from fairgate.policy.loading import LoadedPolicy, load_policy
from fairgate.registry import installed

# It pins the version of fairgate, and with it the baselines.
_HOOK_SETTINGS = ".pre-commit-config.yaml"


class Change:
    """The files that are named, and those that are staged.

    pre-commit names no file that is deleted, or that the repository's `exclude` covers.
    """

    def __init__(self, files: Iterable[Path]) -> None:
        repository = Repository()
        self._root = repository.root
        self._tracked = set(repository.files())
        self._changed = {_real(path) for path in (*files, *repository.changed("--cached"))}

    def bears_on(self, policy: Path) -> bool:
        try:
            loaded = load_policy(policy, installed().metrics)
        except PolicyError:
            return True
        inputs = _inputs(loaded)
        # Any text may be a path, such as a plugin's option that is not declared a `File`.
        named = {_real(loaded.folder / text) for text in _texts(loaded.document.content)}
        if not self._tracked.issuperset([*inputs, *filter(lexists, named)]):
            return True
        watched = {self._root / _HOOK_SETTINGS, *inputs, *named}
        return any(each in self._changed for path in watched for each in (path, *path.parents))


def _real(path: Path) -> Path:
    return Path(realpath(path))


def _inputs(loaded: LoadedPolicy) -> list[Path]:
    paths = [each.path for each in loaded.files if not each.name.startswith(BASELINE_PREFIX)]
    paths += [loaded.folder / each.path for each in loaded.inputs]
    return list(map(_real, paths))


def _texts(node: object) -> Iterator[Path]:
    if isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _texts(item)
    elif isinstance(node, str) and node.isprintable():
        yield Path(node.folder / node if isinstance(node, Inherited) else node)
