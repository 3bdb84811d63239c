import ast
import subprocess
import sys
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest

from fairgate import hookimpl, plugin_api, registry
from fairgate.plugin_api.measuring import Interval, Levels, Measurement
from fairgate.plugin_api.models import Container, Download, Model, Scores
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


class Noise(Model):
    features = ()

    def __init__(self, sha256):
        self.sha256 = sha256

    def columns(self):
        return []

    def score(self, dataset, policy):
        return Scores(np.linspace(0, 1, dataset.size))


@pytest.fixture
def run_model(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.mine").touch()
    check, score = {"metric": "mean_score_difference", "within": 0.9}, {"higher_is": "worse"}
    path = write_gate(tmp_path, scored_book(), check, **SCORED | {"score": score})
    return lambda model="model.mine": command("check", path, "--model", model, "--format", "json")


def loader_of(opened):
    return plugin_api.ModelLoader(
        name="mine",
        accepts=lambda source: plugin_api.has_suffix(source, ".mine") or isinstance(source, Noise),
        load=lambda source, _: source if isinstance(source, Noise) else opened,
    )


@pytest.mark.parametrize("digest", [None, "", "a" * 63, "g" * 64, "a" * 64 + "\n", b"a" * 64])
def test_a_malformed_digest_is_named_with_exit_2(install, run_model, digest):
    store = plugin_api.ModelStore(name="mine", download=lambda uri: Download(uri, digest, ROOT))
    for hook, offer, model in [
        ("fairgate_model_loaders", loader_of(Noise(digest)), "model.mine"),
        ("fairgate_model_loaders", loader_of(Container(digest, dict)), "model.mine"),
        ("fairgate_model_stores", store, "mine:/card/1"),
    ]:
        install(hook, offer)
        ran = run_model(model)
        assert (ran.code, "plugin 'acme' failed" in ran.err, "sha256" in ran.err) == (2, True, True)


@pytest.mark.parametrize("opened", [Noise("a" * 64), Container("a" * 64, lambda: Noise(None))])
def test_the_digest_of_the_outermost_file_is_recorded(install, run_model, opened):
    install("fairgate_model_loaders", loader_of(opened))
    ran = run_model()
    assert (ran.code, "a" * 64 in ran.out) == (0, True)


def imports(folder):
    """The dotted name of everything that is imported there."""
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                # Two dots lead out of a first-party plugin, and into the rest of fairgate.
                module = "fairgate" if node.level > 1 else node.module
                yield from (f"{module}.{each.name}" for each in node.names)


def test_every_public_name_exists_and_is_in_the_guide():
    guide = (ROOT / "docs/plugins.md").read_text()
    for file in (ROOT / "fairgate/plugin_api").glob("[a-z]*.py"):
        assert f"`{import_module(f'fairgate.plugin_api.{file.stem}').__name__}`" in guide
    names = [each.rpartition(".")[2] for each in imports("fairgate/plugin_api")]
    assert "ModelStore" in names
    assert [name for name in names if f"`{name}`" not in guide] == []


@pytest.mark.parametrize(
    "folder",
    [
        "examples/plugin",
        "plugins/catboost",
        "plugins/great_expectations",
        "plugins/onnx",
        "plugins/xgboost",
    ],
)
def test_a_plugin_imports_only_the_public_interface(folder):
    allowed = ("fairgate.plugin_api.", f"fairgate.{folder.replace('/', '.')}.")
    used = [name for name in imports(folder) if name.partition(".")[0] == "fairgate"]
    assert used
    assert [name for name in used if not name.startswith(allowed)] == []


def test_declaring_a_plugin_imports_no_numerical_library():
    script = "import sys, fairgate_scorecard; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "examples/plugin")
    assert {b"fairgate.plugin_api", b"numpy"} & set(loaded.split()) == {b"fairgate.plugin_api"}
