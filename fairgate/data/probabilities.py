"""Reads the probabilities of an estimated attribute."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from fairgate.arrays import Bools, Floats, Ints, code_type
from fairgate.data.dataset import Dataset
from fairgate.errors import DataError
from fairgate.labels import NOT_STATED, label_name
from fairgate.policy.attributes import REMAINDER

_ROUNDING = 0.005
"""The most by which a share that was published to two decimals is out."""
_UNITS = 10**9
"""Remainders are added up as whole numbers, whose sum does not depend on their order."""


@dataclass(frozen=True)
class ShareSurvey:
    """What decides the groups, which no part can tell by itself."""

    is_used: Bools
    """For each column, whether it is ever above zero."""
    blanks: int
    stated: int
    remainders: int
    leaves_much: bool
    """Some row's remainder is more than rounding explains."""

    def __add__(self, other: "ShareSurvey") -> "ShareSurvey":
        return ShareSurvey(
            self.is_used | other.is_used,
            self.blanks + other.blanks,
            self.stated + other.stated,
            self.remainders + other.remainders,
            self.leaves_much or other.leaves_much,
        )

    @property
    def has_remainder(self) -> bool:
        return self.leaves_much or self.remainders > self.stated * round(_ROUNDING * _UNITS)

    def groups(self, name: str, columns: dict[str, str]) -> list[str]:
        """Once all the rows of the data called `name` are in. A row with none is `(not stated)`."""
        for column, is_used in zip(columns.values(), self.is_used, strict=True):
            if not is_used:
                raise DataError(
                    f"{name}: column {column!r} is zero or blank in every row, which would "
                    "hide its group from every check. Correct it."
                )
        further = [REMAINDER] * self.has_remainder + [NOT_STATED] * bool(self.blanks)
        return [*map(label_name, columns), *further]


@dataclass(frozen=True)
class Shares:
    """Some rows' probabilities as they are given, with zeros for blanks."""

    columns: list[Floats]
    is_blank: Bools
    remainder: Floats

    @classmethod
    def read(cls, dataset: Dataset, columns: dict[str, str]) -> "Shares":
        shares = [dataset.numbers(column) for column in columns.values()]
        is_blank = reduce(np.logical_and, map(np.isnan, shares))
        for column, share in zip(columns.values(), shares, strict=True):
            remedy = "Write shares as fractions, as in 0.25, and not as percentages."
            dataset.refuse_any((share < 0) | (share > 1), column, "is outside 0 to 1", remedy)
            remedy = "Give a row all its probabilities, or none."
            dataset.refuse_any(np.isnan(share) & ~is_blank, column, "is blank", remedy)
        if is_blank.any():
            shares = [np.where(is_blank, 0, share) for share in shares]
        read = cls(shares, is_blank, np.where(is_blank, 0, 1 - reduce(np.add, shares)))
        problem = "takes the probabilities' sum over 1"
        remedy = "Give each group's share of the row, and count no group twice."
        dataset.refuse_any(read.remainder < -read._slack, column, problem, remedy)
        return read

    @property
    def _slack(self) -> float:
        return _ROUNDING * len(self.columns) + 1e-6

    def survey(self) -> ShareSurvey:
        blanks = int(np.count_nonzero(self.is_blank))
        return ShareSurvey(
            np.array([share.any() for share in self.columns]),
            blanks,
            len(self.is_blank) - blanks,
            int(np.rint(self.remainder * _UNITS).sum(dtype=np.int64)),
            bool(self.remainder.max() > self._slack),
        )

    def probabilities(self, *, with_remainder: bool, with_blanks: bool) -> Floats:
        """Rows by groups, each row summing to 1."""
        shares = self.columns + ([np.maximum(self.remainder, 0)] if with_remainder else [])
        shares += [self.is_blank.astype(np.float64)] if with_blanks else []
        # One column after another, so that a row's total is the same in a part of any size.
        total, scaled = reduce(np.add, shares), np.empty((len(shares), len(self.is_blank)))
        for share, each in zip(shares, scaled, strict=True):
            np.divide(share, total, out=each)
        return scaled.T


def likeliest(probabilities: Floats) -> Ints:
    """As `argmax` along each row, which would first copy the columns into rows."""
    most = probabilities.max(axis=1)
    codes = np.zeros(len(most), code_type(probabilities.shape[1]))
    is_later = np.ones(len(most), bool)
    for share in probabilities.T:
        is_later &= share < most
        codes += is_later
    return codes
