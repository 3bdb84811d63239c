"""What all loaders share: inputs by name, categories, offsets, the class, and batches."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fairgate.arrays import Array, Bools, Floats
from fairgate.data.dataset import Dataset
from fairgate.data.request import Wanted
from fairgate.errors import ModelError
from fairgate.models.classes import choose_classes
from fairgate.models.declared import as_declared
from fairgate.models.features import find_feature, name_features
from fairgate.models.inputs import Column, Form, Input, read_input
from fairgate.models.margins import declared_offsets, exposure_terms, offset_column, read_offset
from fairgate.models.model import Model, Scores
from fairgate.models.predicting import Prediction
from fairgate.policy.model import Link, ModelSpec
from fairgate.policy.schema import Policy


class TabularModel(Model):
    """A loader says what form each input takes, and predicts a batch. This does the rest."""

    classes: Sequence[object] | None = None
    """A classifier's labels, in the order of its probabilities."""
    link: Link | None = None
    """Set where `predict` can add an offset to the margin."""
    batch_rows = 100_000
    is_row_wise = True
    may_mix_rows = True
    """If so, a few rows are scored again to test `is_row_wise`."""
    is_single_threaded = False
    """If so, `predict` is called from a thread for each core. If not, from one at a time."""
    known_inputs: Sequence[Input] | None = None
    """Set where it takes no data to tell which inputs are categories."""
    exposure_terms: frozenset[str] | None = None
    """The offsets that a rate leaves out, once the whole book has shown them."""

    def __init__(
        self, name: str, spec: ModelSpec, stored: Sequence[str] | None, count: int | None = None
    ) -> None:
        """`stored` are the model's own names for its inputs. Without them, `count` is how many."""
        self.name, self.spec = name, spec
        self.features = name_features(name, spec, stored, count)
        self.declared_levels = {
            find_feature(name, "levels", column, self.features): levels
            for column, levels in (spec.levels or {}).items()
        }
        self.declared_categorical = [
            find_feature(name, "categorical", column, self.features)
            for column in spec.categorical or ()
        ]
        self.facts: dict[str, Any] = {}
        """What the evidence should say of the model."""

    def inputs(self, dataset: Dataset) -> Sequence[Input]:
        """The form of each of `features`."""
        if self.known_inputs is None:
            raise NotImplementedError("a TabularModel needs `inputs` or `known_inputs`")
        return self.known_inputs

    @abstractmethod
    def predict(self, columns: list[Column], offset: Floats | None) -> Any:
        """One score a row, or a classifier's probabilities."""

    def offsets(self, policy: Policy) -> list[str]:
        """Few files say whether training had an offset, so for a total the policy must."""
        if policy.exposure and policy.score and policy.score.basis == "total":
            self.require_offset(policy, "a model trained with an offset gives a rate without it")
        return declared_offsets(self.spec)

    def require_offset(self, policy: Policy, reason: str) -> None:
        if not self.spec.offset:
            raise ModelError(
                f"{self.name}: {reason}. Write `model: {{offset: log({policy.exposure})}}` if "
                "it had that offset, or `offset: none` if it had none."
            )

    def require_levels(self, feature: str) -> None:
        if feature not in self.declared_levels:
            raise ModelError(
                f"{self.name}: the model was saved without the categories of {feature!r}. List "
                f"them in training order: `model: {{levels: {{{feature}: [...]}}}}`."
            )

    @property
    def is_declared_row_wise(self) -> bool:
        return self.is_row_wise and (bool(self.spec.row_wise) or not type(self).is_row_wise)

    def forms(self) -> dict[str, Form]:
        """Of the inputs, as far as they are known without the data."""
        known = zip(self.features, self.known_inputs or (), strict=False)
        declared = dict.fromkeys((*self.declared_categorical, *self.declared_levels), Form.CATEGORY)
        return {name: each.form for name, each in known} | declared

    def columns(self) -> list[Wanted]:
        labelled = {n for n, form in self.forms().items() if form not in (Form.NUMBER, Form.STORED)}
        return [
            *(
                Wanted(name, "the model", spaces_as_underscores=True, is_label=name in labelled)
                for name in self.features
            ),
            *(
                Wanted(offset_column(term), "`model.offset`", is_number=True)
                for term in declared_offsets(self.spec)
            ),
        ]

    def score(self, dataset: Dataset, policy: Policy) -> Scores:
        chosen, terms = self._chosen_classes(policy), self.offsets(policy)
        self._refuse_idle_options(terms)
        if (idle := self.exposure_terms) is None:
            idle = exposure_terms(terms, policy, dataset)
        offset = read_offset([t for t in terms if t not in idle], dataset) if terms else None
        columns, unseen, unchecked = self._read(dataset)
        remedy = "Check that its inputs have the types of training, and no blanks that it forbids."
        remedy += " List any that were pandas categories under `model.categorical`."
        if unseen:
            names = ", ".join(map(repr, unseen))
            remedy = f"It may not accept what it never saw: the new categories in {names}."
        scores = Prediction(self, dataset, columns, offset, chosen, remedy).scores()
        optional = {
            "link": self.link,
            "offset": terms,
            "categories_not_checked": unchecked,
            "probability_of": self.classes and [str(self.classes[at]) for at in chosen],
        }
        facts = self.facts | {k: v for k, v in optional.items() if v}
        return Scores(scores, facts | {"unseen_categories": {}}, unseen)

    def _read(self, dataset: Dataset) -> tuple[list[Column], dict[str, Bools], list[str]]:
        columns, unseen, unchecked = [], {}, []
        for name, own in zip(self.features, self.inputs(dataset), strict=True):
            levels, is_category = self.declared_levels.get(name), name in self.declared_categorical
            wanted = as_declared(dataset, name, own, levels, is_category=is_category)
            column, new_rows = read_input(dataset, name, wanted)
            columns.append(column)
            if new_rows is not None and new_rows.any():
                unseen[name] = new_rows
            if not (own.levels or levels) and column.dtype.kind == "O":
                unchecked.append(name)
        return columns, unseen, unchecked

    def _chosen_classes(self, policy: Policy) -> list[int]:
        return choose_classes(self.name, self.classes, self.spec, policy) if self.classes else []

    def _refuse_idle_options(self, offsets: list[str]) -> None:
        """An option that was silently ignored would mislead whoever reads the policy."""
        for key, is_idle in {
            "offset": offsets and not self.takes_offset,
            "link": self.spec.link and not self.link,
            "probability_of": self.spec.probability_of and not self.classes,
            "output": self.spec.output and "output" not in self.facts,
        }.items():
            if is_idle:
                raise ModelError(
                    f"{self.name}: `model.{key}` cannot be applied to this kind of model. Remove "
                    "it if the model's own output is the score; if not, wrap it in a function."
                )

    @property
    def takes_offset(self) -> bool:
        return self.link is not None


def as_matrix(columns: Sequence[Column], dtype: DTypeLike = np.float64) -> Array:
    """A row for each row, stored column by column."""
    return np.array(columns, dtype=dtype).T


def as_frame(names: Sequence[object], columns: Sequence[Column]) -> Any:
    import pandas as pd

    # With its type stated, pandas does not convert text that the model would only convert back.
    series = [pd.Series(column, dtype=column.dtype, copy=False) for column in columns]
    return pd.DataFrame(dict(zip(names, series, strict=True)), copy=False)
