"""What a screen may hold that is neither a dialog nor a layer, and looks like one."""

import cv2
import numpy as np

from screenlore.core.geometry import Box
from training.layers.sheets import BLACK, WHITE, cut
from training.widgets import words


def add_to(scene):
    if scene.sheet.is_program and scene.chance(0.12):
        _canvas(scene)
    elif scene.sheet.is_program and scene.chance(0.45):
        top, inset = scene.rng.uniform(0.03, 0.16) * scene.box.height, scene.rng.choice([0, 0, 0, 4, 36])
        area = Box(inset, top, scene.box.width - inset, scene.box.height - scene.rng.choice([0, 24, 44]))
        gutter = np.add(scene.paper, scene.rng.choice([0, -12, -12, 12, -30])).clip(0, 255)
        _tile(scene, area, gutter, scene.rng.choice([0, 1, 2, 4]), scene.rng.choice([0, 20, 20, 50, -25]))
    if scene.chance(0.35 if scene.sheet.is_program else 0.06):
        _artwork(scene)
    elif scene.chance(0.15) and scene.box.width > 600:
        _side_bar(scene)


def _side_bar(scene):
    """Dark, opaque and with dim text, beside a page of any tone."""
    rng = scene.rng
    box, tint = scene.box._replace(x2=rng.randint(160, 300)), np.array([-1, 0, 1]) * rng.uniform(0, 14)
    scene.tint(box, rng.uniform(16, 55) + tint, 1)
    ink, step = rng.uniform(140, 215) + tint, rng.randint(24, 44)
    for row in range(1, rng.randint(3, 14)):
        cv2.putText(scene.pixels, words.name(rng), (14, row * step), 0, 0.5, ink.tolist(), 1, cv2.LINE_AA)


def _tile(scene, box, gutter, gap, rim, depth=0):
    """Tiles a box with panes. One may have a dialog's title and frame, but it overlaps nothing."""
    rng, is_across = scene.rng, box.width > 1.7 * box.height * scene.rng.uniform(0.5, 2)
    if min(box.width, box.height) > 130 and scene.chance((0.95, 0.8, 0.6, 0.3, 0)[depth]):
        share = rng.uniform(0.2, 0.8)
        x, y = box.x1 + share * box.width, box.y1 + share * box.height
        for side in ({"x2": x}, {"x1": x}) if is_across else ({"y2": y}, {"y1": y}):
            _tile(scene, box._replace(**side), gutter, gap, rim, depth + 1)
    elif scene.chance(0.85) and (pane := scene.pixels[cut(box.grown(-gap))]).size:
        screen, (height, width, _) = scene.sheet.screen, pane.shape
        corner = screen[rng.randrange(len(screen) // 2) :, rng.choice([0, rng.randrange(screen.shape[1])]) :]
        windows = [each for each in scene.sheet.pieces.get("window", []) if each.shape[1] > width / 2]
        windows = [cv2.resize(each, (width, len(each))) for each in windows]
        content = rng.choice([*windows * 3, corner, corner, corner[:30]])
        content = cv2.transform(content[:height, :width], scene.palette)
        scene.pixels[cut(box)] = gutter
        pane[:] = np.median(content[::5, ::5], axis=(0, 1)) + rng.choice([0, 0, -10]) * (content.mean() > 30)
        pane[: len(content), : content.shape[1]] = content
        if scene.chance(0.08):
            pane[:] = cv2.resize(rng.choice(scene.photos), pane.shape[1::-1])
        if rim:
            pane[[0, -1]] = pane[:, [0, -1]] = (gutter + (rim if scene.is_dark else -rim)).clip(0, 255)


def _canvas(scene):
    """Most of a program's window, blank, ruled or squared."""
    rng, (_, _, width, height) = scene.rng, scene.box
    left, right = (rng.choice([0, rng.uniform(0, 0.22)]) * width for _ in range(2))
    part = scene.pixels[
        cut(Box(left, rng.uniform(0.05, 0.2) * height, width - right, height - rng.randint(0, 50)))
    ]
    paper = rng.choice([255, 255, 255, 240, 30, 0, np.mean(scene.paper)])
    part[:], line = paper, abs(paper - rng.uniform(10, 60))
    if scene.chance(0.5):
        part[:: rng.randint(16, 40)] = line
        part[:, :: rng.choice([rng.randint(16, 120), width])] = line


def _artwork(scene):
    """What is being edited or shown: a photograph, a picture of a screen, a chart, a note or shapes."""
    rng = scene.rng
    width, height = (int(side * rng.uniform(0.12, 0.62)) for side in scene.box[2:])
    pastel = [rng.randint(130, 255) for _ in range(3)]
    blank = np.full((1, 1, 3), rng.choice([WHITE, WHITE, WHITE, BLACK, pastel, scene.any_colour()]), np.uint8)
    source = rng.choice([blank, blank, blank, rng.choice(scene.photos), rng.choice(scene.sheets).screen])
    work = cv2.resize(source, (width, height))
    is_chart = source is blank and scene.chance(0.4)
    if is_chart:
        _chart(scene, work)
    for _ in range(rng.randint(0, 4) * (source is blank and not is_chart)):
        x, y, size = rng.randrange(width), rng.randrange(height), rng.randint(8, max(height // 3, 9))
        colour, stroke = rng.choice([BLACK, scene.any_colour()]), rng.choice([-1, 1, 2])
        if scene.chance(0.4):
            cv2.putText(work, words.name(rng), (x // 2, y), 0, size / 40, colour, 1 + size // 20)
        elif scene.chance(0.5):
            cv2.circle(work, (x, y), size // 2, colour, stroke)
        else:
            cv2.rectangle(work, (x, y), (x + size, y + rng.randint(8, 2 * size)), colour, stroke)
    spare = np.subtract(scene.box[2:], [width, height])
    scene.place(work, *spare * [rng.uniform(0.15, 0.8), rng.uniform(0.25, 0.8)], is_raised=scene.chance(0.4))


def _chart(scene, work):
    rng, (height, width, _) = scene.rng, work.shape
    left, top, right, bottom = (
        int(share * side)
        for share, side in zip((0.12, 0.14, rng.uniform(0.75, 0.95), 0.85), (width, height) * 2, strict=True)
    )
    ink = [40 if work.mean() > 110 else 220] * 3
    if scene.chance(0.3):
        work[top:bottom, left:right] = rng.randint(190, 240)
    for y in np.linspace(top, bottom, rng.randint(3, 8), dtype=int).tolist():
        work[y, left:right] = 170
        cv2.putText(work, str(rng.randrange(100)), (left - 22, y + 4), 0, 0.35, ink, 1, cv2.LINE_AA)
    xs, has_bars = np.linspace(left, right, rng.randint(4, 12), dtype=int), scene.chance(0.5)
    for _ in range(rng.randint(1, 2)):
        points, colour = np.int32([[x, rng.randint(top, bottom)] for x in xs]), scene.any_colour()
        for x, y in points[:-1] if has_bars else ():
            work[y:bottom, x : x + (xs[1] - xs[0]) // 2] = colour
        cv2.polylines(work, [] if has_bars else [points], False, colour, 2, cv2.LINE_AA)
    for x in xs[:-1].tolist():
        cv2.putText(work, words.name(rng)[:4], (x, bottom + 14), 0, 0.35, ink, 1, cv2.LINE_AA)
    cv2.putText(work, words.name(rng), (width // 3, top - 6), 0, 0.5, ink, 1, cv2.LINE_AA)
