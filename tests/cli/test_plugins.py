import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fairgate import hookimpl, plugin_api, registry
from fairgate.metrics.estimates import Interval, Levels, Measurement
from tests.books import ROOT, SCORED, scored_book, write_gate


@pytest.fixture
def install(monkeypatch):
    """Installs a plugin that offers one thing: by default `auc`, with some fields replaced."""
    auc = registry.installed().metrics["auc"]
    others = list(registry.entry_points(group="fairgate"))

    def install(hook="fairgate_metrics", offer=auc, **fields):
        plugin = type("Plugin", (), {hook: hookimpl(lambda self: [replace(offer, **fields)])})
        entry = SimpleNamespace(name="acme", load=plugin, dist=SimpleNamespace(version="1.2"))
        monkeypatch.setattr(registry, "entry_points", lambda group: [*others, entry])
        registry.installed.cache_clear()

    yield install
    registry.installed.cache_clear()


@pytest.fixture
def run(command, tmp_path):
    path = write_gate(tmp_path, scored_book(), {"metric": "mine", "min": 0.6}, **SCORED)
    return lambda: command("check", path, "--format", "json")


class Backwards(Levels):
    rows = np.array([2000.0])

    def interval(self, z):
        return Interval(*np.array([[0.1], [0.9], [1.0]]))


def test_a_plugins_metric_runs_and_its_version_is_recorded(install, run):
    install(name="mine")
    ran = run()
    assert (ran.code, '"acme": "1.2"' in ran.out) == (0, True)


@pytest.mark.parametrize(
    "measure",
    [
        lambda *_: 1 / 0,
        lambda *_: sys.exit(0),
        lambda *_: 0.9,
        lambda *_: Measurement([Backwards()]),
    ],
)
def test_a_plugin_that_misbehaves_is_named_with_exit_2(install, run, measure):
    install(name="mine", measure=measure)
    ran = run()
    assert (ran.code, "plugin 'acme' failed" in ran.err) == (2, True)


def test_a_metric_that_measures_nothing_does_not_pass(install, run):
    install(name="mine", measure=lambda *_: Measurement([]))
    assert run().code == 3


def test_two_plugins_cannot_claim_one_name(install, run):
    install()
    assert "both claim the name 'auc'" in run().err


def test_a_misspelt_hook_is_an_error(install, run):
    install("fairgate_metric", name="mine")
    assert "unknown hook 'fairgate_metric'" in run().err


@pytest.mark.parametrize("action", [lambda _: None, lambda _: 1 / 0])
def test_a_command_that_misbehaves_is_named_with_exit_2(install, command, action):
    mine = plugin_api.Command(name="mine", summary="", configure=lambda _: None, run=action)
    install("fairgate_commands", mine)
    ran = command("mine")
    assert (ran.code, "plugin 'acme' failed" in ran.err) == (2, True)


def test_a_format_that_gives_no_text_is_named_with_exit_2(install, command, tmp_path):
    install("fairgate_report_formats", plugin_api.ReportFormat(name="mine", render=lambda _: None))
    ran = command("check", write_gate(tmp_path), "--format", "mine")
    assert (ran.code, "plugin 'acme' failed" in ran.err) == (2, True)


def test_every_public_name_exists_and_is_in_the_guide():
    guide = (ROOT / "docs/plugins.md").read_text()
    assert all(getattr(plugin_api, name) for name in plugin_api.__all__)
    assert [name for name in plugin_api.__all__ if f"`{name}`" not in guide] == []


def test_declaring_a_plugin_imports_no_numerical_library():
    script = "import sys, fairgate_scorecard; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "examples/plugin")
    assert {b"fairgate.plugin_api", b"numpy"} & set(loaded.split()) == {b"fairgate.plugin_api"}
