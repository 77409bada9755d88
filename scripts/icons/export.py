"""Writes the trained network into the package as ONNX, and the sets' tags as words for its drawings.

python -m scripts.icons.export FOLDER
"""

import io
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from screenlore.vision.icons import SIDE
from scripts.icons.collect import drawing_of, read_drawings
from scripts.icons.sets import LUCIDE_TAGS, TABLER_TAGS, npm_json
from scripts.icons.train import network

PACKAGE = Path(__file__).parents[2] / "src/screenlore"


def export_network(folder):
    saved = torch.load(folder / "checkpoint.pt")
    model = network(len(saved["classes"]))
    model.load_state_dict(saved["model"])
    buffer = io.BytesIO()
    torch.onnx.export(
        torch.nn.Sequential(model, torch.nn.Softmax(1)).eval(),
        (torch.zeros(1, 1, SIDE, SIDE),),
        buffer,
        input_names=["tiles"],
        dynamic_axes={"tiles": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load_from_string(buffer.getvalue())
    _halve(exported.graph)
    helper.set_model_props(exported, {"drawings": " ".join(saved["classes"])})
    onnx.checker.check_model(exported)
    onnx.save(exported, PACKAGE / "vision/weights/icons.onnx")


def _halve(graph):
    """Weights are stored in 16 bits, and widened again as the network loads."""
    for weights in graph.initializer:
        if len(weights.dims) > 1:
            name, half = weights.name, numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))


def export_tags(folder):
    """A tag is kept where Lucide and Tabler both give it to one drawing, and to that alone."""
    drawings, named = read_drawings()
    tabler = {name: icon["tags"] for name, icon in npm_json(TABLER_TAGS, "icons.json", folder).items()}
    tagged = []
    for family, tags_by_name in (("lucide", npm_json(LUCIDE_TAGS, "tags.json", folder)), ("tabler", tabler)):
        tagged.append(defaultdict(set))
        for name, tags in tags_by_name.items():
            if drawing := drawing_of(name, family, named):
                for tag in filter(lambda tag: str(tag).isalpha() and len(tag) > 2, tags):
                    tagged[-1][tag.lower()].add(drawing)
    words = {drawing: [] for drawing in drawings}
    for tag in sorted(tagged[0]):
        if len(agreed := tagged[0][tag] & tagged[1][tag]) == 1:
            words[agreed.pop()].append(tag)
    lines = [f"{', '.join(tags)}: {drawing}\n" for drawing, tags in words.items() if tags]
    heading = "# Written by scripts/icons/export.py, from the tags of Lucide and Tabler Icons.\n"
    (PACKAGE / "query/icon_tags.txt").write_text(heading + "".join(lines))


if __name__ == "__main__":
    export_network(Path(sys.argv[1]))
    export_tags(Path(sys.argv[1]))
