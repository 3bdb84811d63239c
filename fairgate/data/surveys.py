"""What a part must know of the whole book, to read an estimated attribute as every other does."""

from dataclasses import dataclass
from operator import add

import numpy as np

from fairgate.arrays import Floats, Ints
from fairgate.data.areas import AreaCount, Deal, Whereabouts, content_of
from fairgate.data.dataset import Dataset
from fairgate.data.probabilities import Shares, ShareSurvey
from fairgate.errors import DataError
from fairgate.labels import NOT_STATED
from fairgate.policy.attributes import REMAINDER, Attribute


@dataclass(frozen=True)
class Estimation:
    """What a survey of all the rows settles."""

    groups: list[str]
    """Empty for a guessed label."""
    deal: Deal

    def read(self, spec: Attribute, dataset: Dataset) -> tuple[Floats | None, Ints]:
        """Each row's probabilities, if it has any, and its cluster."""
        probabilities = None
        if spec.probabilities:
            probabilities = Shares.read(dataset, spec.probabilities).probabilities(
                with_remainder=REMAINDER in self.groups, with_blanks=NOT_STATED in self.groups
            )
        return probabilities, self.deal(Whereabouts.read(dataset, spec.area), probabilities)


@dataclass(frozen=True)
class Survey:
    """Of some rows. An area's content depends on whether the book has a group for the remainder,
    so a part reads its probabilities both ways: without that group, and then with it."""

    shares: ShareSurvey | None
    named: AreaCount
    unnamed: list[AreaCount]

    @staticmethod
    def columns(spec: Attribute) -> list[str]:
        return [*(spec.probabilities or {}).values(), *([spec.area] if spec.area else [])]

    @classmethod
    def of(cls, spec: Attribute, dataset: Dataset) -> "Survey":
        whereabouts = Whereabouts.read(dataset, spec.area)
        if not spec.probabilities:
            return cls(None, whereabouts.named([np.zeros(dataset.size)]), [whereabouts.alike(None)])
        shares = Shares.read(dataset, spec.probabilities)
        survey, contents, unnamed = shares.survey(), [], []
        is_settled = survey.leaves_much or dataset.census is None
        ways = [survey.has_remainder] if is_settled else [False, True]
        for way in ways:
            probabilities = shares.probabilities(with_remainder=way, with_blanks=survey.blanks > 0)
            contents.append(content_of(probabilities))
            unnamed.append(whereabouts.alike(probabilities))
        # Where one way is ruled out, it does not matter what stands in its place.
        return cls(
            survey, whereabouts.named([contents[0], contents[-1]]), [unnamed[0], unnamed[-1]]
        )

    def __add__(self, other: "Survey") -> "Survey":
        shares = self.shares and other.shares and self.shares + other.shares
        return Survey(shares, self.named + other.named, list(map(add, self.unnamed, other.unnamed)))

    def settled(self, name: str, spec: Attribute) -> Estimation:
        """Once all the rows of the data called `name` are in."""
        groups = self.shares.groups(name, spec.probabilities or {}) if self.shares else []
        named, way = self.named.merged, int(REMAINDER in groups)
        if spec.area and named and not len(named.words):
            raise DataError(f"{name}: column {spec.area!r} is blank in every row. Fill it in.")
        return Estimation(groups, Deal.of(named, self.unnamed[way].merged, way))
