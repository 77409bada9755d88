import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pycocotools.coco import COCO

from screenlore import InputError
from screenlore.batch.exports import write_yolo
from screenlore.batch.run import BATCH_LOG
from screenlore.core.answers import Match, SegmentAnswer
from screenlore.core.geometry import Box
from screenlore.jobs.journal import open_journal
from screenlore.models.cutting.cutter import Cutter
from screenlore.testing import ScriptedServer, ServerReply
from tests.support.clips import TEXT, encode, toast_shots
from tests.support.cluster import local_cluster
from tests.support.photos import ball
from tests.support.seeing_models import screen_with, seeing_server

SAMPLES = Path(__file__).parent.parent / "samples"


def lettered(path, *words):
    image = Image.new("RGB", (400, 160), "white")
    for row, word in enumerate(words):
        ImageDraw.Draw(image).text((30, 20 + 60 * row), word, "black", ImageFont.load_default(22))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lettered(tmp_path / "in/a.png", "Save", "Cancel")
    lettered(tmp_path / "in/a.JPG", "Save", "Save")
    lettered(tmp_path / "in/deep/é =b.png", "Close")
    (tmp_path / "in/notes.txt").write_text("no image")
    return tmp_path


def results(out="out"):
    return [json.loads(line) for line in Path(out, "results.jsonl").read_bytes().splitlines()]


def squares(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:03}.png").write_bytes(screen_with((320, 96), (20 + 2 * number, 40)).to_png())


def test_a_bad_file_is_recorded_and_the_rest_go_on(cli, here):
    (here / "in/=broken.png").write_bytes(b"not a picture")
    ran = cli("batch", "find", "in", "Save", "--out", "out")
    assert ran.code == 2
    assert [(row["file"], row.get("status")) for row in results()] == [
        ("=broken.png", None),
        ("a.JPG", "found"),
        ("a.png", "found"),
        ("deep/é =b.png", "absent"),
    ]
    assert "1 failed, 1 doubtful" in ran.out
    assert "a.JPG: 2 things fit equally well" in ran.out
    review = list(csv.DictReader((here / "out/review.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["file"], row["state"]) for row in review] == [
        ("'=broken.png", "error"),
        ("a.JPG", "doubtful"),
    ]


def test_only_what_changed_is_done_again(cli, here):
    def resumed(*more):
        return cli("batch", "count", "in", *more, "--out", "in/out", "--json").json["resumed"]

    assert [resumed("Save"), resumed("Save"), resumed("Close"), resumed("Save")] == [0, 3, 0, 3]
    lettered(here / "in/a.png", "Cancel")
    (here / "in/deep/é =b.png").unlink()
    assert resumed("Save") == 1
    assert [(row["file"], row["count"]) for row in results("in/out")] == [("a.JPG", 2), ("a.png", 0)]


def test_labels_open_in_pycocotools_and_agree_with_yolo(cli, here):
    rows = ["To label", "File;Query", "a.png;Save", "", r".\deep\é =b.png;Close", "a.png;Cancel", "a.JPG;"]
    (here / "q.csv").write_bytes("\r\n".join(rows).encode("utf-16"))
    for format in ("coco", "yolo"):
        assert (
            cli(
                "batch", "find", "in", "Save", "--all", "--queries", "q.csv", "-o", "out", "--format", format
            ).code
            == 0
        )
    coco, classes = COCO("out/coco.json"), (here / "out/classes.txt").read_text().splitlines()
    assert classes == [category["name"] for category in coco.cats.values()] == ["Cancel", "Close", "Save"]
    labels = {"a.JPG": "a.txt", "a.png": "a.png.txt", "deep/é =b.png": "deep/é =b.txt"}
    assert len(coco.anns) == 5
    for number, image in coco.imgs.items():
        rows = np.loadtxt(here / "out/labels" / labels[image["file_name"]], ndmin=2)
        for row, thing in zip(rows, coco.imgToAnns[number], strict=True):
            box = Box.from_xywh(*thing["bbox"])
            assert row[0] == thing["category_id"] - 1
            assert row[1:] * [400, 160, 400, 160] == pytest.approx(
                [*box.center, box.width, box.height], abs=0.02
            )


def test_read_gives_text_as_coco(cli, here):
    assert cli("batch", "read", "in", "-o", "out", "--format", "coco", "--workers", 3).code == 0
    assert [thing["text"] for thing in COCO("out/coco.json").anns.values()] == [
        "Save",
        "Save",
        "Save",
        "Cancel",
        "Close",
    ]


@pytest.mark.filterwarnings("ignore:__array__ implementation")  # NumPy 2, of pycocotools' annToMask
def test_cutouts_mirror_the_tree_and_are_made_again_if_lost(cli, here, monkeypatch):
    pixels, truth, box = ball()
    for name in ("a.png", "a.JPG", "deep/é =b.png"):
        Image.fromarray(pixels).save(here / "in" / name)
    answer = SegmentAnswer(truth, (Match(box.center, box),))
    monkeypatch.setattr(Cutter, "answer", lambda self, request: answer)  # the cutter has tests of its own

    def resumed(*more):
        return cli("batch", "cutout", "in", "-o", "out", "--format", "coco", "--json", *more).json["resumed"]

    assert resumed() == 0
    assert [row["cutout"] for row in results()] == ["a.png", "a.png.png", "deep/é =b.png"]
    (here / "out/a.png").unlink()
    assert [resumed(), resumed("--mask"), resumed()] == [2, 0, 0]
    assert Image.open(here / "out/deep/é =b.png").mode == "RGBA"
    coco = COCO("out/coco.json")
    assert (coco.annToMask(coco.anns[1]) == (np.rint(truth * 255) > 127)).all()


def test_a_cluster_gives_the_same_results(cli, here):
    (here / "clips").mkdir()
    encode(here / "clips/toast.mp4", toast_shots())
    (here / "clips/empty.mkv").touch()
    (here / "in/a.png").write_bytes(b"")
    with local_cluster(workers=1) as cluster:
        for verb, folder, key in (("watch", "clips", "events"), ("read", "in", "spans")):
            for out, more in (
                (f"{verb}-near", ()),
                (f"{verb}-far", ("--cluster", cluster.scheduler_address)),
            ):
                assert cli("batch", verb, folder, "-o", out, *more).code == 2
            near, far = ([row.get(key) for row in results(f"{verb}-{place}")] for place in ("near", "far"))
            assert near == far
    assert [event["text"] for event in results("watch-far")[1]["events"]] == [TEXT]


def test_a_dead_server_stops_the_run_and_it_resumes(cli, here):
    squares(here / "squares", 12)
    see, down = seeing_server("qwen3-vl"), True
    with ScriptedServer(lambda request: ServerReply(status=503) if down else see(request)) as server:
        (here / "screenlore.toml").write_text(
            f'[models.m]\nid = "Qwen3-VL"\nurl = "{server.url}"\nretries = 0'
        )
        ran = cli("batch", "find", "squares", "square", "-o", "out", "-m", "m")
        assert (ran.code, len(server.requests)) == (3, 5)
        assert "Run this again to resume" in ran.err
        down = False
        assert cli("batch", "find", "squares", "square", "-o", "out", "-m", "m").code == 0
    assert [row["status"] for row in results()] == ["found"] * 12


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["fnd", "in", "Save"], "Did you mean 'find'"),
        (["find", "in"], "Say what to find"),
        (["read", "in", "Save"], "does nothing for batch read"),
        (["read", "nowhere"], "no folder at nowhere"),
        (["watch", "in"], "no recordings"),
        (["watch", "in", "--format", "coco"], "cannot be written as coco"),
        (["read", "in", "-o", "."], "could replace the files themselves"),
        (["read", "in", "-o", "in/deep"], "holds other files"),
        (["read", "in", "--device", "cuda"], "on the CPU alone"),
        (["read", "in", "-m", "hf:facebook/detr-resnet-50"], "cannot serve read"),
        (["find", "in", "--queries", "outside.csv"], "line 3: ../secret.png is not inside"),
        (["find", "in", "--queries", "bare.csv"], "line 2: this row has no query"),
        (["cutout", "in", "--queries", "misspelt.csv"], "Did you mean 'query'"),
        (["cutout", "in", "--queries", "bare.csv"], "line 2: a box is 4 numbers"),
        (["cutout", "in", "--queries", "german.csv"], "line 2: '1.083' in point could be a thousand"),
        (["cutout", "in", "--queries", "english.csv"], "line 2: '1,083' in point could be a thousand"),
    ],
)
def test_bad_input_is_named(cli, here, arguments, complaint):
    (here / "outside.csv").write_text("file,query\na.png,Save\n../secret.png,Save\n")
    (here / "misspelt.csv").write_text("file,Queries\na.png,Save\n")
    (here / "german.csv").write_text("file;point\na.png;1.083 40\n")
    (here / "english.csv").write_text('file,point\na.png,"1,083 40"\n')
    (here / "bare.csv").write_text("file,box\na.png,1 2 3\n")
    ran = cli("batch", *arguments)
    assert ran.code == 2
    assert complaint in ran.err


def test_the_first_version_of_the_log_still_opens(cli, here):
    (here / "out").mkdir()
    path = shutil.copy(SAMPLES / "batch-log-1.jsonl", here / "out/batch-log.jsonl")
    with open_journal(path, BATCH_LOG) as log:
        assert [record["result"]["status"] for _, record in log.records()] == ["found", "found", "absent"]
    assert cli("batch", "find", "in", "Save", "-o", "out").code == 0
    path.write_text('{"format": "batch log", "version": 2}\n')
    assert "Upgrade screenlore" in cli("batch", "find", "in", "Save", "-o", "out").err


def test_labels_that_no_longer_hold_are_removed(cli, here):
    for name, query in (("deep/é =b.png", "Close"), ("a.png", "Save")):
        (here / "q.csv").write_text(f"file,query\n{name},{query}\n", "utf-8")
        assert cli("batch", "find", "in", "--queries", "q.csv", "-o", "out", "--format", "yolo").code == 0
    assert [path.name for path in (here / "out/labels").rglob("*.txt")] == ["a.txt"]


@pytest.mark.parametrize("name", ["a.txt", "mine.txt"])
def test_a_label_that_was_corrected_or_added_is_not_lost(tmp_path, name):
    rows = [{"file": "a.png", "size": [9, 9], "matches": []}]
    label = write_yolo(lambda: iter(rows), tmp_path) / name
    label.write_text("0 0.5 0.5 0.1 0.1\n")
    with pytest.raises(InputError, match=f"{name} has been edited or added"):
        write_yolo(lambda: iter(rows), tmp_path)
    assert label.read_text() == "0 0.5 0.5 0.1 0.1\n"


def test_labels_that_no_run_has_logged_are_kept_unless_they_are_what_would_be_written(tmp_path):
    rows = [{"file": "a.png", "size": [9, 9], "matches": []}]
    (label := tmp_path / "labels" / "a.txt").parent.mkdir()
    label.write_text("0 0.5 0.5 0.1 0.1\n")
    with pytest.raises(InputError, match="edited or added"):
        write_yolo(lambda: iter(rows), tmp_path)
    label.write_text("")
    assert write_yolo(lambda: iter(rows), tmp_path) == label.parent


def test_a_file_that_meets_a_bug_does_not_stop_the_rest(cli, here, monkeypatch):
    faults = iter([0, 1, 1])
    monkeypatch.setattr("screenlore.batch.worker.review_reason", lambda answer: 0 % next(faults))
    assert cli("batch", "read", "in", "-o", "out").code == 4
    assert ["error" in row for row in results()] == [True, False, False]


def test_a_list_copied_from_a_chat_with_its_fences_is_read(cli, here):
    (here / "q.csv").write_text("```csv\nfile,query\na.png,Save\n```\n")
    assert cli("batch", "find", "in", "--queries", "q.csv", "-o", "out").code == 0
    assert [row["file"] for row in results()] == ["a.png"]


def test_images_whose_names_clash_get_a_file_of_labels_each(tmp_path):
    rows = [{"file": file, "size": [9, 9], "matches": []} for file in ("a.jpg", "a.png", "a.png.jpg")]
    assert len(list(write_yolo(lambda: iter(rows), tmp_path).iterdir())) == 3
