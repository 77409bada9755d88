from screenlore.core.geometry import Box
from screenlore.events.glimpses import Glimpse
from screenlore.events.sifting import distinct
from tests.support.scenes import frame_of, page, toast, write

PANEL = Box(420, 320, 630, 360)


def beside_a_long_line(text=None):
    image = page()
    write(image, (4, 330), "Acme owes 466.87 on INV-4773, and Globex owes 37.84 too")
    if text:
        toast(image, text, box=PANEL)
    return frame_of(image, 0)


def glimpse(frame, start, box=PANEL):
    return Glimpse(box, start, start + 0.2, frame, None, is_text=True, amid_motion=False)


def test_three_glimpses_of_one_frame_are_no_counter():
    empty, shown = beside_a_long_line(), beside_a_long_line("Report 2128 needs review")
    glimpses = [glimpse(shown, 1, PANEL.grown(-inset)) for inset in (0, 2, 4)]
    assert [seen.frame for seen in distinct(glimpses, empty, empty, PANEL, [])] == [shown]


def test_three_values_in_one_part_of_a_line_are_a_counter():
    empty = beside_a_long_line()
    glimpses = [glimpse(beside_a_long_line(f"{n} of 900 rows"), n) for n in (128, 475, 693)]
    assert distinct(glimpses, empty, empty, PANEL, []) == []
