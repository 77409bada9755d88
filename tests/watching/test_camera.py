import numpy as np
import pytest

from screenlore.core.frames import Frame
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.watching.camera import CameraDetector

RATE = 15


def motions(*, noise=6, light=lambda time: 1, walks=None, **options):
    rng = np.random.default_rng(0)
    room = rng.uniform(70, 170, (12, 16)).repeat(20, axis=0).repeat(20, axis=1)

    def frame(time):
        scene = room.copy()
        if walks and walks[0] <= time < walks[1]:
            x = round(20 + 60 * (time - walks[0]))
            scene[120:200, x : x + 30] = 20
        gray = (scene * light(time) + rng.normal(0, noise, scene.shape)).clip(0, 255).astype(np.uint8)
        return Frame(time, Picture(np.dstack([gray] * 3)))

    detector = CameraDetector(frame(0), **options)
    return [e for index in range(1, 7 * RATE) for e in detector.feed(frame(index / RATE))] + detector.flush()


@pytest.mark.parametrize("noise", [0, 6, 20])
def test_noise_and_slow_light_are_nothing(noise):
    assert motions(noise=noise, light=lambda time: 1.4 - time / 8) == []


def test_a_step_in_exposure_is_nothing():
    assert motions(light=lambda time: 1 if time < 3 else 1.3) == []


def test_a_walker_is_one_motion():
    (event,) = motions(walks=(2, 5), light=lambda time: 1 - time / 30)
    assert event.kind == "motion"
    assert (event.start, event.end) == pytest.approx((2, 5), abs=0.1)
    assert event.box.iou(Box(20, 120, 226, 200)) > 0.8


def test_regions():
    assert motions(walks=(2, 5), region=Box(0, 0, 320, 100)) == []
    assert motions(walks=(2, 5), ignore=[Box(0, 110, 320, 210)]) == []
