"""Each decision on an alias, kept with its bundle as a run in the gate's own experiment.

A version's tags are written for people and never read: anyone who can register a version can set
them, and MLflow copies them with it. Nor is anything logged to the model or its training run,
which could change what the version downloads.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fairgate.errors import FairgateError
from fairgate.evidence.bundle import NotIntactError, write_bundle
from fairgate.evidence.keys import PublicKey
from fairgate.evidence.verifying import IntactBundle, verify_bundle

from .connection import connected
from .versions import Version

_FOLDER = "bundle"


@dataclass(frozen=True)
class Decision:
    bundle: IntactBundle
    cleared: bool


def store(decision: Decision, version: Version, alias: str, experiment: str) -> str:
    """Returns the bundle's URI, once it has been read back intact."""
    tags, subject = _tags(decision, alias), _subject(version, alias)
    with connected(version.uri, "store the evidence") as client, TemporaryDirectory() as scratch:
        found = client.get_experiment_by_name(experiment)
        run_id = client.create_run(
            found.experiment_id if found else client.create_experiment(experiment),
            run_name=f"{version.name} {version.number} as {alias}",
            tags=tags | {"fairgate.model": version.uri, "fairgate.subject": subject},
        ).info.run_id
        uri = f"runs:/{run_id}/{_FOLDER}"
        try:
            write_bundle(Path(scratch, _FOLDER), decision.bundle.files)
            client.log_artifacts(run_id, str(Path(scratch, _FOLDER)), _FOLDER)
            _read_bundle(client, run_id, decision.bundle.sha256, None)
            for key, value in (tags | {"fairgate.evidence": uri}).items():
                client.set_model_version_tag(version.name, str(version.number), key, value)
        except Exception:
            with suppress(Exception):
                client.set_terminated(run_id, "FAILED")
            raise
        client.set_terminated(run_id)
    return uri


def latest_decision(
    version: Version,
    alias: str,
    experiment: str,
    keys: Sequence[PublicKey] | None,
    *,
    cleared_only: bool = False,
) -> Decision | None:
    """Raises FairgateError if its bundle is gone, changed, or not signed by one of `keys`."""
    terms = [
        f"tags.`fairgate.subject` = '{_subject(version, alias)}'",
        "attributes.status = 'FINISHED'",
        *(["tags.`fairgate.decision` = 'cleared'"] if cleared_only else []),
    ]
    with connected(version.uri, "read the evidence") as client:
        found = client.get_experiment_by_name(experiment)
        runs = found and client.search_runs(
            [found.experiment_id],
            " AND ".join(terms),
            max_results=1,
            order_by=["attributes.start_time DESC"],
        )
        if not runs:
            return None
        tags = runs[0].data.tags
        bundle = _read_bundle(client, runs[0].info.run_id, tags.get("fairgate.bundle_sha256"), keys)
    return Decision(bundle, tags.get("fairgate.decision") == "cleared")


def _subject(version: Version, alias: str) -> str:
    """A digest, because a search has no way to quote every name."""
    return sha256(f"{version.uri}@{alias}".encode()).hexdigest()


def _tags(decision: Decision, alias: str) -> dict[str, str]:
    run = decision.bundle.result()
    assert run.model
    return {
        "fairgate.alias": alias,
        "fairgate.decision": "cleared" if decision.cleared else "refused",
        "fairgate.verdict": run.verdict,
        "fairgate.policy_sha256": run.policy.sha256,
        "fairgate.data_sha256": run.data.sha256,
        "fairgate.model_sha256": run.model.sha256,
        "fairgate.bundle_sha256": decision.bundle.sha256,
    }


def _read_bundle(
    client: Any, run_id: str, digest: str | None, keys: Sequence[PublicKey] | None
) -> IntactBundle:
    place = f"runs:/{run_id}/{_FOLDER}"
    with TemporaryDirectory() as scratch:
        folder = Path(client.download_artifacts(run_id, _FOLDER, scratch))
        if not (folder.is_dir() and any(folder.iterdir())):
            raise FairgateError(f"{place}: the bundle is missing. Check the artefact store.")
        try:
            bundle = verify_bundle(folder, keys)
        except NotIntactError as error:
            raise FairgateError(f"{place} does not verify: {error}") from error
    if bundle.sha256 != digest:
        raise FairgateError(f"{place} is not the bundle that was stored there.")
    return bundle
