"""The one list of the files that a run of a policy reads, besides the policy's own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from fairgate.extensions import Metric
from fairgate.policy.binding import metric_options
from fairgate.policy.document import KeyPath
from fairgate.policy.fields import FilePath
from fairgate.policy.schema import Policy


@dataclass(frozen=True)
class InputFile:
    key: KeyPath
    """Where the policy names it, with no shorthand."""
    path: str
    """Relative to the policy."""
    role: str
    """What the evidence knows it by. See `evidence.files.recorded_digests`."""
    is_read_by_metric: bool = False

    @property
    def is_side_file(self) -> bool:
        return self.role not in ("data", "model")

    @property
    def sets_terms(self) -> bool:
        """Whether it is part of the test, and not of what is under test."""
        return self.is_side_file and self.role != "protected"

    @property
    def title(self) -> str:
        return f"the {self.role}" + " file" * (self.role == "protected")


def baseline_role(check: str) -> str:
    return f"baseline data of check {check!r}"


def input_files(policy: Policy, metrics: Mapping[str, Metric]) -> Iterator[InputFile]:
    """Every `File` but attested documents, which no verdict rests on."""
    for section in ("data", "model"):
        for key, path in _files_in(getattr(policy, section), (section,)):
            yield InputFile(key, path, section if key[1] == "path" else str(key[1]))
    for key, path in _files_in(policy.protected, ("protected",)):
        yield InputFile(key, path, f"{key[2]} of {key[1]}")
    for name, check in policy.checks.items():
        metric = metrics.get(check.metric)
        options = metric_options(check, metric)[0] if metric else None
        baseline = options.baseline_file() if options else None
        for key, path in _files_in(options, ("checks", name)):
            if baseline and path is baseline.path:
                yield InputFile(key, path, baseline_role(name))
            else:
                role = f"{'.'.join(map(str, key[2:]))} of check {name!r}"
                yield InputFile(key, path, role, is_read_by_metric=True)


def with_files(value: Any, change: Callable[[KeyPath, str], str], key: KeyPath = ()) -> Any:
    """A copy of part of a policy, with each `File` in it changed, however deep."""
    if isinstance(value, FilePath):
        return FilePath(change(key, value))
    if isinstance(value, BaseModel):
        fields = {name: getattr(value, name) for name in type(value).model_fields}
        changed = with_files(fields, change, key)
        return value.model_copy(update={k: v for k, v in changed.items() if v != fields[k]})
    if type(value) is dict:
        return {name: with_files(item, change, (*key, name)) for name, item in value.items()}
    if type(value) in (set, frozenset):
        return type(value)(with_files(sorted(value, key=str), change, key))
    if type(value) in (list, tuple):
        return type(value)(with_files(item, change, (*key, at)) for at, item in enumerate(value))
    return value


def _files_in(value: object, key: KeyPath) -> list[tuple[KeyPath, str]]:
    found: dict[KeyPath, str] = {}
    with_files(value, found.setdefault, key)
    return list(found.items())
