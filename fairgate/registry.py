"""Finds the plugins and collects what they offer, by name."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules
from typing import TypeVar

import pluggy

from fairgate import hookspecs
from fairgate.alternatives.method import Method
from fairgate.errors import FairgateError, PluginError
from fairgate.extensions import (
    Command,
    ContractFormat,
    DataReader,
    Engine,
    Metric,
    ModelLoader,
    ModelStore,
    ReportFormat,
)
from fairgate.version import __version__

_BUILT_IN_MODULES = (
    "fairgate.data.plugin",
    "fairgate.models.plugin",
    "fairgate.report.plugin",
    "fairgate.alternatives.plugin",
)
_BUILT_IN_PACKAGES = ("fairgate.cli.commands", "fairgate.metrics.catalogue")

Extension = TypeVar(
    "Extension",
    Command,
    ContractFormat,
    DataReader,
    Engine,
    Method,
    Metric,
    ModelLoader,
    ModelStore,
    ReportFormat,
)


class Registry:
    """Everything that the registered plugins offer. No name may be claimed twice."""

    def __init__(self, manager: pluggy.PluginManager, versions: dict[str, str]) -> None:
        self.versions = versions
        self._owners: dict[tuple[type, str], str] = {}
        self.metrics = self._collect(manager.hook.fairgate_metrics, Metric)
        self.readers = self._collect(manager.hook.fairgate_data_readers, DataReader)
        self.engines = self._collect(manager.hook.fairgate_engines, Engine)
        self.contracts = self._collect(manager.hook.fairgate_contract_formats, ContractFormat)
        self.loaders = self._collect(manager.hook.fairgate_model_loaders, ModelLoader)
        self.stores = self._collect(manager.hook.fairgate_model_stores, ModelStore)
        self.formats = self._collect(manager.hook.fairgate_report_formats, ReportFormat)
        self.methods = self._collect(manager.hook.fairgate_alternative_methods, Method)
        self.commands = self._collect(manager.hook.fairgate_commands, Command)

    def __reduce__(self) -> tuple[Callable[[], "Registry"], tuple[()]]:
        """Sent to another machine, it stands for what is installed there."""
        return installed, ()

    def running(self, extension: Extension) -> AbstractContextManager[None]:
        """A context in which any stray exception is put down to the extension's plugin."""
        owner = self._owners[type(extension), extension.name]
        return _blaming(owner, f"running {extension.name!r}")

    def _collect(self, hook: pluggy.HookCaller, kind: type[Extension]) -> dict[str, Extension]:
        found: dict[str, Extension] = {}
        for implementation in hook.get_hookimpls():
            plugin = implementation.plugin_name
            with _blaming(plugin, f"answering {hook.name}"):
                offers = list(implementation.function())  # type: ignore[call-overload]
            for offer in offers:
                if not isinstance(offer, kind):
                    raise PluginError(
                        f"plugin {plugin!r}: {hook.name} gave a {type(offer).__name__}, "
                        f"not a {kind.__name__}. Mend or uninstall the plugin."
                    )
                if offer.name in found:
                    raise PluginError(
                        f"plugins {self._owners[kind, offer.name]!r} and {plugin!r} both claim "
                        f"the name {offer.name!r}. Rename or uninstall one."
                    )
                found[offer.name] = offer
                self._owners[kind, offer.name] = plugin
        return found


@contextmanager
def _blaming(plugin: str, activity: str) -> Iterator[None]:
    try:
        yield
    except FairgateError:
        raise
    # A stray `sys.exit(0)` would otherwise end the process with a pass's exit code.
    except (Exception, SystemExit) as error:
        raise PluginError(
            f"plugin {plugin!r} failed while {activity}: {type(error).__name__}: {error}"
        ) from error


def _built_in() -> Iterator[str]:
    yield from _BUILT_IN_MODULES
    for package in _BUILT_IN_PACKAGES:
        for module in iter_modules(import_module(package).__path__):
            yield f"{package}.{module.name}"


@cache
def installed() -> Registry:
    """The built-ins, and every plugin with an entry point in the group `fairgate`."""
    manager = pluggy.PluginManager("fairgate")
    manager.add_hookspecs(hookspecs)
    versions = {"built-in": __version__}
    for module in _built_in():
        manager.register(import_module(module))
    for entry in entry_points(group="fairgate"):
        with _blaming(entry.name, "loading"):
            manager.register(entry.load(), entry.name)
            manager.check_pending()
        versions[entry.name] = entry.dist.version if entry.dist else "unknown"
    return Registry(manager, versions)
