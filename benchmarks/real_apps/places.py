"""Where a press belongs: a box "x1 y1 x2 y2", or in a page a CSS selector or an XPath."""

from contextlib import suppress
from typing import Any

from screenlore import Box, Point, ScreenError
from screenlore.core.actions import Scroll
from tests.support.browser import eventually

_FIND = """place => {
  if (!/^\\(?\\/\\//.test(place)) return document.querySelector(place);
  return document.evaluate(place, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
}"""
_HOLDS = f"""([place, x, y]) => {{
  const element = ({_FIND})(place), hit = document.elementFromPoint(x, y);
  return !!element && [element, ...element.labels ?? []].some(each => each.contains(hit));
}}"""
_MIDDLE = f"""place => {{
  const element = ({_FIND})(place);
  const middle = () => {{
    const box = element.getClientRects()[0];
    const point = box && [box.x + box.width / 2, box.y + box.height / 2];
    return point && element.contains(document.elementFromPoint(...point)) ? point : null;
  }};
  if (element && !middle()) element.scrollIntoView({{block: "center", behavior: "instant"}});
  return element && middle();
}}"""
_DISTANCE = f"""place => {{
  const box = ({_FIND})(place).getClientRects()[0], middle = box ? box.y + box.height / 2 : 0;
  return middle < 0 || middle > innerHeight - 10 ? middle - innerHeight / 2 : 0;
}}"""
_NOTE_VIEW = """() => {
  window.notedView = [...document.querySelectorAll("*")].map(each => [each, each.scrollLeft, each.scrollTop]);
}"""
_RESTORE_VIEW = """() => window.notedView?.forEach(([each, left, top]) =>
  each.scrollTo({left, top, behavior: "instant"}))"""
_SECONDS = 30


def holds(screen: Any, place: str, point: Point) -> bool:
    """Whether a press at `point` would now reach `place`, or the label of a control."""
    if box := _box(place):
        return box.contains(point)
    return bool(screen.evaluate(_HOLDS, [place, point.x, point.y]))


def middle(screen: Any, place: str) -> tuple[float, float]:
    """A point that reaches `place`. In a page this waits for the element, and scrolls to it."""
    if box := _box(place):
        return box.center.x, box.center.y
    x, y = eventually(lambda: _ask(screen, _MIDDLE, place), _SECONDS)
    return x, y


def distance_from_view(screen: Any, place: str) -> float:
    """How far down a page must be scrolled to have `place` in its middle, or 0 if it is in view."""
    return 0 if _box(place) else float(screen.evaluate(_DISTANCE, place))


def wait_for(screen: Any, place: str) -> None:
    if not _box(place):
        eventually(lambda: _ask(screen, f"place => !!({_FIND})(place)", place), _SECONDS)


def note_view(screen: Any) -> None:
    if screen.platform == "browser":
        _ask(screen, _NOTE_VIEW)


def restore_view(screen: Any, scrolls: list[Scroll]) -> None:
    """Undo `scrolls`. The desktop flows search only from the top of a view, so there it goes to the top."""
    if screen.platform == "browser":
        _ask(screen, _RESTORE_VIEW)
        return
    for point in {each.point for each in scrolls}:
        if down := sum(each.dy for each in scrolls if each.point == point and each.dy > 0):
            screen.perform(Scroll(0, -down, point))


def _ask(screen: Any, script: str, place: str = "") -> Any:
    with suppress(ScreenError):  # a navigation has replaced the document
        return screen.evaluate(script, place)


def has_ink(screen: Any, place: str) -> bool:
    pixels = screen.capture().picture.crop(Box(*map(float, place.split()))).pixels
    return bool((pixels != pixels[0, 0]).any())


def is_box(place: str) -> bool:
    return place[0].isdigit()


def _box(place: str) -> Box | None:
    return Box(*map(float, place.split())) if is_box(place) else None
