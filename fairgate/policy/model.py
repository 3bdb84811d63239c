"""The policy's `model` section."""

from typing import Literal

from pydantic import Field

from fairgate.policy.fields import File, OneOrMore, Section, Text

Link = Literal["identity", "logit", "log"]


class ModelSpec(Section):
    """The model that scores the rows, and what its file leaves unsaid."""

    path: File | None = Field(
        default=None,
        description="A file or `module:function`, relative to the policy, or a URI such as "
        "`models:/NAME/VERSION`. `--model` replaces it.",
    )
    format: Text | None = Field(default=None, description="The loader, if the file does not say.")
    features: OneOrMore[Text] | None = Field(
        default=None,
        description="The input columns in order, for a model saved without their names.",
    )
    categorical: OneOrMore[Text] | None = Field(
        default=None, description="The inputs that were pandas categories in training, if unclear."
    )
    levels: dict[Text, OneOrMore[Text]] | None = Field(
        default=None,
        description="An input's categories in training order, for a model saved without them.",
    )
    probability_of: OneOrMore[Text] | None = Field(
        default=None,
        description="The class whose probability is the score, if the outcome does not imply it.",
    )
    output: Text | None = Field(
        default=None, description="The output that holds the score, if an ONNX model has several."
    )
    link: Link | None = Field(
        default=None, description="Turns raw margins into scores. Required with a custom objective."
    )
    offset: OneOrMore[Text] | None = Field(
        default=None,
        description="What training added to the margin: `COLUMN`, `log(COLUMN)` or `none`.",
    )
    row_wise: bool | None = Field(
        default=None,
        description="Whether each row's score depends on that row alone. If so, a large book is "
        "scored in parts; if not, in one call.",
    )
    max_unseen: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="The share of rows that may hold a category new to the model.",
    )
