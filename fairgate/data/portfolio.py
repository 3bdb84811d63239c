"""All the rows of a run, as books that each fit in memory."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import add
from typing import Any

from fairgate.data.book import Book
from fairgate.data.dataset import Dataset
from fairgate.data.segments import Headcount, Segment
from fairgate.parts.local import LocalParts
from fairgate.parts.parts import Parts


@dataclass(frozen=True)
class Portfolio:
    """A label has the same code in each of its books."""

    size: int
    books: Parts[Book]
    """Stored, and so quick to go through. They need not have the model's inputs."""
    with_inputs: Parts[Book]
    """The same rows with every column, read anew in each pass. They need not have scores."""
    outline: Book
    """Answers for the whole on names, labels and kinds of column. Do not count on its rows."""
    rebuild: Callable[[Dataset], Book] | None = None
    """Scores rows taken from `with_inputs`. None if `outline` is the one and only book."""
    _headcounts: dict[Segment, Headcount] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, book: Book) -> "Portfolio":
        books = LocalParts.of(lambda: [book])
        return cls(book.dataset.size, books, books, book)

    @property
    def name(self) -> str:
        return self.outline.dataset.name

    @property
    def book(self) -> Book:
        """All of the rows, of a portfolio that is known to be held in memory."""
        assert not self.rebuild
        return self.outline

    def headcount(self, segment: Segment) -> Headcount:
        if segment not in self._headcounts:
            count = partial(Headcount.of, segment=segment)
            self._headcounts[segment] = self.books.reduce(count, add)
        return self._headcounts[segment]

    @cached_property
    def left_out(self) -> tuple[dict[str, int], dict[str, int]]:
        """The rows in no check, by cause, and those that each attribute excludes."""
        causes, excluded = self.books.reduce(_left_out, lambda a, b: (a[0] + b[0], a[1] + b[1]))
        in_order = {name: excluded[name] for name in self.outline.attributes if excluded[name]}
        return dict(sorted(causes.items(), reverse=True)), in_order

    def knowing(self, **facts: Any) -> "Portfolio":
        """With those fields set in the outline's dataset, which stays on this machine."""
        outline = replace(self.outline, dataset=replace(self.outline.dataset, **facts))
        return replace(self, outline=outline) if self.rebuild else Portfolio.of(outline)

    def changed(self, change: Callable[[Book], Book]) -> "Portfolio":
        rebuild = self.rebuild
        if not rebuild:
            return Portfolio.of(change(self.outline))
        return replace(
            self,
            books=self.books.map(change),
            with_inputs=self.with_inputs.map(change),
            outline=change(self.outline),
            rebuild=lambda dataset: change(rebuild(dataset)),
        )


def _left_out(book: Book) -> tuple[Counter[str], Counter[str]]:
    excluded = Counter({name: each.left_out for name, each in book.attributes.items()})
    return Counter(book.left_out), excluded
