"""Finds the columns that a statsmodels formula reads, and their categories."""

import ast
from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairgate.models.inputs import Form, Input


def formula_inputs(model: Any) -> dict[str, Input]:
    """In the order of the training data, which the model keeps."""
    training = pd.DataFrame(model.data.frame)
    uses: dict[str, set[tuple[object, ...] | None]] = {}
    for column, levels in _uses(_design(model)):
        uses.setdefault(column, set()).add(levels)
    return {name: _input(training[name], uses[name]) for name in training if name in uses}


def computes_terms(model: Any) -> bool:
    """False if every factor is sure to be a column as it stands, perhaps as a category."""
    if not hasattr(design := _design(model), "factor_infos"):
        return True
    wholes = (ast.parse(factor.code, mode="eval").body for factor in design.factor_infos)
    subjects = (_argument_of("C", whole) or whole for whole in wholes)
    return not all(isinstance(each, ast.Name) or _argument_of("Q", each) for each in subjects)


def _design(model: Any) -> Any:
    return getattr(model.data, "model_spec", None) or model.data.design_info


def _input(training: "pd.Series[Any]", uses: set[tuple[object, ...] | None]) -> Input:
    if len(uses) == 1 and (levels := next(iter(uses))):
        return Input(Form.CATEGORY, levels)
    if isinstance(training.dtype, pd.CategoricalDtype):
        return Input(Form.CATEGORY, training.dtype.categories.tolist())
    if training.dtype.kind in "bO":
        return Input(Form.LABEL, training.dropna().unique().tolist())
    return Input(Form.NUMBER if training.dtype.kind == "f" else Form.STORED)


def _uses(design: Any) -> Iterator[tuple[str, tuple[object, ...] | None]]:
    """Each name that a term reads, with the term's levels if it is that column as a category."""
    if not hasattr(design, "factor_infos"):
        # The formula was read by formulaic, not patsy.
        yield from ((str(name), None) for name in design.required_variables)
        return
    for factor, info in design.factor_infos.items():
        whole = ast.parse(factor.code, mode="eval").body
        subject = _argument_of("C", whole) or whole
        for node in ast.walk(whole):
            quoted = _argument_of("Q", node)
            if isinstance(quoted, ast.Constant):
                yield str(quoted.value), info.categories if node is subject else None
            elif isinstance(node, ast.Name):
                yield node.id, info.categories if node is subject else None


def _argument_of(function: str, node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == function and node.args:
        return node.args[0]
    return None
