"""From a file or a mapping to a policy that is ready to run, or to all of its mistakes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import yaml

from fairgate.errors import PolicyError
from fairgate.extensions import Metric
from fairgate.policy.binding import BoundCheck, bind_checks
from fairgate.policy.clauses import Attested, clause_problems, read_attestations
from fairgate.policy.consistency import inconsistencies
from fairgate.policy.document import Document, KeyPath, Problem
from fairgate.policy.files import InputFile, input_files, with_files
from fairgate.policy.inheritance import Inheritance
from fairgate.policy.layers import LayerReader, SourceFile, read_source
from fairgate.policy.merging import merged
from fairgate.policy.schema import Policy
from fairgate.policy.validation import validate_policy
from fairgate.policy.waivers import bind_waivers

PolicySource = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class LoadedPolicy:
    policy: Policy
    checks: list[BoundCheck]
    document: Document
    folder: Path
    """What the policy's paths are relative to."""
    files: list[SourceFile]
    """The policy's own file, and then each baseline, standard and catalogue that it draws on."""
    inputs: list[InputFile]
    as_of: date
    attestations: list[Attested]
    departures: list[str]
    """The ways in which it is looser than a built-in baseline that it extends."""

    @property
    def name(self) -> str:
        return self.policy.name or Path(self.document.name).stem

    def is_list(self, section: str, key: str) -> bool:
        """Whether a value was written as a list, which the schema's shorthand hides."""
        return isinstance(self.document.content[section][key], list)


def load_policy(
    source: PolicySource, metrics: Mapping[str, Metric], as_of: date | None = None
) -> LoadedPolicy:
    """Raises PolicyError with every mistake that can be found without data."""
    if isinstance(source, Mapping):
        path, text = Path("policy"), _as_yaml(source)
    else:
        path, text = Path(source), read_source(Path(source))
    as_of = as_of or datetime.now(UTC).date()
    layers = LayerReader(path, text)
    document, inheritance = merged(layers.top), Inheritance(layers.top, metrics)
    policy, problems, broken = validate_policy(document.content)
    refusals = [] if broken else inheritance.refusals(policy)
    policy = inheritance.with_inherited_terms(inheritance.without_idle_checks(policy, document))
    checks, check_problems = bind_checks(policy, metrics)
    checks, waiver_problems = bind_waivers(policy, checks, as_of)
    attested, document_problems = read_attestations(policy, path.parent, as_of)
    further = [*document.problems, *inconsistencies(policy), *check_problems, *waiver_problems]
    further += [*clause_problems(policy), *document_problems, *refusals]
    problems += [problem for problem in further if not _is_echo(problem, broken)]
    problems = [inheritance.explained(problem, document) for problem in problems]
    misread = [line for each in layers.documents[1:] for line in each.describe(each.problems)]
    mistakes = [*misread, *inheritance.mistakes, *document.describe(problems)]
    if mistakes:
        raise PolicyError("\n".join(dict.fromkeys(mistakes)))
    return LoadedPolicy(
        policy=policy,
        checks=[_anchored(check, path.parent.absolute()) for check in checks],
        document=document,
        folder=path.parent,
        files=layers.files,
        inputs=list(input_files(policy, metrics)),
        as_of=as_of,
        attestations=attested,
        departures=inheritance.departures(policy),
    )


def named_paths(path: Path, metrics: Mapping[str, Metric]) -> list[Path]:
    """Every file that a policy draws on, as far as can be told if it has mistakes."""
    try:
        layers = LayerReader(path, read_source(path))
    except PolicyError:
        return [path]
    policy, _, _ = validate_policy({"checks": {}} | merged(layers.top).content)
    named = [each.path for each in input_files(policy, metrics)]
    named += [each.document for each in policy.attestations]
    return [*(each.path for each in layers.files), *(path.parent / each for each in named)]


def _anchored(check: BoundCheck, folder: Path) -> BoundCheck:
    """A metric opens its own files, and does not know where the policy is."""
    return replace(check, options=with_files(check.options, lambda _, file: str(folder / file)))


def _as_yaml(policy: Mapping[str, Any]) -> bytes:
    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_multi_representer(Path, lambda dumper, path: dumper.represent_str(fspath(path)))
    Dumper.add_representer(type(None), lambda dumper, _: dumper.represent_str(""))
    # A limit that was computed may be one of NumPy's numbers.
    Dumper.add_multi_representer(object, _as_number)
    try:
        return yaml.dump(dict(policy), Dumper=Dumper, sort_keys=False).encode()
    except yaml.YAMLError as error:
        raise PolicyError(
            "policy: a mapping may hold only text, numbers, lists and mappings. "
            "Pass live objects as `data=` and `model=`."
        ) from error


def _as_number(dumper: yaml.SafeDumper, value: object) -> yaml.Node:
    if isinstance(value, Real):
        return dumper.represent_str(str(value))
    return dumper.represent_undefined(value)


def _is_echo(problem: Problem, broken: list[KeyPath]) -> bool:
    return any(
        cause[: len(path)] == path[: len(cause)]
        for cause in problem.unless_broken
        for path in broken
    )
