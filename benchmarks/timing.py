"""Runs commands in turn, and prints each one's time as a ratio to the first's."""

import subprocess
import sys
from pathlib import Path
from statistics import median

FAIRGATE = str(Path(sys.executable).with_name("fairgate"))
ROUNDS = 7

# A child's peak memory starts from its parent's, so a small process of its own launches it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - started
if done.returncode == 2 or "Traceback" in done.stderr:
    sys.exit(done.stderr)
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def read_only(file: str, by: list[str]) -> list[str]:
    """The least that any gate must do: import pandas, hash and read the file, count the groups."""
    script = (
        "import hashlib, pandas\n"
        f"hashlib.file_digest(open({file!r}, 'rb'), 'sha256')\n"
        f"pandas.read_parquet({file!r}).groupby({by!r}).size()"
    )
    return [sys.executable, "-c", script]


def compare(commands: dict[str, list[str]], folder: Path, rounds: int = ROUNDS) -> None:
    """The commands take turns, so that a busy machine slows them all alike."""
    runs = [[_run(command, folder) for command in commands.values()] for _ in range(rounds)]
    times = [median(seconds for seconds, _ in each) for each in zip(*runs, strict=True)]
    peaks = [max(peak for _, peak in each) for each in zip(*runs, strict=True)]
    for name, seconds, peak in zip(commands, times, peaks, strict=True):
        print(f"{name:36} {seconds:7.2f} s {seconds / times[0]:6.2f} x {peak:7.0f} MB")
    print()


def _run(command: list[str], folder: Path) -> tuple[float, float]:
    output = subprocess.check_output([sys.executable, "-c", _LAUNCHER, *command], cwd=folder)
    seconds, peak = map(float, output.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
