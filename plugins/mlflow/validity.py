"""Whether an intact bundle speaks for this model, policy and data, today. Each fault is a line."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from fairgate.data.digests import path_digest
from fairgate.errors import PolicyError
from fairgate.evidence.bundle import RESULT
from fairgate.evidence.disk import explaining
from fairgate.evidence.stored import Stored, StoredInput, parse
from fairgate.evidence.verifying import IntactBundle
from fairgate.extensions import Need
from fairgate.policy.loading import LoadedPolicy

_CLOCK_SKEW = timedelta(minutes=5)


class _Waiver(Stored):
    check: str
    expires: date
    status: str


class _Check(Stored):
    report_only: str | None = None
    waivers: tuple[_Waiver, ...] = ()


class _Policy(StoredInput):
    sources: tuple[StoredInput, ...] = ()


class _Data(StoredInput):
    reading: dict[str, Any]


class _Terms(Stored):
    """What a verdict rested on, beyond what `stored.Run` holds."""

    policy: _Policy
    data: _Data
    checks: list[_Check]


def require_model_judged(loaded: LoadedPolicy) -> None:
    """Otherwise every version would get the same verdict."""
    policy, place = loaded.policy, loaded.document.place
    if policy.decision and policy.decision.column:
        raise PolicyError(
            f"{place('decision', 'column')}: these decisions are ready-made, so the verdict would "
            "not be about the version. Give its cut-off: `decision: {favourable_if: score < 0.2}`."
        )
    gating = (check for check in loaded.checks if not check.spec.report_only)
    if not any({Need.SCORE, Need.DECISION} & set(check.metric.needs) for check in gating):
        raise PolicyError(
            f"{place('checks')}: no check that gates reads the score or the decision, so the "
            "verdict would not be about the version. Add one."
        )


def model_faults(bundle: IntactBundle, digest: str) -> Iterator[str]:
    model = bundle.result().model
    yield from _mismatch("the model", model.sha256 if model else None, digest)


def policy_faults(bundle: IntactBundle, loaded: LoadedPolicy) -> Iterator[str]:
    recorded, (own, *sources) = _terms(bundle).policy, loaded.files
    if recorded.sha256 != own.sha256:
        yield from _mismatch("the policy", recorded.sha256, own.sha256)
    elif [each.sha256 for each in recorded.sources] != [each.sha256 for each in sources]:
        yield "A standard, baseline or catalogue that the policy draws on has changed since."


def data_faults(bundle: IntactBundle, loaded: LoadedPolicy, given: str | None) -> Iterator[str]:
    """Covers the files that are read beside the main data too."""
    recorded, spec = _terms(bundle).data, loaded.policy.data
    if given is not None:
        main = Path(given)
    elif spec and spec.path:
        main = loaded.folder / spec.path
    else:
        place = loaded.document.place("data")
        raise PolicyError(f"{place}: no data are named. Pass the bundle's data as --data.")
    yield from _mismatch("the data", recorded.sha256, _digest(main))
    for path, record in _side_files(loaded, recorded.reading):
        yield from _mismatch(path, record and record.get("sha256"), _digest(loaded.folder / path))


def time_faults(bundle: IntactBundle, most_days: int | None) -> Iterator[str]:
    now, created = datetime.now(UTC), bundle.result().created
    if created > now + _CLOCK_SKEW:
        yield f"The evidence is dated {created:%Y-%m-%d %H:%M %Z}, which is in the future."
    if most_days is not None and (now - created) / timedelta(days=1) > most_days:
        yield f"The evidence is from {created:%Y-%m-%d}, and --max-age is {most_days}."
    gating = (check for check in _terms(bundle).checks if not check.report_only)
    for waiver in (waiver for check in gating for waiver in check.waivers):
        if waiver.status in ("applied", "exceeded") and waiver.expires < now.date():
            yield f"Its waiver of {waiver.check!r} expired on {waiver.expires}."


def _terms(bundle: IntactBundle) -> _Terms:
    bundle.result()  # Refuses a bundle that holds no run.
    return parse(_Terms, bundle.files[RESULT], RESULT)


def _side_files(loaded: LoadedPolicy, reading: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each one's path, and what the bundle says of it."""
    if spec := loaded.policy.data:
        paths = {"contract": spec.contract, "expectations": spec.expectations}
        paths["protected"] = spec.protected.path if spec.protected else None
        yield from ((path, reading.get(key)) for key, path in paths.items() if path)
    for check in loaded.checks:
        if baseline := check.options.baseline_file():
            yield baseline.path, reading.get("baselines", {}).get(check.id)


def _digest(path: Path) -> str:
    with explaining(path, "read the data", "Check the path."):
        return path_digest(path)


def _mismatch(subject: str, recorded: str | None, found: str) -> Iterator[str]:
    if recorded != found:
        was = recorded[:12] if recorded else "none"
        yield f"The digest of {subject} is {found[:12]}, but the evidence has {was}."
