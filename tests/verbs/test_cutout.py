"""With the real SAM 2.1. Its look at a picture is the slow part, so the tests share one."""

import io

import numpy as np
import pytest
from PIL import Image, ImageCms

import screenlore
from screenlore.core.answers import SegmentAnswer
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Segment
from screenlore.testing import ScriptedModel
from tests.support.photos import ball, grass, stop_sign

pytestmark = pytest.mark.weights

PIXELS, TRUTH, BOX = ball()
PICTURE = Picture(PIXELS)


def pointing(reply):
    def answer(request):
        return screenlore.Unsupported("no masks") if isinstance(request, Segment) else reply

    return ScriptedModel(answer)


def overlap(alpha, truth=TRUTH):
    return np.minimum(alpha, truth).sum() / np.maximum(alpha, truth).sum()


def test_a_box_gives_a_matte_that_beats_the_mask():
    matte, mask = (screenlore.cutout(PICTURE, box=BOX, mask=hard) for hard in (False, True))
    assert overlap(matte.alpha) > overlap(mask.alpha) > 0.9
    assert set(np.unique(mask.to_pil())) == {0, 255}
    assert "sam2.1" in mask.method
    assert "matting" in matte.method
    assert "matting" not in mask.method


def test_a_point_and_no_prompt_both_give_the_whole_thing():
    assert overlap(screenlore.cutout(PICTURE, point=BOX.center).alpha) > 0.9
    assert overlap(screenlore.cutout(PICTURE).alpha) > 0.9


@pytest.mark.parametrize("reply", [tuple(BOX), tuple(BOX.center)])
def test_any_model_that_gives_a_box_or_a_point_can_cut(reply):
    cut = screenlore.cutout(PICTURE, "ball", model=pointing(reply))
    assert overlap(cut.alpha) > 0.9
    assert cut.to_json()["model"] == "scripted"
    assert cut.matches[0].box.iou(BOX) > 0.85


def test_absent_is_false_and_has_nothing_to_save(tmp_path):
    cut = screenlore.cutout(PICTURE, "unicorn", model=pointing(None))
    assert not cut
    assert cut.status == "absent"
    with pytest.raises(screenlore.TargetAbsent):
        cut.save(tmp_path / "cut.png")


@pytest.mark.parametrize("query", [None, "dog"])
def test_a_blank_image_holds_nothing(query):
    assert not screenlore.cutout(Image.new("RGB", (200, 100), "white"), query)


def test_a_models_own_mask_is_used_as_it_is():
    model = ScriptedModel([SegmentAnswer(TRUTH, method="its own")])
    cut = screenlore.cutout(PICTURE, "ball", model=model)
    assert cut.alpha is TRUTH
    assert cut.method == "its own"


def test_a_small_thing_in_a_large_image_is_cut_from_closer():
    pixels, truth = np.pad(PIXELS, ((900, 300), (1500, 200), (0, 0)), "edge"), np.zeros((1440, 2020))
    truth[900:1140, 1500:1820] = TRUTH
    assert overlap(screenlore.cutout(pixels, box=BOX.shifted(1500, 900)).alpha, truth) > 0.95


def test_a_phrase_about_a_photo_is_cut_upright_with_its_profile(cli, tmp_path):
    pixels, box = stop_sign()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    turned = Image.Exif()
    turned[0x0112] = 6
    photo, out, drawing = tmp_path / "photo.jpg", tmp_path / "cut.png", tmp_path / "drawn.png"
    Image.fromarray(np.rot90(pixels)).save(photo, quality=95, exif=turned, icc_profile=profile)
    ran = cli("cutout", photo, "the stop signs", "-o", out, "--draw", drawing, "--json")
    assert (ran.code, ran.json["status"], ran.json["model"]) == (0, "found", "hf:facebook/detr-resnet-50")
    cut = Image.open(io.BytesIO(out.read_bytes()))
    assert (cut.mode, cut.size, cut.info["icc_profile"]) == ("RGBA", (320, 240), profile)
    assert box.iou(type(box)(*cut.getbbox())) > 0.8
    assert load_image(drawing).size == (320, 240)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--box", "1,2,3"], "X1,Y1,X2,Y2"),
        (["--box", "a,b,c,d"], "not a box"),
        (["--box", "50,50,10,10"], "top left corner first"),
        (["--box", "0,0,nan,9"], "not a box"),
        (["--box", "900,900,950,950"], "holds none of the image"),
        (["--point", "9"], "not a point"),
        (["--point", "900,9"], "outside the image"),
        (["ball", "--point", "9,9"], "Give one of"),
        ([" "], "query is empty"),
        (["--box", "0,0,9,9", "--device", "abacus"], "no device 'abacus'"),
        (["unicorn", "--model", "hf:facebook/detr-resnet-50"], "cannot know 'unicorn'"),
        (["-o", "cut.jpg"], "must end in .png"),
        (["-o", "ball.png"], "the image itself"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(cli, tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ball.png").write_bytes(PICTURE.to_png())
    ran = cli("cutout", "ball.png", "-o", "cut.png", *arguments)
    assert ran.code == 2
    assert complaint in ran.err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [PICTURE.to_png()]


def test_a_box_that_fills_the_picture_gives_the_subject_or_nothing():
    pixels, box = stop_sign()
    x1, y1, x2, y2 = map(int, box.grown(6))
    sign = screenlore.cutout(pixels[y1:y2, x1:x2], box=(1, 1, x2 - x1 - 1, y2 - y1 - 1), mask=True).alpha
    assert sign[20:-20, 40:-40].mean() > 0.95
    assert not sign[:12, :12].any()
    lawn = screenlore.cutout(grass(160, 120).clip(0, 255).astype(np.uint8), box=(1, 1, 159, 119))
    assert (lawn.status, "no clear subject" in lawn.method) == ("absent", True)
