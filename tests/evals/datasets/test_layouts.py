import json
from collections import Counter

import pytest
from PIL import Image

from screenlore.core.errors import InputError
from screenlore.core.geometry import Box, Point, Size
from screenlore.evals.datasets import open_suite
from screenlore.evals.datasets.masks import CocoMask
from tests.support.scenes import write

PRO = {
    "id": "p",
    "img_filename": "cad/a.png",
    "img_size": [200, 100],
    "instruction": "Save",
    "ui_type": "icon",
}


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))
    return path


@pytest.mark.parametrize("entry", ["", "annotations", "annotations/cad.json"])
def test_screenspot_pro_by_folder_or_file(tmp_path, entry):
    rows = [PRO | {"bbox": [10, 20, 30, 40], "group": "CAD"}, PRO | {"id": "q", "bbox": [-1] * 4}]
    put(tmp_path / "annotations/cad.json", rows)
    (tmp_path / "images").mkdir()
    suite = open_suite(tmp_path / entry)

    click, absent = suite.cases
    assert (click.box, click.shot.size, click.shot.tree) == (Box(10, 20, 30, 40), (200, 100), None)
    assert (click.origin, click.tags) == ("public", (("target", "icon"), ("group", "CAD")))
    assert click.shot.image == tmp_path.resolve() / "images/cad/a.png"
    assert (absent.kind, absent.tags, suite.breakdowns[0]) == ("absent", (), ("group", "target"))


@pytest.mark.parametrize(
    ("stem", "images", "layout"),
    [
        ("screenspot_web", "screenspot_imgs", "ScreenSpot"),
        ("screenspot_web_v2", "screenspotv2_image", "ScreenSpot-V2"),
    ],
)
def test_screenspot_boxes_are_a_corner_and_a_size(tmp_path, stem, images, layout):
    row = {"img_filename": "a.png", "instruction": "Save", "bbox": [10, 20, 30, 40], "data_type": "text"}
    put(tmp_path / f"{stem}.json", [row])
    (tmp_path / images).mkdir()
    suite = open_suite(tmp_path)

    (case,) = suite.cases
    assert (suite.layout, case.id, case.box) == (layout, f"{stem}_0", Box(10, 20, 40, 60))
    assert (case.tagged("platform"), case.shot.name) == (("web",), f"{images}/a.png")


def test_osworld_g_has_polygons_refusals_and_overlapping_groups(tmp_path):
    shapes = {"bbox": [10, 20, 30, 40], "polygon": [0, 0, 40, 0, 0, 40], "refusal": [0, 0, 0, 0]}
    rows = [
        {
            "id": shape,
            "image_path": "a.png",
            "instruction": "Save",
            "box_type": shape,
            "box_coordinates": numbers,
        }
        for shape, numbers in shapes.items()
    ]
    put(tmp_path / "benchmark/OSWorld-G.json", rows)
    refined = put(
        tmp_path / "benchmark/OSWorld-G_refined.json", [row | {"instruction": "Disk"} for row in rows]
    )
    groups = {"text_matching": [{"id": "bbox"}], "layout_understanding": [{"id": "bbox"}]}
    put(tmp_path / "benchmark/classification_result.json", {"classified": groups})
    suite = open_suite(tmp_path)

    box, polygon, refusal = suite.cases
    assert (box.box, box.tagged("group")) == (Box(10, 20, 40, 60), tuple(groups))
    assert [polygon.contains(Point(n, n)) for n in (10, 30)] == [True, False]
    assert (refusal.kind, refusal.tagged("group")) == ("absent", ("refusal",))
    assert "refined" in suite.notes[0]
    assert open_suite(refined).cases[0].question == "Disk"


def test_faults_in_annotations_name_the_line(tmp_path):
    whole = PRO | {"bbox": [1, 2, 3, 4]}
    for second, message in (
        ({"bbox": [1, 2]}, "bbox has 2"),
        ({"img_filename": "../../a.png"}, "outside"),
        ({}, "twice"),
    ):
        file = put(tmp_path / "annotations/a.json", [whole, whole | second])
        with pytest.raises(InputError, match=rf"a\.json, line 18: .*{message}"):
            open_suite(tmp_path)
    file.write_text(json.dumps([whole]).removesuffix("]"))
    with pytest.raises(InputError, match="not JSON"):
        open_suite(tmp_path)


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_coco_gives_boxes_a_count_and_a_mask_for_each_category(tmp_path):
    square = {
        "image_id": 1,
        "category_id": 7,
        "bbox": [2, 2, 4, 4],
        "segmentation": [[2, 2, 6, 2, 6, 6, 2, 6]],
    }
    crowd = square | {
        "category_id": 8,
        "iscrowd": 1,
        "segmentation": {"size": [8, 10], "counts": [8, 16, 56]},
    }
    dataset = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 10, "height": 8}],
        "categories": [{"id": 7, "name": "cup"}, {"id": 8, "name": "person"}],
        "annotations": [square, square, crowd],
    }
    put(tmp_path / "annotations/instances_val2017.json", dataset)
    (tmp_path / "val2017").mkdir()

    detect, count, cups, people = open_suite(tmp_path).cases
    assert (detect.boxes, count.count, count.shot.name) == ((Box(2, 2, 6, 6),) * 2, 2, "val2017/a.jpg")
    assert cups.load_mask()[2:6, 2:6].sum() == cups.load_mask().sum() == 16
    assert (people.question, people.load_mask()[:, 1:3].all(), people.load_mask().sum()) == (
        "person",
        True,
        16,
    )


def test_pace_fixtures(tmp_path):
    (tmp_path / "README.txt").write_text("About these.")
    (tmp_path / "blind.txt").write_text("USER: what is this\nAX_BLIND: true\nAX_TREE:\n [0] button|1,2|Go|\n")
    (tmp_path / "send.txt").write_text(
        "USER: first\nUSER: click send\nAPP_FRONTMOST: Mail\nSCREENSHOT_PATH: shots/a.png\nAX_TREE:\n"
        "  [0] AXButton|840,96|Send|\n  [1] text_field|10,20|To|Sam\n"
        "OCR_TEXT:\nSubject: Hello\nDraft\n\nstray\n"
        "EXPECT_APP: Mail\nEXPECT_ELEMENTS_MIN: 2\nSPOKEN_MUST_CONTAIN: Send, now\n"
        "SPOKEN_MUST_MATCH_REGEX: ^a,b$\n"
    )
    blind, send = open_suite(tmp_path).cases

    assert (blind.has_image, blind.shot.tree) == (False, None)
    assert (send.question, send.frontmost, send.ocr_text) == ("click send", "Mail", "Subject: Hello\nDraft")
    assert (send.expect_elements_min, send.must_contain, send.must_match) == (2, ("Send", "now"), "^a,b$")
    nodes = [(node.role, node.box.center, node.name, node.value) for node in send.shot.load_tree().walk()]
    assert nodes == [("button", (840, 96), "Send", ""), ("textbox", (10, 20), "To", "Sam")]


@pytest.mark.parametrize(
    "line", ["EXPECT_AP: Mail", "SPOKEN_MUST_MATCH_REGEX: (", "SCREENSHOT_PATH: ../a.png"]
)
def test_a_pace_check_that_cannot_be_made_is_not_passed_over(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"USER: hi\n{line}\n")
    with pytest.raises(InputError, match=r"a\.txt, line 2"):
        open_suite(tmp_path / "a.txt")


def test_ax_capture_frames_become_pixels_and_only_what_is_drawn_is_drafted(tmp_path):
    image = Image.new("RGB", (800, 400), "white")
    write(image, (110, 110), "Send message", size=28)
    image.save(tmp_path / "1-com.apple.mail.png")
    frame = {"x": 150, "y": 250, "width": 110, "height": 30}
    capture = {
        "process_name": "Mail",
        "image_width": 800,
        "image_height": 400,
        "window_frame": {"x": 100, "y": 200, "width": 400, "height": 200},
        "elements": [
            {"id": 0, "role": "AXButton", "label": "Send message", "frame": frame},
            {"id": 1, "role": "AXButton", "label": "Hidden", "frame": frame | {"y": 330}},
            {"id": 2, "role": "AXButton", "label": "Nowhere", "frame": None},
        ],
    }
    put(tmp_path / "1-com.apple.mail.json", capture)
    (tmp_path / "index.jsonl").write_text("{}\n")
    suite = open_suite(tmp_path)

    (click,) = (case for case in suite.cases if case.kind == "click")
    assert (click.label, click.box, click.origin) == ("Send message", Box(100, 100, 320, 160), "draft")
    assert (suite.cases[0].answer, click.shot.load_tree().app) == ("Mail", "Mail")


@pytest.mark.parametrize(
    ("folder", "kinds"),
    [
        ("linux-apps", {"click": 161, "absent": 57}),
        ("ui-vision", {"click": 1467}),
        ("coco", {"mask": 42, "detect": 41, "count": 41}),
    ],
)
def test_published_files(shared_data, folder, kinds):
    cases = open_suite(shared_data / folder).cases
    assert Counter(case.kind for case in cases) == kinds
    assert all(case.shot.image.is_file() for case in cases)


@pytest.mark.parametrize("name", ["../private.png", "../Pictures/private.png"])
def test_a_suite_called_annotations_cannot_reach_the_files_around_it(tmp_path, name):
    for folder in ("images", "Pictures"):
        (tmp_path / folder).mkdir()
    (tmp_path / "images" / name).touch()
    put(tmp_path / "annotations/a.json", [PRO | {"img_filename": name, "bbox": [10, 20, 30, 40]}])
    with pytest.raises(InputError, match="--allow-outside"):
        open_suite(tmp_path / "annotations")
    assert open_suite(tmp_path).cases[0].shot.image.exists()


def test_a_pace_fixture_cannot_be_a_link_to_a_private_text(tmp_path):
    (tmp_path / "chat.txt").write_text("USER: my secret")
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/a.txt").symlink_to(tmp_path / "chat.txt")
    with pytest.raises(InputError, match="leads outside"):
        open_suite(tmp_path / "suite")


@pytest.mark.parametrize("counts", [[8, 10**6], "8o", ""])
def test_run_lengths_that_do_not_fit_never_reach_the_c_library(counts):
    with pytest.raises(InputError, match="mask is damaged"):
        CocoMask(json.dumps([{"size": [8, 10], "counts": counts}]), Size(10, 8)).decode()
