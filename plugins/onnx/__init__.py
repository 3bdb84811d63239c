"""Scores ONNX models."""

from fairgate.plugin_api import ModelLoader, comes_from, deferred, has_suffix, hookimpl


def _is_onnx(source: object) -> bool:
    is_live = comes_from(source, "onnxruntime") or type(source).__name__ == "ModelProto"
    return is_live or has_suffix(source, ".onnx")


@hookimpl
def fairgate_model_loaders() -> list[ModelLoader]:
    load = deferred("fairgate.plugins.onnx.model:ONNXModel")
    return [ModelLoader(name="onnx", accepts=_is_onnx, load=load)]
