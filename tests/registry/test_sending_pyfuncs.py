import gc
from pathlib import Path

import cloudpickle
import pytest
from numpy.testing import assert_allclose

from tests.models.elsewhere import loaded, scores_elsewhere
from tests.registry.registries import book

pytestmark = pytest.mark.slow


def test_a_pyfunc_takes_its_files_to_another_process(registry):
    import mlflow

    class Tariff(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input):
            return float(Path(context.artifacts["base"]).read_text()) + model_input["fail"]

    Path("base.txt").write_text("0.25")
    saved = registry.saved("pyfunc", python_model=Tariff(), artifacts={"base": "base.txt"})
    model = loaded(registry.register(saved), features=["fail"])
    assert not model.model.is_row_wise
    sent, folder = cloudpickle.dumps(model), model.download.content.unpack.folder
    del model
    gc.collect()
    assert not folder.exists()
    assert_allclose(scores_elsewhere([sent], book())[0], 0.25 + book()["fail"])
