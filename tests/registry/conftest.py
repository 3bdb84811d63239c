import os

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

import signal
import socket
import subprocess
import sys
import time
from urllib.request import urlopen
from uuid import uuid4

import pytest

from tests.registry.registries import Registry, write_policy


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real MLflow server on loopback: its address, and the folder of its artefacts."""
    folder = tmp_path_factory.mktemp("server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["--backend-store-uri", f"sqlite:///{folder}/mlflow.db", "--workers", "1"]
    arguments += ["--artifacts-destination", str(folder / "artefacts")]
    arguments += ["--host", "127.0.0.1", "--port", str(port)]
    # No background jobs, and no catalogue fetched from the internet.
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "mlflow", "server", *arguments],
            cwd=folder,
            env=os.environ | quiet,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 180
        while not _is_up(address):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.2)
        yield address, folder / "artefacts"
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _is_up(address):
    try:
        urlopen(f"{address}/health", timeout=5).close()
    except OSError:
        return False
    return True


@pytest.fixture
def registry(server, command, tmp_path, monkeypatch):
    """A registered model of this test's own, with policy.yaml and book.csv to gate it on."""
    address, artefacts = server
    monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
    monkeypatch.delenv("MLFLOW_REGISTRY_URI", raising=False)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    write_policy(tmp_path)
    return Registry(f"card's limit {uuid4().hex[:6]}", artefacts, command)
