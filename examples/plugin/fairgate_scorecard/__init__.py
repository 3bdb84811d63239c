"""Says what the plugin offers. Every command imports this, so the work is in `scoring`."""

from math import inf
from pathlib import Path

from fairgate.plugin_api import Adverse, Metric, ModelLoader, Need, deferred, hookimpl


@hookimpl
def fairgate_metrics():
    yield Metric(
        name="decline_rate_ratio",
        summary="A group's decline rate over the reference's.",
        guidance="Where nearly everyone is approved, it shows gaps that approval rates hide.",
        example="max: 1.25",
        measure=deferred("fairgate_scorecard.scoring:decline_rate_ratio"),
        needs=(Need.DECISION,),
        adverse=Adverse.HIGH,
        parity=1,
        bounds=(0, inf),
    )


@hookimpl
def fairgate_model_loaders():
    yield ModelLoader(
        name="scorecard",
        accepts=lambda source: isinstance(source, Path) and source.suffix == ".scorecard",
        load=deferred("fairgate_scorecard.scoring:Scorecard"),
    )
