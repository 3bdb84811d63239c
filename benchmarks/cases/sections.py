"""The cases that are timed at each size of book, by section."""

from benchmarks.cases.commands import BOOK_COMMANDS
from benchmarks.cases.loaders import LOADERS
from benchmarks.cases.metrics import METRICS
from benchmarks.cases.readers import READERS
from benchmarks.cases.shapes import SHAPES

BOOK_SECTIONS = {
    "metrics": METRICS,
    "readers": READERS,
    "loaders": LOADERS,
    "shapes": SHAPES,
    "book-commands": BOOK_COMMANDS,
}
GATES = [*METRICS, *READERS, *LOADERS, *SHAPES]
