"""macOS and Windows, replying in the shapes that the source of mss 10.2 and xa11y 0.15 gives them."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import xa11y
from mss import darwin
from mss.screenshot import ScreenShot, Size

from screenlore.core.geometry import Box

_DEFAULTS = {
    **dict.fromkeys(("name", "value", "description", "numeric_value", "stable_id", "checked", "expanded")),
    **dict.fromkeys(("focused", "selected", "active", "modal", "minimized"), False),
    **dict.fromkeys(("enabled", "visible"), True),
    "raw": {},
}


def element(role, x, y, width, height, *children, **stated):
    assert all(hasattr(xa11y.Element, name) for name in _DEFAULTS | stated)
    bounds = SimpleNamespace(x=x, y=y, width=width, height=height)
    return SimpleNamespace(role=role, bounds=bounds, children=lambda: children, **(_DEFAULTS | stated))


class Machine:
    """Monitors in the system's units. Captures are `scale` times as large, and show `targets` in white."""

    def __init__(self, monkeypatch, platform, monitors, *, scale=1, targets=(), windows=()):
        self.platform, self.scale, self.targets = platform, scale, targets
        boxes = [Box.around(monitors), *monitors]
        self.monitors = [{"left": b.x1, "top": b.y1, "width": b.width, "height": b.height} for b in boxes]
        self.sim = Mock(spec=xa11y.InputSim)
        self.library = Mock()
        self.library.CGEventGetLocation.return_value = SimpleNamespace(x=0.0, y=0.0)
        self.app = SimpleNamespace(name="Ledger", pid=7, is_foreground=True, children=lambda: list(windows))
        self.bars = []
        monkeypatch.setattr("screenlore.screens.desktop.sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr("screenlore.screens.desktop.platforms.load_library", lambda name: self.library)
        monkeypatch.setattr("mss.MSS", lambda: self)
        monkeypatch.setattr(xa11y, "input_sim", lambda: self.sim)
        monkeypatch.setattr(xa11y, "App", SimpleNamespace(list=lambda: [self.app]))
        monkeypatch.setattr(xa11y, "ShellSurface", SimpleNamespace(list=lambda: self.bars))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    close = __exit__

    @property
    def keys(self):
        signs = {"key_down": "+", "key_up": "-", "type_text": "="}
        return [signs[name] + arguments[0] for name, arguments, _ in self.sim.mock_calls if name in signs]

    def grab(self, corners):
        area = Box(*corners)
        is_nominal = (
            self.platform == "darwin" and darwin.IMAGE_OPTIONS & darwin.kCGWindowImageNominalResolution
        )
        scale = 1 if is_nominal else self.scale
        size = Size(round(area.width * scale), round(area.height * scale))
        pixels = np.zeros((size.height, size.width, 4), np.uint8)
        for target in filter(None, map(area.intersection, self.targets)):
            x1, y1, x2, y2 = map(round, target.shifted(-area.x1, -area.y1).scaled(scale, scale))
            pixels[y1:y2, x1:x2] = 255
        return ScreenShot(bytearray(pixels), {"left": area.x1, "top": area.y1}, size=size)
