import numpy as np
from PIL import Image

from screenlore import load_model
from screenlore.core.geometry import Box
from screenlore.core.images import Picture
from screenlore.events.event import Event
from screenlore.perceive.watching.text import with_text
from tests.support.scenes import write


def test_text_on_a_panel_too_pale_to_keep_its_edges():
    before = Image.new("RGB", (220, 44), "white")
    shown = Image.new("RGB", before.size, "#fcfcfc")
    shown.paste("#f6f7f9", (0, 0, 220, 25))  # the codec has lost the rest of it
    write(shown, (16, 12), "Order 7181 needs review")
    crop, old = Picture(np.asarray(shown)), Picture(np.asarray(before))
    event = Event("change", 1, 1, Box(16, 16, 190, 29), crop=crop, crop_box=crop.size.box, before=old)
    assert with_text(event, load_model("builtin")).text == "Order 7181 needs review"
