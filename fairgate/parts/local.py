"""Parts on this machine, worked on by a thread for each core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial, reduce
from itertools import chain, islice

import pyarrow as pa

from fairgate.parts.parts import Made, Part, Parts
from fairgate.parts.shelf import Shelf


class LocalParts(Parts[Part]):
    def __init__(self, makers: Callable[[], Iterable[Callable[[], Part]]]) -> None:
        """`makers` starts a pass. It gives a function for each part, which makes that part."""
        self._makers = makers

    @staticmethod
    def of(parts: Callable[[], Iterable[Made]]) -> "LocalParts[Made]":
        """From parts that can only be made in turn, as when one file is read."""
        return LocalParts(lambda: (partial(_itself, part) for part in parts()))

    def map(self, change: Callable[[Part], Made]) -> "LocalParts[Made]":
        return LocalParts(lambda: (partial(_changed, make, change) for make in self._makers()))

    def keep(self) -> "LocalParts[Part]":
        shelved = list(self.map(Shelf().put))
        return LocalParts(lambda: shelved)

    def reduce(self, summary: Callable[[Part], Made], merge: Callable[[Made, Made], Made]) -> Made:
        return reduce(merge, self.map(summary))

    def exchange(self, split: Callable[[Part], Sequence[Made]]) -> "LocalParts[list[Made]]":
        shelf = Shelf()
        shelved = list(self.map(lambda part: [shelf.put(piece) for piece in split(part)]))
        regrouped = LocalParts.of(lambda: zip(*shelved, strict=True))
        return regrouped.map(lambda makers: [make() for make in makers])

    def __iter__(self) -> Iterator[Part]:
        """In their order, so that sums and errors are the same on every run."""
        makers = iter(self._makers())
        first = list(islice(makers, 2))
        if len(first) == 1:
            yield first[0]()
            return
        threads = pa.cpu_count()
        pending: deque[Future[Part]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for make in chain(first, makers):
                pending.append(pool.submit(copy_context().run, make))
                if len(pending) > threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def on_threads(work: Callable[[Part], Made], items: Iterable[Part]) -> Iterator[Made]:
    """As `map`, with a thread for each core."""
    return iter(LocalParts.of(lambda: items).map(work))


def _itself(part: Made) -> Made:
    return part


def _changed(make: Callable[[], Part], change: Callable[[Part], Made]) -> Made:
    return change(make())
