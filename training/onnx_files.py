"""Networks as ONNX files in the package. Weights are stored in 8 bits, and widened again as they load."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from screenlore import vision

WEIGHTS = Path(vision.__file__).with_name("weights")


def write(name, module, example, free_axes, **metadata):
    buffer = io.BytesIO()
    torch.onnx.export(
        module.eval(),
        (example,),
        buffer,
        input_names=["input"],
        dynamic_axes={"input": free_axes},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load_from_string(buffer.getvalue())
    _quantise(exported.graph)
    helper.set_model_props(exported, metadata)
    onnx.checker.check_model(exported)
    onnx.save(exported, WEIGHTS / name)


def _quantise(graph):
    """Each row has its own scale. The arithmetic stays in 32 bits, so no result depends on its batch."""
    for weights in [each for each in graph.initializer if len(each.dims) > 1]:
        name, values = weights.name, numpy_helper.to_array(weights)
        scales = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True) / 127 + 1e-12
        weights.CopyFrom(numpy_helper.from_array(np.round(values / scales).astype(np.int8), f"{name}.steps"))
        graph.initializer.append(numpy_helper.from_array(scales.astype(np.float32), f"{name}.scales"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.wide", f"{name}.scales"], [name]))
        graph.node.insert(
            0, helper.make_node("Cast", [f"{name}.steps"], [f"{name}.wide"], to=onnx.TensorProto.FLOAT)
        )
