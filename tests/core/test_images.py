import io
import pickle
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from screenlore.core.errors import InputError
from screenlore.core.images import load_image


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def clear_palette():
    image = Image.new("P", (4, 4), 0)
    image.putpalette([0, 0, 0])
    return encoded(image, transparency=0)


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (encoded(Image.new("RGBA", (4, 4), (0, 0, 0, 0))), (255, 255, 255)),
        (encoded(Image.new("LA", (4, 4), (0, 128))), (127, 127, 127)),
        (clear_palette(), (255, 255, 255)),
        (encoded(Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "TIFF"), (255, 0, 0)),
        (encoded(Image.new("I;16", (4, 4), 0x8000)), (128, 128, 128)),
        (encoded(Image.new("1", (4, 4), 1), "BMP"), (255, 255, 255)),
        (encoded(Image.new("I;16B", (4, 4), 0x8080), "TIFF"), (128, 128, 128)),
        (encoded(Image.new("I", (4, 4), 200), "TIFF"), (200, 200, 200)),
        (encoded(Image.new("F", (4, 4), 0.4), "TIFF"), (102, 102, 102)),
        (encoded(Image.new("RGB", (4, 4)), transparency=(0, 0, 0)), (255, 255, 255)),
    ],
    ids=["RGBA", "LA", "palette", "CMYK", "16-bit", "1-bit", "big-endian", "32-bit", "float", "colour key"],
)
def test_every_mode_looks_as_a_person_sees_it(data, colour):
    assert tuple(load_image(data).pixels[0, 0]) == colour


def test_exif_orientation_is_applied():
    image = Image.new("RGB", (40, 20), "white")
    image.paste("black", (0, 0, 20, 20))
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = load_image(encoded(image, "JPEG", exif=exif))
    assert picture.size == (20, 40)
    assert picture.pixels[5, 10].max() < 20 < 235 < picture.pixels[35, 10].min()


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_as_pillow_turns_it(format, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    data = encoded(Image.effect_noise((12, 8), 90).convert("RGB"), format, exif=exif)
    assert np.array_equal(load_image(data).pixels, ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


def test_broken_exif_does_not_cost_the_picture():
    assert load_image(encoded(Image.new("RGB", (4, 2)), exif=b"Exif\0\0garbage")).size == (4, 2)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF"])
def test_a_tall_page_loads_whole_in_every_format(format):
    page = Image.new("RGB", (64, 16_000), "white")  # WebP ends at 16,383
    page.paste("red", (0, 15_900, 64, 16_000))
    picture = load_image(encoded(page, format))
    assert picture.size == page.size
    assert picture.pixels[[0, -1], 0] == pytest.approx(np.array([[255, 255, 255], [255, 0, 0]]), abs=4)


@pytest.mark.parametrize("format", ["GIF", "WEBP", "TIFF"])
def test_of_several_frames_the_first_is_taken(format):
    first, second = (Image.new("RGB", (16, 16), colour) for colour in ("white", "black"))
    assert load_image(encoded(first, format, save_all=True, append_images=[second])).pixels.min() > 250


def grey_press():
    """An ICC profile for CMYK in which cyan prints as a middle grey, and any other ink as black."""
    table = b"".join(bytes([{0: 255, 8: 128}.get(inks, 0), 128, 128]) for inks in range(16))
    matrix = b"".join(struct.pack(">i", 65_536 * one) for one in (1, 0, 0, 0, 1, 0, 0, 0, 1))
    lut = (
        b"mft1"
        + bytes([0, 0, 0, 0, 4, 3, 2, 0])
        + matrix
        + bytes(range(256)) * 4
        + table
        + bytes(range(256)) * 3
    )
    header = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()[:128]
    opening = struct.pack(">I4xI", 144 + len(lut), 0x02100000) + b"prtrCMYKLab " + header[24:]
    return opening + struct.pack(">I4sII", 1, b"A2B0", 144, len(lut)) + lut


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_goes_by_its_profile_and_by_the_plain_rule_if_that_is_broken(format):
    cyan = Image.new("CMYK", (8, 8), (255, 0, 0, 0))
    printed, plain = (
        load_image(encoded(cyan, format, icc_profile=each)) for each in (grey_press(), b"broken")
    )
    assert printed.pixels[0, 0] == pytest.approx([119, 119, 119], abs=4)
    assert plain.pixels[0, 0] == pytest.approx([0, 255, 255], abs=2)
    assert printed.profile is plain.profile is None


def test_every_form_of_one_image_has_one_digest(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    image = Image.fromarray(pixels)
    image.save(path := tmp_path / "a.png")
    forms = [path, str(path), path.read_bytes(), image, pixels, pickle.loads(pickle.dumps(load_image(image)))]
    assert len({load_image(form).digest for form in forms}) == 1
    assert load_image(pixels.reshape(8, 6, 3)).digest != load_image(pixels).digest


def test_a_picture_does_not_follow_the_array_it_came_from():
    pixels = np.zeros((2, 2, 3), np.uint8)
    picture = load_image(pixels)
    pixels[:] = 9
    assert not picture.pixels.any()


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("nowhere.png", "no image at nowhere.png"),
        (".", "Cannot read"),
        ("a\0b", "not a usable path"),
        (b"", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        (encoded(Image.effect_noise((64, 64), 50))[:200], "damaged"),
        (encoded(Image.new("1", (9000, 9000))), "pixels"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64), "HEIC.*\n.*heif-convert"),
        (b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic" + bytes(64), "HEIC"),
        (Image.open(io.BytesIO(encoded(Image.effect_noise((64, 64), 50))[:200])), "damaged"),
        (np.zeros((4, 4, 3)), "uint8"),
        (np.zeros((0, 4, 3), np.uint8), "no pixels"),
        (7, "not int"),
    ],
    ids=[
        "missing",
        "folder",
        "nul",
        "empty",
        "eps",
        "cut",
        "huge",
        "heic",
        "heif",
        "cut and lazy",
        "floats",
        "no rows",
        "number",
    ],
)
def test_a_bad_image_names_its_cause(image, cause):
    with pytest.raises(InputError, match=cause):
        load_image(image)


def test_two_things_are_derived_at_once_and_each_only_once():
    picture, meeting = load_image(Image.new("RGB", (4, 4))), threading.Barrier(2, timeout=10)
    with ThreadPoolExecutor(4) as pool:
        first, second, again, _ = pool.map(lambda key: picture.derived(key, meeting.wait), "abab")
    assert {first, second} == {0, 1}
    assert again == first
