"""Loads the model, reads the data and scores it."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from fairgate.assembling import assemble
from fairgate.baselines import read_baselines
from fairgate.data.book import Book
from fairgate.data.contracts.checks import check_contract, load_contracts
from fairgate.data.dataset import Dataset
from fairgate.data.gathering import read_data, read_whole
from fairgate.data.locating import is_remote, locate
from fairgate.data.portfolio import Portfolio
from fairgate.data.reading import Source
from fairgate.data.segments import Segment
from fairgate.errors import ModelError, PolicyError
from fairgate.evidence.files import digest_on_disk
from fairgate.evidence.record import DataRecord, ModelRecord
from fairgate.judge.findings import CheckResult
from fairgate.models.loading import load_model
from fairgate.models.scorer import Scorer
from fairgate.policy.data import DataSpec
from fairgate.policy.fields import is_uri
from fairgate.policy.loading import LoadedPolicy
from fairgate.policy.model import ModelSpec
from fairgate.progress import step
from fairgate.registry import Registry


@dataclass(frozen=True)
class Inputs:
    portfolio: Portfolio
    source: Source
    model: ModelRecord | None
    checks: list[CheckResult]
    """Checks of the data themselves, which gate beside the policy's."""
    side_files: dict[str, object]
    """The records of those that were read whole."""
    fetched: list[int]
    """The size of each set of rows that the checks have so far brought from a cluster."""

    def data_record(self) -> DataRecord:
        """Ask for it last, since a large file is still being read while the checks run."""
        source, portfolio = self.source, self.portfolio
        baselines = {each.check: each.source.record for each in portfolio.outline.dataset.baselines}
        further = self.side_files | ({"baselines": baselines} if baselines else {})
        further |= {"most_rows_fetched": max(self.fetched)} if self.fetched else {}
        left_out, excluded = portfolio.left_out
        return DataRecord(
            file=source.file,
            format=source.format,
            sha256=source.digest(),
            reading=source.stream.reading | further,
            rows=portfolio.size,
            rows_used=portfolio.headcount(Segment()).rows,
            left_out=left_out,
            excluded=excluded,
        )


def prepare_inputs(
    loaded: LoadedPolicy,
    data: object,
    model: object,
    registry: Registry,
    *,
    trust_model: bool,
    is_held: bool = False,
    engine: str | None = None,
) -> Inputs:
    """`is_held` asks for all the rows in memory, however many they are."""
    policy, located = loaded.policy, locate(loaded, data, engine, registry)
    data, model = _sources(loaded, located or data, model)
    contracts, is_apart = list(load_contracts(loaded, registry)), is_remote(data, registry)
    if contracts and is_apart:
        key = contracts[0].format.key
        raise PolicyError(
            f"{loaded.document.place('data', key)}: a contract is tested on the whole table at "
            "once, but these rows stay on the cluster. Test it in the job that writes the table, "
            f"and remove `data.{key}`."
        )
    side_files = {each.format.key: each.record for each in contracts} | _metric_files(loaded)
    scorer = None
    if model is not None:
        step("loading the model")
        scorer = load_model(model, policy.model or ModelSpec(), registry, trusted=trust_model)
        if is_apart and not scorer.model.is_row_wise:
            raise _needs_whole_book(scorer.file or "the model")
    step("reading the data")
    source = read_data(loaded, data, scorer.model.columns() if scorer else (), registry)
    baselines = tuple(read_baselines(loaded, scorer, registry))
    portfolio = assemble(loaded, source, scorer, registry, is_held=is_held)
    checks = []
    if contracts:
        step("testing the data's contracts")
        codes = [name for each in contracts for name in each.contract.text_columns]
        whole = read_whole(loaded, data, source, codes, registry)
        checks = [check_contract(each, whole, source.dataset, registry) for each in contracts]
    scored = portfolio.outline.dataset.scorer
    model_record = _model_record(scored) if scored else None
    portfolio, fetched = portfolio.knowing(baselines=baselines), list[int]()
    if is_apart:
        portfolio = _noting_fetches(portfolio, fetched)
    return Inputs(portfolio, source, model_record, checks, side_files, fetched)


def _noting_fetches(portfolio: Portfolio, sizes: list[int]) -> Portfolio:
    """Every row that is fetched is then rebuilt."""
    if not (rebuild := portfolio.rebuild):
        return portfolio

    def noted(dataset: Dataset) -> Book:
        sizes.append(dataset.size)
        return rebuild(dataset)

    return replace(portfolio, rebuild=noted)


def _needs_whole_book(model: str) -> ModelError:
    return ModelError(
        f"{model}: a cluster scores the rows in parts, which would change any score that depends "
        "on other rows, as a price rebased on the whole book does. If each depends on its own row "
        "alone, write `model: {row_wise: true}`. If not, store the scores as a `score.column`."
    )


def _sources(loaded: LoadedPolicy, data: object, model: object) -> tuple[object, object]:
    """The data and model to run on, with paths as Path. What is given replaces the policy's."""

    def chosen(given: object, spec: DataSpec | ModelSpec | None) -> object:
        if given is None:
            return loaded.folder / spec.path if spec and spec.path else None
        return Path(given) if isinstance(given, str | PathLike) else given

    policy, place = loaded.policy, loaded.document.place
    named = policy.model.path if model is None and policy.model else model
    data, model = chosen(data, policy.data), named if is_uri(named) else chosen(model, policy.model)
    if policy.is_standard:
        raise PolicyError(
            f"{place()}: this is a standard, with checks but no `score` or `decision` to run "
            "them on. Add those."
        )
    if data is None:
        raise PolicyError(f"{place('data')}: no data are named. Add `data: FILE`, or pass --data.")
    if model is None and (policy.model or (policy.score and not policy.score.column)):
        raise PolicyError(
            f"{place('score')}: nothing gives the score. Name a `model` file, pass --model, or "
            "name the score's `column`."
        )
    if model is not None and not policy.score:
        raise PolicyError(
            f"{place()}: a model is given, but the policy would not judge its scores. Add "
            "`score: {higher_is: worse}`, or better."
        )
    return data, model


def _metric_files(loaded: LoadedPolicy) -> dict[str, object]:
    """Records of the files that metrics open for themselves."""
    return {
        each.role: {
            "file": Path(each.path).name,
            "sha256": digest_on_disk(loaded.folder / each.path, each.title),
        }
        for each in loaded.inputs
        if each.is_read_by_metric
    }


def _model_record(scorer: Scorer) -> ModelRecord:
    loaded = scorer.loaded
    return ModelRecord(
        file=loaded.file,
        format=loaded.loader.name,
        sha256=loaded.model.sha256,
        features=list(loaded.model.features),
        scoring=scorer.scoring,
    )
