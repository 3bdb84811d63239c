"""What a run was made with."""

import platform
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from fairgate.errors import FairgateError
from fairgate.evidence.record import PolicyRecord, SourceRecord, Versions
from fairgate.git import git
from fairgate.policy.groupings import GROUPING_KEYS
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import Policy
from fairgate.registry import Registry
from fairgate.version import __version__

_LIBRARIES = (
    *("numpy", "pandas", "pluggy", "polars", "pyarrow", "pydantic", "scipy", "yaml"),
    *("catboost", "lightgbm", "onnxruntime", "sklearn", "skops", "statsmodels", "xgboost"),
    *("dcor", "great_expectations", "pandera", "pyspark"),
)


def versions(registry: Registry) -> Versions:
    """Only libraries that are loaded are listed, as no other can have touched the result."""
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return Versions(
        fairgate=__version__,
        python=platform.python_version(),
        plugins=registry.versions,
        libraries=loaded,
    )


def git_commit(folder: Path) -> str | None:
    try:
        return git("-C", folder, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    except FairgateError:
        return None


def policy_record(loaded: LoadedPolicy, resolved: str, *, is_file: bool) -> PolicyRecord:
    own, *sources = loaded.files
    return PolicyRecord(
        file=own.name if is_file else None,
        sha256=own.sha256,
        resolved_sha256=sha256(resolved.encode()).hexdigest(),
        sources=[SourceRecord(file=each.name, sha256=each.sha256) for each in sources],
        declined=loaded.policy.declined,
        departures=loaded.departures,
    )


def resolved_policy(loaded: LoadedPolicy, files: dict[str, str | None]) -> str:
    """The policy as it ran, flattened, with defaults filled in. `files` names the inputs used."""
    policy: dict[str, Any] = loaded.policy.model_dump(mode="json", exclude_none=True)
    policy = {key: value for key, value in policy.items() if value not in ([], {})}
    policy["name"] = loaded.name
    for spec, attested in zip(policy.get("attestations", ()), loaded.attestations, strict=True):
        spec["sha256"] = attested.sha256
    for section, file in files.items():
        options = {key: value for key, value in policy.get(section, {}).items() if key != "path"}
        policy[section] = {"path": file, **options} if file else options
    for role in ("decision", "outcome"):
        # A list would allow a third label, so a single label stays single.
        if "favourable" in policy.get(role, {}) and not loaded.is_list(role, "favourable"):
            (policy[role]["favourable"],) = policy[role]["favourable"]
    for check in loaded.checks:
        spec = {k: v for k, v in policy["checks"][check.id].items() if k not in GROUPING_KEYS}
        spec |= check.options.model_dump(mode="json", exclude_none=True)
        if check.groupings != [()]:
            spec["by"] = [by[0] if len(by) == 1 else list(by) for by in check.groupings]
        policy["checks"][check.id] = {"metric": spec["metric"]} | dict(sorted(spec.items()))
    return policy_text(policy)


def policy_text(content: dict[str, Any]) -> str:
    """As YAML, with its sections in the schema's order."""
    ordered = {key: content[key] for key in Policy.model_fields if key in content}
    return yaml.safe_dump(ordered, sort_keys=False, default_flow_style=None, allow_unicode=True)
