from itertools import pairwise

import numpy as np
import pytest

from screenlore.core.frames import Frame
from screenlore.events.gate import Gate


class Coded(Frame):
    lossy = True

    def __init__(self, time, planes, replayed):
        self.time, self._planes, self.replayed = time, planes, replayed

    planes = property(lambda self: self._planes)


def shade(level, band=slice(0, 64)):
    luma = np.full((256, 256), 100, np.uint8)
    luma[band] += level
    return (luma,)


def run(frames, replayed):
    frames = [Coded(index / 30, planes, replayed and index > 0) for index, planes in enumerate(frames)]
    gate, looks = Gate(frames[0]), []
    look = gate._changed_cells
    gate._changed_cells = lambda *arguments: looks.append(1) or look(*arguments)
    news = [gate.advance(previous, frame)[1] for previous, frame in pairwise(frames)]
    return news, gate._judged[0], len(looks)


@pytest.mark.parametrize("length", range(60, 64))
def test_a_wavering_round_is_spared_and_leaves_the_gate_as_it_would_have(length):
    wavering = [shade(0), shade(3), shade(2, slice(64, 200)), shade(4, slice(100, 256))]
    frames = [*(wavering * 20)[:length], shade(2), shade(60, slice(0, 16))]
    news, judged, looks = run(frames, replayed=True)
    all_news, all_judged, all_looks = run(frames, replayed=False)
    assert news == all_news
    assert news[-1]
    assert np.array_equal(judged, all_judged)
    assert looks < all_looks / 3
