"""Damage suites, logs and lists of queries at random. Each must give a result or a message, never a bug.

python -m benchmarks.suite_fuzz [--seconds 60] [--seed 0] [TARGET...]
"""

import argparse
import json
import math
import random
import re
import shutil
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from unittest import mock

from screenlore import ScreenloreError, evaluate
from screenlore.bulk.batch import run_batch
from screenlore.bulk.order import Order
from screenlore.core.answers import SegmentAnswer
from screenlore.evals.suites import SuiteEditor
from screenlore.models.cutting.cutter import Cutter
from screenlore.testing import ScriptedServer

SAMPLE = Path(__file__).parent.parent / "tests" / "samples" / "suite-1"
ODD_VALUES = [
    *("", "null", "true", "-1", "0", "1e400", "1e15", "NaN", "9" * 5000, "[]", "{}", "[[]]", "[[1]]"),
    *('""', '" "', '"\\ud800"', '"\\u0000"', '".."', '"."', '"/"', '"screens"', f'"{"x/" * 3000}"'),
    *('"category"', '{"category":"absent"}', "[1e9,1e9]", "[-1,-1,-1,-1]", "[9,9,1,1]", "[0,0]"),
    *("[" * 2000, "*a", "&a", "- ", *'\0\r\n",;|:\t\ufeff\u2028#(=é'),
]
PIECE = re.compile(r'\[[^\[\]]*\]|"[^"\n]*"|[\w./-]+')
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
TARGETS = (*SUITES, *TEXTS, TREE, RUN_LOG, BATCH_LOG)


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        pieces = list(PIECE.finditer(text))
        if pieces and chance.random() < 0.75:
            start, end = chance.choice(pieces).span()
        else:
            start = chance.randint(0, len(text))
            end = start + chance.choice([0, 1, 1, 10, len(text)])
        spare = chance.choice(pieces)[0] if pieces and chance.random() < 0.3 else chance.choice(ODD_VALUES)
        text = text[:start] + spare + text[end:]
    return text


def use(target, folder, model):
    if target in ("queries.csv", BATCH_LOG):
        queries = folder / "queries.csv"
        run_batch(Order("find", folder, folder / "batch", queries=queries, format="coco", model=model))
        return
    suite = folder / (SUITES[0] if target in (TREE, RUN_LOG) else target)
    evaluate(suite, model, out=folder / "run")
    if target in SUITES:
        editor = SuiteEditor(suite)
        first, *others = editor.open().cases
        editor.edit(first.id, {"question": 'new, "odd": #1'})
        assert [case.digest for case in editor.open().cases[1:]] == [case.digest for case in others]


@mock.patch.object(Cutter, "answer", mock.Mock(return_value=SegmentAnswer(None)))  # SAM is slow
def fuzz(target, *, seconds=math.inf, inputs=math.inf, seed=0):
    """Returns how many inputs were read and refused, and the inputs that met a bug with its traceback."""
    chance, counts, bugs = random.Random(seed), Counter(), {}
    with tempfile.TemporaryDirectory() as name, ScriptedServer(lambda request: "[]") as server:
        folder, model = shutil.copytree(SAMPLE, Path(name, "suite")), f"m@{server.url}"
        for file, text in TEXTS.items():
            (folder / file).write_text(text, "utf-8")
        use(target, folder, model)
        whole = (folder / target).read_text("utf-8")
        end = time.monotonic() + seconds
        while time.monotonic() < end and counts.total() < inputs:
            (folder / target).write_text(text := damaged(whole, chance), "utf-8", newline="")
            try:
                use(target, folder, model)
                counts["read"] += 1
            except ScreenloreError:
                counts["refused"] += 1
            except Exception as error:
                counts["bugs"] += 1
                where = traceback.extract_tb(error.__traceback__)[-1]
                bugs.setdefault((where.filename, where.lineno), (text, traceback.format_exc(-3)))
    return counts, list(bugs.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for target in options.targets:
        counts, bugs = fuzz(target, seconds=options.seconds, seed=options.seed)
        print(f"{target}: {dict(counts)}", flush=True)
        for text, trace in bugs:
            print(f"{text[:2000]!r}\n{trace[-1500:]}")


if __name__ == "__main__":
    main()
