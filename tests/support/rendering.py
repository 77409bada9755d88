"""Pictures of HTML, drawn by a real Chromium."""

from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import sync_playwright

from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.screens.chromium import QUIET_SWITCHES
from tests.support.browser import need_chromium

# Chromium refuses a screenshot of a page that has no surface yet, as happens just after a start on a
# loaded machine. The second animation frame begins only once the first has been handed to that surface.
PAINTED = """async () => {
  await document.fonts.ready;
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}"""
_MEASURE = """() => {
  const box = r => [r.left + scrollX, r.top + scrollY, r.right + scrollX, r.bottom + scrollY];
  const words = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\S+/g)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    const rects = range.getClientRects();
    if (rects.length == 1 && rects[0].width) words.push([word[0], box(rects[0])]);
  }
  return [[...document.querySelectorAll("[id]")].map(e => [e.id, box(e.getBoundingClientRect())]), words];
}"""


@dataclass
class Rendered:
    """`boxes` are those of the elements that have an id. Both they and `words` come from the DOM."""

    picture: Picture
    boxes: dict[str, Box]
    words: list[tuple[str, Box]]


@contextmanager
def renderer():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_chromium(), args=list(QUIET_SWITCHES))

        def render(html, *, size=(800, 400), scale=1):
            page = browser.new_page(viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale)
            page.set_content(f"<!doctype html><meta charset=utf-8>{html}")
            page.evaluate(PAINTED)
            picture = load_image(page.screenshot(full_page=True, caret="initial"))
            boxes, words = page.evaluate(_MEASURE)
            page.close()
            return Rendered(
                picture,
                {name: Box(*box).scaled(scale, scale) for name, box in boxes},
                [(word, Box(*box).scaled(scale, scale)) for word, box in words],
            )

        yield render
        browser.close()
