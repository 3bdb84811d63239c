"""Times what the pre-commit hooks run, in a small repository and in a large one.

Usage: python benchmarks/hooks.py
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import FAIRGATE, compare

EXAMPLE = Path(__file__).parent.parent / "examples/credit"


def write_repository(folder: Path, policies: int, other_files: int) -> None:
    for number in range(policies):
        (model := folder / f"model-{number}").mkdir()
        for name in ("policy.yaml", "holdout.parquet", "model.txt"):
            shutil.copy(EXAMPLE / name, model)
    for number in range(other_files):
        (folder / f"{number}.{'py' if number % 10 else 'yaml'}").write_text(f"number: {number}\n")
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--message=Start"]):
        subprocess.run([*git, *step], cwd=folder, check=True, capture_output=True)


def main() -> None:
    for policies, other_files in ((1, 10), (20, 20_000)):
        with TemporaryDirectory() as name:
            write_repository(Path(name), policies, other_files)
            print(f"Policies: {policies}. Other files: {other_files:,}.")
            commands = {
                "import pandas": [sys.executable, "-c", "import pandas"],
                "fairgate-lint": [FAIRGATE, "lint", "."],
                "lint --against": [FAIRGATE, "lint", ".", "--against", "HEAD"],
                "fairgate-check, unrelated change": [FAIRGATE, "check-changed", "1.py"],
                "fairgate-check, a new model": [FAIRGATE, "check-changed", "model-0/model.txt"],
            }
            compare(commands, Path(name), rounds=3)


if __name__ == "__main__":
    main()
