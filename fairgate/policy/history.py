"""Compares the policies of the work tree with those of an earlier commit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from fairgate.errors import PolicyError
from fairgate.extensions import Metric
from fairgate.git import absolute, as_typed
from fairgate.policy.discovery import all_policies, is_in_bundle, is_policy, is_yaml
from fairgate.policy.document import Document, Problem
from fairgate.policy.files import InputFile, input_files
from fairgate.policy.inheritance import Inheritance
from fairgate.policy.layers import Disk, Layer, LayerReader
from fairgate.policy.loosening import changes, loosenings
from fairgate.policy.merging import merged
from fairgate.policy.revision import Revision
from fairgate.policy.schema import CONTRACTS, Policy
from fairgate.policy.tightening import unguarded_tightenings
from fairgate.policy.validation import validate_policy


@dataclass(frozen=True)
class _Version:
    """A policy laid over its parents of the same time, less any keys that are mistakes."""

    path: Path
    document: Document
    policy: Policy
    is_sound: bool
    contracts: dict[str, str]
    """Their digests, by role."""
    layer: Layer

    @classmethod
    def read(cls, path: Path, disk: Disk) -> "_Version":
        layer = LayerReader(path, disk.read(path), disk).top
        document = merged(layer)
        policy, problems, _ = validate_policy({"checks": {}} | document.content)
        contracts = {
            each.role: sha256(disk.read(path.parent / each.path, kind="contract")).hexdigest()
            for each in input_files(policy, {})
            if each.role in CONTRACTS
        }
        return cls(path, document, policy, not problems, contracts, layer)

    @property
    def identity(self) -> object:
        """What a renamed file is known by: its `name`, or failing that, its inputs' names."""
        specs = (self.policy.data, self.policy.model)
        return self.policy.name or [spec and spec.path and Path(spec.path).name for spec in specs]


class History:
    """How some valid policies stand to the commit. Each entry is a line for the user."""

    def __init__(
        self, paths: Sequence[Path], revision: Revision, metrics: Mapping[str, Metric]
    ) -> None:
        self._revision, self._ref, self._metrics = revision, revision.ref, metrics
        self.loosened: list[str] = []
        self.tightened: list[str] = []
        """In ways that may yet let a model through."""
        self.notes: list[str] = []
        added = []
        for path in paths:
            if not path.resolve().is_relative_to(revision.repository.root):
                raise PolicyError(f"{path}: this is outside the repository. Run from its own.")
            new = _Version.read(path, Disk())
            if revision.holds(path):
                self._compare(self._old(path), new)
            else:
                added.append(new)
        for path in self._gone(paths):
            self._follow(self._old(path), added)
        self.notes += [f"{new.path}: note: this is new since {self._ref}." for new in added]
        self.notes += [
            f"{path}: note: git does not keep this file, so a change to it cannot be seen."
            for path in revision.unversioned
        ]

    def _old(self, path: Path) -> _Version:
        try:
            old = _Version.read(path, self._revision)
        except PolicyError as error:
            raise PolicyError(
                f"{path}: cannot be compared, as it was unreadable at {self._ref}. Name an "
                f"earlier commit.\nAt {self._ref}, {error}"
            ) from error
        if not old.is_sound:
            self.notes.append(f"{path}: note: keys that were mistakes at {self._ref} are ignored.")
        return old

    def _gone(self, paths: Sequence[Path]) -> Iterator[Path]:
        """In the whole repository, since no pattern of the shell's can name a deleted file."""
        revision = self._revision
        present = {*all_policies(revision.repository), *map(absolute, paths)}
        for path in filter(is_yaml, revision.repository.changed(revision.commit)):
            was_policy = path not in present and is_policy(revision.content(path) or b"")
            if was_policy and not is_in_bundle(path, revision.content):
                yield as_typed(path)

    def _follow(self, old: _Version, added: list[_Version]) -> None:
        """A policy that is gone is renamed or deleted. No new one stands in for two."""
        if not (heirs := [new for new in added if new.identity == old.identity]):
            self.loosened.append(
                f"{old.path}: the policy is deleted. If it moved, name its new file too, and keep "
                "its `name`."
            )
            return
        new = min(heirs, key=lambda heir: len(self._problems(old, heir)))
        added.remove(new)
        self.notes.append(f"{new.path}: note: at {self._ref}, this was {old.path}.")
        self._compare(old, new)

    def _compare(self, old: _Version, new: _Version) -> None:
        def line(problem: Problem) -> str:
            is_inherited = new.document.file(problem.path) != new.document.name
            heir = f" {new.path} inherits this." if is_inherited else ""
            return f"{new.document.place(*problem.path)}: {problem.message}{heir}"

        if problems := self._problems(old, new):
            self.loosened += map(line, problems)
        else:
            before, after = (
                Inheritance(each.layer, self._metrics).with_inherited_terms(each.policy)
                for each in (old, new)
            )
            self.tightened += map(line, unguarded_tightenings(before, after, self._metrics))
        for key, message in changes(old.policy, new.policy, "score", "decision"):
            self.notes.append(f"{new.document.place(key)}: note: {message}")

    def _problems(self, old: _Version, new: _Version) -> list[Problem]:
        def is_same(before: InputFile, after: InputFile) -> bool:
            if before.role in CONTRACTS:
                return old.contracts[before.role] == new.contracts[after.role]
            # Tables are seldom in git. One may move with its policy, or stay where it was.
            stays = absolute(old.path.parent / before.path) == absolute(
                new.path.parent / after.path
            )
            return stays or before.path == after.path

        problems = loosenings(old.policy, new.policy, self._metrics, is_same)
        had_data, has_data = (each.policy.data and each.policy.data.path for each in (old, new))
        if (had_data and not has_data) or (new.policy.is_standard and not old.policy.is_standard):
            problems.append(Problem((), "its inputs are removed, so it no longer runs by itself."))
        return problems
