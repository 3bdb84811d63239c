"""From a file or a mapping to a policy that is ready to run, or to all of its mistakes."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import yaml

from fairgate.errors import PolicyError
from fairgate.extensions import Metric
from fairgate.policy.binding import BoundCheck, bind_checks
from fairgate.policy.consistency import inconsistencies
from fairgate.policy.document import MAX_BYTES, Document, KeyPath, Problem, read_document
from fairgate.policy.schema import Policy
from fairgate.policy.validation import validate_policy

PolicySource = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class LoadedPolicy:
    policy: Policy
    checks: list[BoundCheck]
    document: Document
    source: bytes
    folder: Path
    """What the policy's paths are relative to."""

    @property
    def name(self) -> str:
        return self.policy.name or Path(self.document.name).stem

    def is_list(self, section: str, key: str) -> bool:
        """Whether a value was written as a list, which the schema's shorthand hides."""
        return isinstance(self.document.content[section][key], list)


def load_policy(source: PolicySource, metrics: Mapping[str, Metric]) -> LoadedPolicy:
    """Raises PolicyError with every mistake that can be found without data."""
    if isinstance(source, Mapping):
        path, text = Path("policy"), _as_yaml(source)
    else:
        path, text = Path(source), _read(fspath(source))
    document = read_document(text, str(path))
    policy, problems, broken = validate_policy(document.content)
    checks, check_problems = bind_checks(policy, metrics)
    problems += [
        problem
        for problem in (*document.problems, *inconsistencies(policy), *check_problems)
        if not _is_echo(problem, broken)
    ]
    if problems:
        raise document.error(problems)
    return LoadedPolicy(policy, checks, document, text, path.parent)


def _read(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        message = f"{path}: cannot read the policy: {error.strerror}. Check the path."
        raise PolicyError(message) from error


def _as_yaml(policy: Mapping[str, Any]) -> bytes:
    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_multi_representer(Path, lambda dumper, path: dumper.represent_str(fspath(path)))
    Dumper.add_representer(type(None), lambda dumper, _: dumper.represent_str(""))
    try:
        return yaml.dump(dict(policy), Dumper=Dumper, sort_keys=False).encode()
    except yaml.YAMLError as error:
        raise PolicyError(
            "policy: a mapping may hold only text, numbers, lists and mappings. "
            "Pass live objects as `data=` and `model=`."
        ) from error


def _is_echo(problem: Problem, broken: list[KeyPath]) -> bool:
    return any(
        cause[: len(path)] == path[: len(cause)]
        for cause in problem.unless_broken
        for path in broken
    )
