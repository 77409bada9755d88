from hypothesis import given
from hypothesis import strategies as st

from screenlore.core.geometry import Box, Point, Size

coordinates = st.floats(-5000, 5000)
boxes = st.builds(Box.from_xywh, coordinates, coordinates, st.floats(0, 3000), st.floats(0, 3000))
sizes = st.builds(Size, st.integers(1, 4000), st.integers(1, 4000))


@given(boxes, sizes)
def test_a_box_on_the_grid_is_never_empty_or_outside(box, size):
    x1, y1, x2, y2 = box.on_grid(size)
    assert 0 <= x1 < x2 <= size.width
    assert 0 <= y1 < y2 <= size.height


def test_overlap():
    first, second = Box(0, 0, 10, 10), Box(5, 0, 15, 10)
    assert first.intersection(second) == (5, 0, 10, 10)
    assert first.iou(second) == 1 / 3
    assert Box.around([first, second]) == (0, 0, 15, 10)
    assert not first.overlaps(Box(10, 0, 20, 10))
    assert first.contains(Point(10, 10))
