"""Gates the models in an MLflow registry: their URIs, `promote` and `audit-registry`."""

from fairgate.extensions import Command, ModelLoader, ModelStore, deferred
from fairgate.hookspecs import hookimpl

from .options import configure_audit, configure_promote


@hookimpl
def fairgate_model_stores() -> list[ModelStore]:
    download = deferred(f"{__name__}.artefacts:download")
    return [ModelStore(name=scheme, download=download) for scheme in ("models", "runs")]


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    return [
        ModelLoader(
            name="pyfunc",
            accepts=lambda source: any(
                kind.__name__ == "PyFuncModel" for kind in type(source).__mro__
            ),
            load=deferred(f"{__name__}.pyfunc:PyfuncModel"),
        )
    ]


@hookimpl
def fairgate_commands() -> list[Command]:
    return [
        Command(
            name="promote",
            summary="Gate a version in an MLflow registry, and give it an alias if it clears.",
            configure=configure_promote,
            run=deferred(f"{__name__}.promote:promote"),
        ),
        Command(
            name="audit-registry",
            summary="List the aliases in an MLflow registry that lack valid evidence.",
            configure=configure_audit,
            run=deferred(f"{__name__}.audit:audit"),
        ),
    ]
