"""Stacks layers and pieces on a screen as a compositor does, and notes what each covers."""

import math
import random

import cv2
import numpy as np

from screenlore.core.geometry import Box
from screenlore.core.layout import holds
from screenlore.vision.widgets.overview import GRID
from training.layers import look_alikes
from training.layers.sheets import BLACK, WHITE, Sheet, cut
from training.widgets.compression import through_jpeg

_FINE = 4  # the labels are drawn this much finer than the grid, so that a cell at an edge gets its share


class Scene:
    """`marks` are in the order of drawing: a box, whether it is covered, and whether it is a dialog.

    A menu or a toast says None to that, since it leaves a dialog under it whole.
    """

    def __init__(self, sheets: list[Sheet], photos: list[np.ndarray], rng: random.Random):
        self.sheets, self.photos, self.rng = sheets, photos, rng
        self.sheet = max(rng.sample(sheets, 2), key=lambda each: each.is_program)  # the harder screens
        self.palette = _palette(rng, is_light=self.sheet.screen[::40, ::40].mean() > 200)
        self.pixels, self.marks = cv2.transform(self.sheet.screen, self.palette), []
        self.paper = tuple(np.median(self.pixels[::40, ::40], axis=(0, 1)).tolist())
        self.is_dark = np.mean(self.paper) < 110
        if self.chance(0.03) and not self.sheet.is_program:
            self.lengthen()
        elif self.chance(0.14):  # a small window, or a crop
            width, height = (
                rng.randint(least, side) for least, side in zip((150, 30), self.box[2:], strict=True)
            )
            self.pixels = self.pixels[:height, :width].copy()
        if self.box.height >= 200:
            self.stack()
        if self.chance(0.25):
            self.frame()
        self.spoil()

    @property
    def box(self):
        return Box(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    def chance(self, share):
        return self.rng.random() < share

    def labels(self):
        fine = np.zeros((2, _FINE * GRID.height, _FINE * GRID.width), np.uint8)
        for box, *facts in self.marks:
            sides = box.scaled(fine.shape[2] / self.box.width, fine.shape[1] / self.box.height)
            for plane, fact in zip(fine, facts, strict=True):
                if fact is not None:
                    plane[cut(sides)] = 255 * fact
        return np.stack([cv2.resize(plane, GRID, interpolation=cv2.INTER_AREA) for plane in fine])

    def stack(self):
        look_alikes.add_to(self)
        if self.chance(0.08):
            self.toast()
        of_pages = {
            None: 36,
            self.modal: 38,
            self.window: 16,
            self.scrim: 10,
            self.local_scrim: 11,
            self.bar: 12,
        }
        of_programs = {None: 45, self.modal: 12, self.window: 38, self.scrim: 3, self.local_scrim: 2}
        layers = of_programs if self.sheet.is_program else of_pages
        if layer := self.rng.choices(list(layers), list(layers.values()))[0]:
            layer()
        if self.chance(0.06 if layer else 0.45 if self.sheet.is_program else 0.15):
            self.menus()
        for _ in range(self.rng.choice([0, 0, 0, 0, 0, 0, 1, 1, 2])):
            self.toast()

    def piece(self, kind):
        """Mostly the screen's own, which has its theme."""
        sheet = self.sheet if self.chance(0.6) else self.rng.choice(self.sheets)
        while kind not in sheet.pieces:
            sheet = self.rng.choice(self.sheets)
        piece = self.rng.choice(sheet.pieces[kind])
        piece = piece if kind == "words" else cv2.transform(piece, self.palette)
        if kind == "dialog" and (piece[::8, ::8].mean() < 110) != self.is_dark and self.chance(0.85):
            return self.piece(kind)
        most = 0.96 * min(self.box.width / piece.shape[1], self.box.height / piece.shape[0])
        zoom = min(
            most,
            self.rng.uniform(0.65, 1.45) if kind in ("dialog", "window") and self.chance(0.35) else 1,
        )
        return piece if zoom == 1 else cv2.resize(piece, None, fx=zoom, fy=zoom)

    def tint(self, box, colour, opacity):
        if (part := self.pixels[cut(box)]).size:
            blend = np.column_stack([np.eye(3) * (1 - opacity), np.multiply(colour, opacity)])
            part[:] = cv2.transform(part, blend)

    def veil(self, box, hazy=0.25):
        """A layer that darkens, or with the chance `hazy` one that is pale or has the paper's tone."""
        rng = self.rng
        if self.chance(hazy):
            is_paper = self.is_dark or self.chance(0.3)
            colour, opacity = self.paper if is_paper else WHITE, rng.uniform(0.48, 0.88)
        elif self.chance(0.2):
            grey = rng.choice([20, 40, 60, 100, 130, 130, 200 if self.is_dark else 30])
            colour, opacity = [grey + rng.uniform(-20, 25) for _ in range(3)], rng.uniform(0.3, 0.8)
        else:
            colour, opacity = (
                BLACK,
                rng.uniform(0.38, 0.85) if self.is_dark else rng.triangular(0.14, 0.88, 0.4),
            )
        if self.chance(0.12):
            part = self.pixels[cut(box)]
            for _ in range(2):
                part[:] = cv2.blur(part, (rng.choice([3, 3, 5, 5, 9, 15, 31, 55]),) * 2)
            opacity *= rng.choice([0, 0.5, 1])
        self.tint(box, colour, opacity)
        self.marks.append((box, 1, 0))

    def place(self, piece, x, y, is_dialog=False, is_raised=True):
        """With a shadow, a border and round corners, or without."""
        rng, (height, width, _) = self.rng, piece.shape
        x, y = int(np.clip(x, 0, self.box.width - width)), int(np.clip(y, 0, self.box.height - height))
        box, has_shadow = Box.from_xywh(x, y, width, height), is_raised and self.chance(0.65)
        if has_shadow:
            self.shadow(box)
        under, piece = self.pixels[cut(box)], piece.copy()
        if is_raised and self.chance(0.45 if has_shadow else 0.8):
            rim = np.add(piece[-3, 2], rng.choice([-1, -1, 1]) * rng.uniform(20, 130), dtype=float)
            cv2.rectangle(piece, (0, 0), (width - 1, height - 1), rim.tolist(), rng.choice([1, 1, 1, 3, 5]))
        if radius := min(rng.choice([0, 0, 4, 8, 12, 28]) * is_raised, height // 2, width // 2):
            outside = np.hypot(*np.ogrid[radius:0:-1, radius:0:-1]) > radius
            for flip in (np.s_[:, :], np.s_[::-1], np.s_[:, ::-1], np.s_[::-1, ::-1]):
                piece[flip][:radius, :radius][outside] = under[flip][:radius, :radius][outside]
        under[:] = piece
        self.marks.append((box, 0, is_dialog or None))
        return box

    def shadow(self, box):
        spread = self.rng.choice([2, 4, 8, 14, 24])
        core = box.shifted(0, spread // 2)
        x1, y1, x2, y2 = map(int, area := core.grown(2 * spread).intersection(self.box))
        across, down = (
            1 / (1 + np.exp(2 * np.maximum(low - at, at - high) / spread).clip(0, 1e6))
            for at, low, high in (
                (np.arange(x1, x2), core.x1, core.x2),
                (np.arange(y1, y2), core.y1, core.y2),
            )
        )
        kept = cv2.convertScaleAbs(
            np.outer(down, across).astype(np.float32), None, -self.rng.uniform(30, 140), 255
        )
        part = self.pixels[cut(area)]
        part[:] = cv2.multiply(part, cv2.merge([kept] * 3), scale=1 / 255)

    def dialog(self, kind, astray):
        piece, rng = self.piece(kind), self.rng
        if kind == "window" and self.chance(0.08):  # it runs off the foot of the screen
            shown = piece[: int(len(piece) * rng.uniform(0.75, 1))]
            self.place(shown, rng.uniform(0, self.box.width - shown.shape[1]), self.box.height, True)
            return
        spare = np.subtract(self.box[2:], piece.shape[1::-1])
        shares = [0.5, rng.choice([0.5, 0.5, rng.uniform(0.03, 0.5), rng.uniform(0.03, 0.2)])]
        self.place(
            piece, *spare * ([rng.random(), rng.uniform(0.1, 1)] if self.chance(astray) else shares), True
        )

    def modal(self):
        box = self.box
        if self.chance(0.14):
            return self.unstyled_modal()
        if not self.is_dark and self.chance(0.35):  # such a layer shows only beside its dialog
            grey = self.rng.uniform(110, 205) + np.array([self.rng.uniform(-14, 14) for _ in range(3)])
            is_black = self.chance(0.25)
            self.tint(
                box, BLACK if is_black else grey, self.rng.uniform(*(0.08, 0.16) if is_black else (0.18, 0.5))
            )
            self.marks.append((box, 1, 0))
        else:
            self.veil(box._replace(y1=self.rng.randint(24, 70)) if self.chance(0.07) else box, hazy=0.15)
        if self.chance(0.18):
            return self.drawer()
        self.dialog(self.rng.choice(["dialog"] * 7 + ["window"]), astray=0.07)
        if self.chance(0.06):
            self.veil(box, hazy=0)
            self.dialog("dialog", astray=0)
        return None

    def unstyled_modal(self):
        """A browser's own <dialog> has a faint backdrop, and a heavy border unless the page takes it off."""
        self.tint(self.box, BLACK, 0.1)
        self.marks.append((self.box, 1, 0))
        piece = self.piece("dialog").copy()
        if has_border := self.chance(0.7):
            cv2.rectangle(
                piece, (0, 0, *piece.shape[1::-1]), WHITE if self.is_dark else BLACK, self.rng.choice([2, 4])
            )
        self.place(piece, *np.subtract(self.box[2:], piece.shape[1::-1]) / 2, True, is_raised=not has_border)

    def drawer(self):
        piece, (_, _, width, height) = self.piece("dialog"), self.box
        is_upright = self.chance(0.8)
        if not self.is_dark and self.chance(0.2):
            piece = cv2.convertScaleAbs(piece, None, -0.8, 238)
        size = (height, min(piece.shape[1], int(0.85 * width))) if is_upright else (len(piece), width)
        piece = piece[: int(len(piece) * self.rng.choice([0.6, 1, 1])) if is_upright else None]
        whole = cv2.repeat(piece[len(piece) // 2 :][:1, 2:3], *size)
        whole[: len(piece), : piece.shape[1]] = piece[: size[0], : size[1]]
        self.place(whole, self.rng.choice([0, width, width]), height, is_dialog=True, is_raised=False)

    def window(self):
        self.dialog("window" if self.chance(0.8 if self.sheet.is_program else 0.35) else "dialog", astray=0.4)

    def scrim(self):
        self.veil(self.box, hazy=0.45)
        self.busy(self.box)

    def local_scrim(self):
        shown = (box for box in self.sheet.panels if holds(self.box, box))
        used = [box for box in shown if self.pixels[cut(box)][::3, ::3].std() > 8]
        if used:
            box = self.rng.choice(used)
            if self.chance(0.35):
                box = self.block_of(box)
            self.veil(box, hazy=0.6)
            self.busy(box)

    def block_of(self, panel):
        """A stretch of it that starts and ends between lines."""
        rows = self.pixels[cut(panel.grown(-6))][:, ::2, 1]
        is_drawn = np.ptp(rows, axis=1) > 40
        starts, ends = (np.flatnonzero(np.diff(is_drawn.astype(int)) == way) for way in (1, -1))
        blocks = [(top, bottom) for top in starts for bottom in ends if 60 < bottom - top < 400]
        top, bottom = self.rng.choice(blocks or [(0, len(rows))])
        return panel._replace(y1=int(panel.y1 + top + 3), y2=int(panel.y1 + bottom + 10))

    def busy(self, box):
        """A spinner, a word, both or neither."""
        rng, (x, y) = self.rng, map(int, box.center)
        is_dark = self.pixels[cut(box)][::9, ::9].mean() < 170
        colour = rng.choice([WHITE if is_dark else (40, 40, 40), (30, 120, 240), self.any_colour()])
        if self.chance(0.6):
            radius, turn = rng.randint(8, 32), rng.uniform(0, 360)
            arc = rng.choice([100, 270, 360])
            cv2.ellipse(
                self.pixels, (x, y), (radius, radius), turn, 0, arc, colour, rng.randint(2, 6), cv2.LINE_AA
            )
            self.marks.append((Box(x, y, x, y).grown(radius), 0, 0))
            y += radius + 18
        if self.chance(0.35):
            self.write(x, y, colour)

    def write(self, x, y, colour):
        stencil = self.piece("words")
        height, width, _ = stencil.shape
        x, y = np.clip(
            [x - width // 2, y - height // 2], 0, np.subtract(self.box[2:], [width, height])
        ).astype(int)
        part = self.pixels[y : y + height, x : x + width]
        part[:] = part + (np.array(colour, float) - part) * (stencil / 255)
        self.marks.append((Box.from_xywh(x, y, width, height), 0, 0))

    def bar(self):
        """A fixed bar with text of its own. It lets the page show through, or else is opaque."""
        rng, (_, _, width, height) = self.rng, self.box
        thickness = min(rng.randint(36, 150), height // 3)
        top = rng.choice([0, height - thickness, rng.randint(0, min(height - thickness, 300))])
        box, is_dark = Box(0, top, width, top + thickness), self.is_dark or self.chance(0.7)
        colour = rng.choice([BLACK, BLACK, (30, 40, 55), (50, 50, 50)]) if is_dark else WHITE
        is_opaque = self.chance(0.3)
        self.tint(box, colour, 1 if is_opaque else rng.uniform(0.4 if is_dark else 0.6, 0.88))
        self.marks.append((box, int(not is_opaque), 0))
        ink = [rng.choice([255, 255, 170] if is_dark else [20, 20, 90])] * 3
        for _ in range(rng.randint(int(is_opaque), 2)):
            self.write(rng.uniform(0, width), box.center.y, ink)

    def menus(self):
        rng = self.rng
        x, y = (
            rng.random() ** 2 * self.box.width,
            rng.choice([rng.uniform(20, 70), rng.uniform(0, self.box.height)]),
        )
        first = self.place(self.piece("menu"), x, y)
        if self.chance(0.25):
            self.place(self.piece("menu"), first.x2, rng.uniform(first.y1, first.y2))

    def toast(self):
        rng, piece = self.rng, self.piece("toast")
        spare, margin = np.subtract(self.box[2:], piece.shape[1::-1]), rng.randint(8, 30)
        x, y = (rng.choice([margin, side - margin]) for side in spare)
        if len(piece) < 50:  # one line may be a tooltip, and stand anywhere
            x, y = rng.choice([(x, y), (spare[0] / 2, y), spare * [rng.random(), rng.random()]])
        self.place(piece, x, y, is_raised=self.chance(0.7))

    def any_colour(self):
        return [self.rng.randint(0, 255) for _ in range(3)]

    def lengthen(self):
        """As a screenshot of a whole long page is."""
        width, others = self.box.width, self.rng.sample(self.sheets, self.rng.randint(1, 4))
        more = [
            cv2.resize(each.screen, None, fx=(f := width / each.screen.shape[1]), fy=f) for each in others
        ]
        self.pixels = np.concatenate([self.pixels, *more])

    def frame(self):
        """Under a browser's bars, as a window on a desktop, or over a task bar."""
        rng = self.rng
        if not self.sheet.is_program and self.chance(0.6):
            bars = self.bars(rng.randint(30, 130))
            self.move_to(np.concatenate([bars, self.pixels]), 0, len(bars))
        if self.chance(0.65):
            most = rng.choice([0.05, 0.15, 0.5])
            left, top, right, bottom = (int(rng.uniform(0, most) * side) for side in self.box[2:] * 2)
            left, top = (0, 0) if self.chance(0.25) else (left, top)
            plain = np.array([[rng.choice([BLACK, BLACK, WHITE, self.any_colour()])]], np.uint8)
            size = left + self.box.width + right, top + self.box.height + bottom
            self.move_to(cv2.resize(rng.choice([plain, plain, rng.choice(self.photos)]), size), left, top)
        if self.chance(0.3):
            self.pixels = np.concatenate([self.pixels, self.bars(rng.randint(28, 50))])

    def bars(self, height):
        program = next(each for each in iter(lambda: self.rng.choice(self.sheets), None) if each.is_program)
        return cv2.resize(program.screen[:height], (self.box.width, height))

    def move_to(self, ground, left, top):
        ground[cut(self.box.shifted(left, top))] = self.pixels
        self.pixels, self.marks = ground, [(box.shifted(left, top), *facts) for box, *facts in self.marks]

    def spoil(self):
        rng = self.rng
        if self.chance(0.2):
            zoom = math.exp(rng.uniform(-0.6, 0.3))
            self.pixels = cv2.resize(self.pixels, None, fx=zoom, fy=zoom)
            self.marks = [(box.scaled(zoom, zoom), *facts) for box, *facts in self.marks]
        if self.chance(0.25):
            low, high, gamma = (
                rng.uniform(0, 0.06),
                rng.uniform(0.95, 1.02),
                math.exp(rng.normalvariate(0, 0.12)),
            )
            levels = 255 * (low + (high - low) * (np.arange(256) / 255) ** gamma)
            self.pixels = cv2.LUT(self.pixels, levels.round().clip(0, 255).astype(np.uint8))
        if self.chance(0.2):
            self.pixels = through_jpeg(self.pixels, rng.uniform(30, 92))


def _palette(rng, is_light):
    """Other hues, and sometimes light for dark, so that no screen's own tones can be learnt by heart."""
    hues = np.eye(3)[rng.sample(range(3), 3)]
    if is_light and rng.random() < 0.15:
        paper, ink = rng.choice([0, rng.uniform(0, 70), rng.uniform(15, 50)]), rng.uniform(200, 255)
        return np.column_stack([hues * (paper - ink) / 255, [ink] * 3])
    return np.column_stack([hues, [0] * 3])
