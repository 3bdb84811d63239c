import os

# The tests run in parallel, and numerical libraries that each take every core only collide.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# dcor starts Numba, which would raise OpenMP's limit again for every later test.
os.environ.setdefault("NUMBA_NUM_THREADS", "1")

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from fairgate.cli import main
from tests.invariance import in_parts

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--part-rows", type=int, help="read every book in parts of so many rows")


@pytest.fixture(autouse=True)
def _parts_as_asked(request):
    rows = request.config.getoption("--part-rows")
    with in_parts(rows) if rows else nullcontext():
        yield


@pytest.fixture
def real_data():
    """The folder of public data sets that may not ship with the project."""
    if not (folder := os.environ.get("FAIRGATE_DATA")):
        pytest.skip("FAIRGATE_DATA is not set to a folder with the public data sets")
    return Path(folder)


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `fairgate ...` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return run
