"""What a model must learn of the whole book, before any part of it is scored."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from operator import and_

import pyarrow as pa

from fairgate.data.dataset import Dataset
from fairgate.models.inputs import Form
from fairgate.models.loading import LoadedModel
from fairgate.models.margins import exposure_terms, offset_column
from fairgate.models.tabular import TabularModel
from fairgate.parts.parts import Parts
from fairgate.policy.schema import Policy


def plain_inputs(loaded: LoadedModel) -> dict[str, Form]:
    """Those that are not matched with a list of levels."""
    forms = loaded.model.forms() if isinstance(loaded.model, TabularModel) else {}
    return {name: form for name, form in forms.items() if form in (Form.NUMBER, Form.STORED)}


def plain_integers(loaded: LoadedModel, types: Mapping[str, pa.DataType]) -> dict[str, bool]:
    """Inputs whose values need no counting, and for each, whether a null would change its type."""
    return {
        name: form is Form.STORED
        for name, form in plain_inputs(loaded).items()
        if pa.types.is_integer(types[name])
    }


def surveyed(
    loaded: LoadedModel, policy: Policy, parts: Callable[[Sequence[str]], Parts[Dataset]]
) -> LoadedModel:
    """Knowing which offset is the exposure's. In a part, another might equal it by chance."""
    model, is_rate = loaded.model, policy.score and policy.score.basis == "rate"
    if not (isinstance(model, TabularModel) and is_rate and policy.exposure):
        return loaded
    terms = model.offsets(policy)
    if set(terms) <= {f"log({policy.exposure})"}:
        return loaded
    columns = list(dict.fromkeys([policy.exposure, *map(offset_column, terms)]))
    model = copy(model)
    model.exposure_terms = parts(columns).reduce(partial(exposure_terms, terms, policy), and_)
    return replace(loaded, model=model)
