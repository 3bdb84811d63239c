"""Loads the contracts that a policy names, and turns their results into checks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from fairgate.data.contracts.contract import Contract, RuleResult
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError, PolicyError
from fairgate.extensions import ContractFormat
from fairgate.judge.findings import CheckResult, Finding, Range
from fairgate.judge.verdicts import Verdict
from fairgate.labels import FEWEST_PUBLISHED_ROWS
from fairgate.policy.document import MAX_BYTES
from fairgate.policy.layers import read_source
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.schema import CONTRACTS
from fairgate.registry import Registry

_ADVICE = "Correct the data, or agree a change to the contract with its owner."


@dataclass(frozen=True)
class LoadedContract:
    contract: Contract
    format: ContractFormat
    path: Path
    sha256: str

    @property
    def record(self) -> dict[str, str]:
        return {"file": self.path.name, "sha256": self.sha256}


def load_contracts(loaded: LoadedPolicy, registry: Registry) -> Iterator[LoadedContract]:
    formats = {each.key: each for each in registry.contracts.values()}
    for key in CONTRACTS:
        if not (file := getattr(loaded.policy.data, key, None)):
            continue
        place, path = loaded.document.place("data", key), loaded.folder / file
        if key not in formats:
            raise PolicyError(f"{place}: no plugin reads `data.{key}`. Install fairgate again.")
        if _check_id(key) in loaded.policy.checks:
            raise PolicyError(f"{place}: this is the check {_check_id(key)!r}. Rename the other.")
        content = read_source(path, f"{place}: ", "contract")
        if len(content) > MAX_BYTES:
            raise DataError(f"{path}: a contract may hold at most 1 MB. Is this the right file?")
        with registry.running(formats[key]):
            contract = formats[key].load(content, str(path))
        yield LoadedContract(contract, formats[key], path, sha256(content).hexdigest())


def check_contract(
    loaded: LoadedContract, whole: Dataset, joined: Dataset, registry: Registry
) -> CheckResult:
    from fairgate.data.contracts.frames import contract_frame

    frame = contract_frame(loaded.contract, whole, joined)
    with registry.running(loaded.format):
        results = loaded.contract.test(frame)
    if not results:
        raise DataError(
            f"{loaded.path}: none of its rules applies to {whole.name}. Check the columns' names."
        )
    findings = list(_findings(results, whole.size))
    broken = [each for each in findings if each.verdict is Verdict.FAIL]
    return CheckResult(
        id=_check_id(loaded.format.key),
        metric=loaded.format.name,
        summary=f"The rows that break each rule in {loaded.path.name}.",
        verdict=Verdict.FAIL if broken else Verdict.PASS,
        reason=f"{broken[0].subject}. {broken[0].reason}" if broken else "Every rule is met.",
        advice=_ADVICE if broken else "",
        tolerance=Range(min=None, max=0),
        warn=None,
        parity=None,
        where=None,
        when_uncertain="block",
        one_way=None,
        report_only=None,
        comparisons=0,
        findings=findings,
    )


def _check_id(key: str) -> str:
    return f"data.{key}"


def _findings(results: Sequence[RuleResult], rows: int) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for result in results:
        name = f"{result.rule} on {result.column}" if result.column else result.rule
        seen[name] += 1
        count = result.breaking_rows
        # A rule may allow a few exceptions, which are then no breach of the tolerance of 0.
        value = None if result.holds == bool(count) else count
        yield Finding(
            by=["rule"],
            group=[name if seen[name] == 1 else f"{name} ({seen[name]})"],
            rows=rows if rows >= FEWEST_PUBLISHED_ROWS else None,
            value=value,
            low=value,
            high=value,
            verdict=Verdict.PASS if result.holds else Verdict.FAIL,
            reason=_reason(result, rows),
            advice="" if result.holds else _ADVICE,
            details={"column": result.column, "rule": result.rule, "breaking_rows": count},
        )


def _reason(result: RuleResult, rows: int) -> str:
    if not (count := result.breaking_rows):
        return "It is met." if result.holds else result.cause or "It is not met."
    breaking = f"{count:,} of {rows:,} rows break{'s' * (count == 1)} it"
    return f"{breaking}, which the rule allows." if result.holds else f"{breaking}."
