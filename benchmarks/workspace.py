"""Where a run keeps its files, and the timings that it has taken."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import Stopwatch, Timing

ROOT = Path(__file__).parent.parent
CREDIT_EXAMPLE = ROOT / "examples/credit"
CACHE = Path(os.environ.get("FAIRGATE_BENCH_CACHE", ROOT / "build/bench")).absolute()
SMALL, MEDIUM, LARGE = 30_000, 3_100_000, 31_000_000
SIZES = {SMALL: "30,000 rows", MEDIUM: "3.1 million rows", LARGE: "31 million rows"}

Writer = Callable[[Path], object]


class Workspace:
    def __init__(self, cache: Path, scratch: Path) -> None:
        self.cache, self.scratch = cache, scratch
        self.stopwatch = Stopwatch()
        self.timings: dict[int, dict[str, Timing]] = defaultdict(dict)
        """Of the cases timed so far, by rows and name."""

    def cached(self, name: str, write: Writer) -> Path:
        """A file or folder that later runs use too. It appears whole or not at all."""
        path = self.cache / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=path.parent) as draft:
                write(Path(draft, path.name))
                Path(draft, path.name).rename(path)
        return path

    def temporary(self, name: str, write: Writer) -> Path:
        """One for this run alone, as suits whatever fairgate itself writes."""
        path = self.scratch / name
        if not path.exists():
            write(path)
        return path
