"""Whether an intact bundle speaks for this model, policy and data, today. Each fault is a line."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from fairgate.errors import PolicyError
from fairgate.evidence.bundle import RESULT
from fairgate.evidence.files import digest_on_disk, recorded_digests
from fairgate.evidence.stored import Stored, StoredInput, parse
from fairgate.evidence.verifying import IntactBundle
from fairgate.extensions import Need
from fairgate.policy.files import InputFile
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


class _Terms(Stored):
    """What a verdict rested on, beyond what `stored.Run` holds."""

    policy: _Policy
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
    recorded, spec = bundle.result().data, loaded.policy.data
    if given is not None:
        main = Path(given)
    elif spec and spec.path:
        main = loaded.folder / spec.path
    else:
        place = loaded.document.place("data")
        raise PolicyError(f"{place}: no data are named. Pass the bundle's data as --data.")
    yield from _mismatch("the data", recorded.sha256, digest_on_disk(main, "the data"))
    side_files = (each for each in loaded.inputs if each.is_side_file)
    yield from file_faults(bundle, digests_of(side_files, loaded.folder))


def digests_of(files: Iterable[InputFile], folder: Path) -> dict[InputFile, str]:
    return {each: digest_on_disk(folder / each.path, each.title) for each in files}


def file_faults(bundle: IntactBundle, found: dict[InputFile, str]) -> Iterator[str]:
    recorded = recorded_digests(bundle.files)
    for file, digest in found.items():
        yield from _mismatch(file.path, recorded.get(file.role), digest)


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


def _mismatch(subject: str, recorded: str | None, found: str) -> Iterator[str]:
    if recorded != found:
        was = recorded[:12] if recorded else "none"
        yield f"The digest of {subject} is {found[:12]}, but the evidence has {was}."
