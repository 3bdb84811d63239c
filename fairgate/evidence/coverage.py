"""Says which clauses a run speaks to. A clause with no evidence is open, and none is ever met."""

from fairgate.evidence.clauses import (
    AttestationRecord,
    ClauseRecord,
    ClauseStatus,
    FrameworkRecord,
)
from fairgate.judge.findings import CheckResult
from fairgate.judge.verdicts import Verdict
from fairgate.policy.catalogues import Catalogues, Clause, split_clause
from fairgate.policy.clauses import named_clauses
from fairgate.policy.loading import LoadedPolicy


def attestation_records(loaded: LoadedPolicy) -> list[AttestationRecord]:
    return [
        AttestationRecord(
            **each.spec.model_dump(exclude={"sha256"}), sha256=each.sha256, state=each.state
        )
        for each in loaded.attestations
    ]


def coverage(loaded: LoadedPolicy, checks: list[CheckResult]) -> list[FrameworkRecord]:
    """Every clause of the policy's frameworks or, if it lists none, the clauses that it names."""
    policy, catalogues = loaded.policy, Catalogues(loaded.policy.catalogues)
    named = {name for _, name in named_clauses(policy)}
    attested = {each.spec.clause for each in loaded.attestations if each.state == "seen"}
    records = []
    for framework in dict.fromkeys(policy.frameworks or sorted(split_clause(n)[0] for n in named)):
        catalogue = catalogues[framework]
        clauses = [
            _record(name, clause, [c for c in checks if name in c.maps_to], name in attested)
            for key, clause in catalogue.clauses.items()
            if (name := f"{framework}/{key}") in named or policy.frameworks
        ]
        facts = catalogue.model_dump(exclude={"clauses"})
        records.append(FrameworkRecord(id=framework, clauses=clauses, **facts))
    return records


def _record(name: str, clause: Clause, checks: list[CheckResult], attested: bool) -> ClauseRecord:
    verdicts = {check.verdict for check in checks if not check.report_only}
    doubts = [f"a result within tolerance from {c.id}" for c in checks if not _shows_it(c)]
    status: ClauseStatus = "open"
    if Verdict.FAIL in verdicts:
        status = "breached"
    elif Verdict.WAIVED in verdicts and Verdict.INCONCLUSIVE not in verdicts:
        status = "waived"
    elif not doubts and clause.measurement and verdicts:
        status = "supported"
    elif not doubts and clause.document and attested:
        status = "attested"
    lacks = [] if status in ("breached", "waived") else doubts
    if clause.measurement and not verdicts:
        lacks.append(f"a check that gates ({clause.measurement})")
    if clause.document and not attested:
        lacks.append(f"a document ({clause.document})")
    return ClauseRecord(
        id=name,
        status=status,
        checks=[check.id for check in checks],
        lacks=lacks,
        **clause.model_dump(exclude={"measurement", "document"}),
    )


def _shows_it(check: CheckResult) -> bool:
    """`when_uncertain: warn` lets a model through without showing it to be within tolerance."""
    may_warn = check.when_uncertain == "warn" or check.lenient_intersections
    if check.verdict is not Verdict.WARN or not may_warn:
        return check.verdict in (Verdict.PASS, Verdict.WARN)
    warnings = (finding for finding in check.findings if finding.verdict is Verdict.WARN)
    return all(check.tolerance.tolerance.holds(*finding.interval) for finding in warnings)
