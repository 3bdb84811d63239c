"""`fairgate audit-registry`. It writes nothing, and runs no model."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from fairgate.cli.verification import NOT_VERIFIED, say
from fairgate.errors import FairgateError, suggest
from fairgate.evidence.keys import PublicKey
from fairgate.evidence.verifying import public_keys
from fairgate.judge.verdicts import Verdict
from fairgate.policy.files import InputFile
from fairgate.policy.loading import LoadedPolicy, load_policy
from fairgate.policy.schema import CONTRACTS
from fairgate.registry import installed

from . import validity
from .artefacts import download
from .records import latest_decision
from .versions import Version, aliases_of, registered_names


def audit(options: Namespace) -> int:
    keys = public_keys(options.keys)
    loaded = None if options.policy is None else load_policy(options.policy, installed().metrics)
    digests, absent = _terms_on_disk(loaded) if loaded else ({}, [])
    aliases, lacking = _aliases(options.name, options.alias), 0
    for alias, version in aliases:
        try:
            faults = list(_faults(alias, version, options, keys, loaded, digests))
        except FairgateError as error:
            faults = str(error).split("\n")
        lacking += bool(faults)
        subject = f"{version.name}@{alias}, version {version.number}"
        say([f"{'INVALID' if faults else 'valid':7}  {subject}", *(f"  {each}" for each in faults)])
    unchecked = [
        *([] if keys else ["Signatures were not checked (--key)."]),
        *([] if loaded else ["Any policy was accepted (--policy)."]),
        *(f"{each.path} is not here, so {each.title} was not checked." for each in absent),
    ]
    say(["", f"Aliases that lack valid evidence: {lacking} of {len(aliases)}.", *unchecked])
    return NOT_VERIFIED if lacking else 0


def _terms_on_disk(loaded: LoadedPolicy) -> tuple[dict[InputFile, str], list[InputFile]]:
    """The digests of the files that set the test, and the tables that an auditor does not hold."""
    files = [each for each in loaded.inputs if each.sets_terms]
    tables = (each for each in files if each.role not in CONTRACTS)
    absent = [each for each in tables if not (loaded.folder / each.path).exists()]
    present = (each for each in files if each not in absent)
    return validity.digests_of(present, loaded.folder), absent


def _aliases(name: str | None, wanted: list[str] | None) -> list[tuple[str, Version]]:
    """An audit of nothing, as on the wrong server, must not look like a clean one."""
    names = registered_names() if name is None else [name]
    found = [pair for each in names for pair in aliases_of(each).items()]
    place, known = name or "the registry", {alias for alias, _ in found}
    if not found:
        raise FairgateError(
            f"{place}: there is no alias to audit. Check MLFLOW_TRACKING_URI, and what this "
            "account may read."
        )
    for alias in wanted or ():
        if alias not in known:
            raise FairgateError(f"{place}: there is no alias {alias!r}. {suggest(alias, known)}")
    return [(alias, version) for alias, version in found if alias in (wanted or known)]


def _faults(
    alias: str,
    version: Version,
    options: Namespace,
    keys: Sequence[PublicKey] | None,
    loaded: LoadedPolicy | None,
    digests: dict[InputFile, str],
) -> Iterator[str]:
    decision = latest_decision(version, alias, options.experiment, keys)
    if decision is None:
        yield "There is no record that this version was gated for this alias."
        return
    bundle, run = decision.bundle, decision.bundle.result()
    if Verdict(run.verdict).blocks:
        yield f"Its latest verdict, on {run.created:%Y-%m-%d}, is {run.verdict}."
    elif not decision.cleared:
        yield "It was refused this alias, as a regression from the version that had it."
    yield from validity.model_faults(bundle, download(version.uri).sha256)
    yield from validity.time_faults(bundle, options.max_age)
    if loaded:
        yield from validity.policy_faults(bundle, loaded)
        yield from validity.file_faults(bundle, digests)
