"""Runs a policy: read and score, summarise, measure, judge, and record."""

from datetime import UTC, date, datetime
from os import PathLike

from fairgate.evidence.coverage import attestation_records, coverage
from fairgate.evidence.provenance import git_commit, policy_record, resolved_policy, versions
from fairgate.inputs import Inputs, prepare_inputs
from fairgate.judge.verdicts import worst
from fairgate.measuring import run_check
from fairgate.parts.releasing import releasing
from fairgate.policy.loading import LoadedPolicy, PolicySource, load_policy
from fairgate.progress import showing_progress
from fairgate.proxies.drivers import with_drivers
from fairgate.registry import Registry, installed
from fairgate.result import Result
from fairgate.summaries.summaries import Summariser


def check(
    policy: PolicySource,
    data: object = None,
    model: object = None,
    *,
    trust_model: bool = False,
    as_of: date | None = None,
    engine: str | None = None,
) -> Result:
    """Run a policy and return its result. Nothing is written until `Result.save`.

    Args:
        policy: The path of a YAML policy, or the same content as a mapping.
        data: A path or a live table, in place of the policy's `data`.
        model: A path, a URI or a live model, in place of the policy's `model`.
        trust_model: Allow model files that can run code, such as pickles.
        as_of: The date on which waivers are judged, for a replay. Default: today, in UTC.
        engine: Such as `spark`, to read a path, a URI or a table's name on a cluster.

    Raises:
        FairgateError: The gate could not run. A gate that ran and blocks raises nothing.
    """
    registry = installed()
    loaded = load_policy(policy, registry.metrics, as_of)
    with showing_progress(), releasing():
        inputs = prepare_inputs(
            loaded, data, model, registry, trust_model=trust_model, engine=engine
        )
        return gate(loaded, inputs, registry, is_file=isinstance(policy, str | PathLike))


def gate(loaded: LoadedPolicy, inputs: Inputs, registry: Registry, *, is_file: bool) -> Result:
    """All that follows reading and scoring. `is_file` is false for a policy given as a mapping."""
    statistics, summariser = loaded.policy.statistics, Summariser(loaded, inputs.portfolio)
    checks = [run_check(each, summariser, registry) for each in loaded.checks]
    if inputs.model:
        checks = with_drivers(summariser, checks)
    data_record = inputs.data_record()
    checks += [each.model_copy(update={"owner": loaded.policy.owner}) for each in inputs.checks]
    files = {"data": data_record.file} | ({"model": inputs.model.file} if inputs.model else {})
    resolved = resolved_policy(loaded, files)
    return Result(
        verdict=worst(each.verdict for each in checks if not each.report_only),
        name=loaded.name,
        created=datetime.now(UTC).replace(microsecond=0),
        as_of=loaded.as_of,
        confidence=statistics.confidence,
        checks=checks,
        frameworks=coverage(loaded, checks),
        attestations=attestation_records(loaded),
        policy=policy_record(loaded, resolved, is_file=is_file),
        data=data_record,
        model=inputs.model,
        seed=statistics.seed,
        git_commit=git_commit(loaded.folder),
        versions=versions(registry),
        resolved_policy=resolved,
    )
