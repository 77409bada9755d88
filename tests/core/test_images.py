import io
import pickle

import numpy as np
import pytest
from PIL import Image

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
    ],
    ids=["RGBA", "LA", "palette", "CMYK", "16-bit", "1-bit"],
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
        (b"", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        (encoded(Image.effect_noise((64, 64), 50))[:200], "damaged"),
        (encoded(Image.new("1", (9000, 9000))), "pixels"),
        (np.zeros((4, 4, 3)), "uint8"),
        (np.zeros((0, 4, 3), np.uint8), "no pixels"),
        (7, "not int"),
    ],
    ids=["missing", "folder", "empty", "eps", "cut", "huge", "floats", "no rows", "number"],
)
def test_a_bad_image_names_its_cause(image, cause):
    with pytest.raises(InputError, match=cause):
        load_image(image)
