import cv2
import numpy as np
import pytest

from screenlore.vision.matting import alpha as matting
from screenlore.vision.matting import foreground
from tests.support.photos import RED, ball


def rough(alpha):
    return (cv2.GaussianBlur((alpha > 0.6).astype(np.float32), (0, 0), 3) - 0.5) * 12


@pytest.fixture(params=["at full size", "solved smaller"])
def any_size(request, monkeypatch):
    if request.param == "solved smaller":
        for module in (matting, foreground):
            monkeypatch.setattr(module, "_MOST_PIXELS", 20_000)


def test_a_matte_is_nearer_the_truth_than_the_mask_it_came_from(any_size):
    pixels, truth, _ = ball()
    logits = rough(truth)
    alpha = matting.soft_alpha(pixels, logits, 3)
    assert np.abs(alpha - truth).mean() < 0.5 * np.abs((logits > 0) - truth).mean()
    assert (alpha[120, 144], alpha[5, 5]) == (1, 0)


def test_the_edge_loses_the_colour_of_the_background(any_size):
    pixels, alpha, _ = ball()
    rgba = foreground.cut_out(pixels, alpha)
    edge = (alpha > 0.1) & (alpha < 0.9)
    assert np.abs(rgba[edge, :3] - RED).mean() < 8 < 30 < np.abs(pixels[edge] - RED).mean()
    assert (rgba[alpha == 1, :3] == pixels[alpha == 1]).all()
    assert not rgba[alpha == 0].any()


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (3, 3), (40, 3)])
@pytest.mark.parametrize("level", [-20, 0, 20])
def test_any_size_and_any_mask_give_a_matte(shape, level):
    random = np.random.default_rng(0)
    pixels = random.integers(256, size=(*shape, 3), dtype=np.uint8)
    alpha = matting.soft_alpha(pixels, random.normal(level, 3, shape).astype(np.float32), 0.2)
    assert ((alpha >= 0) & (alpha <= 1)).all()
    assert foreground.cut_out(pixels, alpha).shape == (*shape, 4)


def test_specks_and_pinholes_go_and_real_parts_stay():
    logits = np.full((100, 100), -5, np.float32)
    logits[10:70, 10:70] = logits[80:90, 80:90] = 5
    logits[30:40, 30:40] = -5
    marked = logits.copy()
    marked[95, 2], marked[20, 20] = 5, -5
    assert (matting.tidied(marked) == logits).all()
