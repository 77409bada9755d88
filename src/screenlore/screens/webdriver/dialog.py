"""A JavaScript dialog, drawn over the last frame. WebDriver takes no screenshot while one is open."""

from __future__ import annotations

import io
import textwrap

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from screenlore.core import actions
from screenlore.core.geometry import Box
from screenlore.core.tree import Node, Tree

_WIDTH, _LINE, _MARGIN, _CHARACTERS = 420, 22, 22, 44


class Dialog:
    """WebDriver does not say of what kind it is, so each has Cancel, and takes what is typed as its input."""

    def __init__(self, message: str, backdrop: bytes, scale: float) -> None:
        self.message, self.typed = message, ""
        self._backdrop, self._scale = Image.open(io.BytesIO(backdrop)).convert("RGB"), scale
        self._backdrop = self._backdrop.filter(ImageFilter.BoxBlur(8 * scale)).point(
            lambda level: 0.4 * level
        )
        self._lines = [line for part in message.splitlines() for line in textwrap.wrap(part, _CHARACTERS)][
            :20
        ]
        left, top = (
            max(self._backdrop.width / scale - _WIDTH, 0) / 2,
            24 + _MARGIN + _LINE * (len(self._lines) + 2),
        )
        self._panel = Box(left, 24, left + _WIDTH, top + 36 + _MARGIN).scaled(scale, scale)
        self._buttons = {
            name: Box.from_xywh(left + _WIDTH - _MARGIN - back, top, 88, 36).scaled(scale, scale)
            for name, back in (("Cancel", 192), ("OK", 88))
        }
        self.png = self._drawn()

    def tree(self) -> Tree:
        text = self._panel._replace(y2=self._buttons["OK"].y1 - _LINE * self._scale).grown(-8 * self._scale)
        children = [
            Node("text", text, self.message),
            *(Node("button", b, n) for n, b in self._buttons.items()),
        ]
        return Tree((Node("alertdialog", self._panel, children=tuple(children)),))

    def answer_to(self, action: actions.Action) -> bool | None:
        """Whether `action` accepts the dialog, or None if it leaves it open."""
        match action:
            case actions.Click(point) if point:
                return next(
                    (name == "OK" for name, box in self._buttons.items() if box.contains(point)), None
                )
            case actions.Press(("Enter" | "Escape" as key,)):
                return key == "Enter"
            case actions.Type(text):
                self.typed += text.partition("\n")[0]
                self.png = self._drawn()
                return True if "\n" in text else None
        return None

    def _drawn(self) -> bytes:
        picture, scale, png = self._backdrop.copy(), self._scale, io.BytesIO()
        draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16 * scale)
        draw.rounded_rectangle(self._panel, 10 * scale, "white")
        for number, line in enumerate([*self._lines, self.typed]):
            corner = self._panel.x1 + _MARGIN * scale, self._panel.y1 + (_MARGIN + _LINE * number) * scale
            draw.text(corner, line, "#111", font)
        for name, box in self._buttons.items():
            draw.rounded_rectangle(box, 3 * scale, "#efefef", "#767676")
            draw.text(box.center, name, "#111", font, anchor="mm")
        picture.save(png, "PNG", compress_level=1)
        return png.getvalue()
