"""Runs the Great Expectations suite that a policy names as `data.expectations`."""

from fairgate.plugin_api import ContractFormat, deferred, hookimpl


@hookimpl
def fairgate_contract_formats() -> list[ContractFormat]:
    load = deferred(f"{__name__}.suite:Suite")
    return [ContractFormat(name="great_expectations", key="expectations", load=load)]
