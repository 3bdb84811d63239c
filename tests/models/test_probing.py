"""The probe tells single precision's rounding from a score that depends on other rows."""

import numpy as np
import pyarrow as pa
import pytest

from fairgate import ModelError
from fairgate.data.dataset import Dataset
from fairgate.data.request import Table
from fairgate.models.probing import probe

RARE = np.geomspace(1e-6, 0.02, 500)
DATASET = Dataset("book", Table({"p": pa.chunked_array([RARE])}))


def test_the_last_digit_of_a_complement_in_single_precision_is_no_sign():
    complements = (1 - RARE).astype(np.float32)
    scores, again = (
        (1 - each).astype(float) for each in (complements, np.nextafter(complements, np.float32(0)))
    )
    probe("the model", DATASET, scores, again.take)
    with pytest.raises(ModelError, match="not row-wise"):
        probe("the model", DATASET, scores, (scores * 1.001).take)


def test_double_precision_has_no_such_allowance():
    with pytest.raises(ModelError, match="not row-wise"):
        probe("the model", DATASET, RARE, (RARE + 6e-8).take)
