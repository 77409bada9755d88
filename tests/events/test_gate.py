import numpy as np
import pytest

from screenlore.core.frames import Frame
from screenlore.core.images import Picture
from screenlore.events.gate import Gate


def blobs_after(part, *, lossy, keyframe=False, shade=0):
    """What the gate makes of `part` of a white screen turning to `shade`."""
    before, after = np.full((2, 200, 300, 3), 255, np.uint8)
    after[part] = shade
    old, new = Frame(0, Picture(before)), Frame(1, Picture(after))
    old.lossy = new.lossy = lossy
    new.keyframe = keyframe
    return Gate(old).advance(old, new)[1]


@pytest.mark.parametrize("edge", [np.s_[:1, 100:120], np.s_[100:120, :1]], ids=["top", "left"])
def test_a_sliver_of_something_outside_a_recording_is_no_news(edge):
    assert blobs_after(edge, lossy=True) == []
    assert len(blobs_after(edge, lossy=False)) == 1


@pytest.mark.parametrize("part", [np.s_[:1, :200], np.s_[50:51, 100:120]], ids=["a loading bar", "a dash"])
def test_other_thin_lines_are(part):
    assert len(blobs_after(part, lossy=True)) == 1


@pytest.mark.parametrize(("keyframe", "shade", "blobs"), [(True, 165, 0), (True, 0, 1), (False, 165, 1)])
def test_a_weak_chip_is_no_news_at_a_keyframe(keyframe, shade, blobs):
    assert len(blobs_after(np.s_[50:55, 100:103], lossy=True, keyframe=keyframe, shade=shade)) == blobs
