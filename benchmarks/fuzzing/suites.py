"""Suites in every layout, their trees, logs and lists of queries, each through a whole run."""

import json
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.fuzzing.engine import SAMPLES, Parser
from screenlore import evaluate
from screenlore.batch.run import run_batch
from screenlore.batch.spec import BatchSpec
from screenlore.core.answers import SegmentAnswer
from screenlore.evals.datasets import SuiteEditor
from screenlore.models.cutting.cutter import Cutter
from screenlore.testing import ScriptedServer

BOX, SHOT = [10, 20, 90, 44], "screens/a.png"
LAYOUTS = {
    "pro.json": [
        {"id": "save", "img_filename": SHOT, "img_size": [200, 100], "instruction": "Save", "bbox": BOX}
        | {"ui_type": "text", "group": "Dev"}
    ],
    "osworld.json": [
        {"id": "wedge", "image_path": SHOT, "instruction": "Save", "box_type": "polygon"}
        | {"box_coordinates": [0, 0, 40, 0, 0, 40], "GUI_types": ["Icon"], "image_size": [200, 100]}
    ],
    "instances.json": {
        "images": [{"id": 1, "file_name": SHOT, "width": 200, "height": 100}],
        "categories": [{"id": 7, "name": "cup"}],
        "annotations": [
            {"image_id": 1, "category_id": 7, "bbox": BOX, "segmentation": shape}
            for shape in (
                [[2, 2, 60, 2, 60, 60]],
                {"size": [100, 200], "counts": [8, 16, 19976]},
                {"size": [100, 200], "counts": "8`0X`c0"},
            )
        ],
    },
}
TEXTS = {
    **{name: json.dumps(layout) for name, layout in LAYOUTS.items()},
    "pace.txt": f"USER: click send\nSCREENSHOT_PATH: {SHOT}\nAX_TREE:\n  [0] button|84,96|Send|\n"
    "OCR_TEXT:\nHi\n\nEXPECT_APP: Mail\nEXPECT_ELEMENTS_MIN: 1\nSPOKEN_MUST_MATCH_REGEX: S.nd\n",
    "queries.csv": f'file,query,box\n{SHOT},Save,\n{SHOT},"Open, now",1 2 30 40\n',
}
SUITES = ("suite.jsonl", "suite.yaml", "suite.csv")
TREE, RUN_LOG, BATCH_LOG = "screens/a.tree.json", "run/replies.jsonl", "batch/batch-log.jsonl"


def use(target, folder, model):
    if target in ("queries.csv", BATCH_LOG):
        queries = folder / "queries.csv"
        run_batch(BatchSpec("find", folder, folder / "batch", queries=queries, format="coco", model=model))
        return
    suite = folder / (SUITES[0] if target in (TREE, RUN_LOG) else target)
    evaluate(suite, model, out=folder / "run")
    if target in SUITES:
        editor = SuiteEditor(suite)
        first, *others = editor.open().cases
        editor.edit(first.id, {"question": 'new, "odd": #1'})
        assert [case.digest for case in editor.open().cases[1:]] == [case.digest for case in others]


@contextmanager
def _opened(target, parent):
    folder = shutil.copytree(SAMPLES / "suite-1", parent / "suite")
    for file, text in TEXTS.items():
        (folder / file).write_text(text, "utf-8")
    without_sam = mock.patch.object(
        Cutter, "answer", mock.Mock(return_value=SegmentAnswer(None))
    )  # it is slow
    with without_sam, ScriptedServer(lambda request: "[]") as server:
        model = f"m@{server.url}"
        use(target, folder, model)
        yield Parser(lambda _: use(target, folder, model), [(folder / target).read_bytes()], folder / target)


TARGETS = {Path(file).name: partial(_opened, file) for file in (*SUITES, *TEXTS, TREE, RUN_LOG, BATCH_LOG)}
