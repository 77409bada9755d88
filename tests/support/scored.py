"""Small suites, and models that get a chosen part of them right."""

import json

from PIL import Image

HIT, MISS = (20, 20), (150, 80)


def write_suite(folder, rows):
    """Each image named by a row is made, in a colour of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    for shade, name in enumerate(dict.fromkeys(row["image"] for row in rows)):
        Image.new("RGB", (200, 100), (shade % 256, shade // 256, 200)).save(folder / name)
    write_lines(folder / "cases.jsonl", rows)
    return folder


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def clicks(count, a_screen=1):
    return [
        {
            "id": f"c{number}",
            "kind": "click",
            "image": f"s{number // a_screen}.png",
            "question": f"target {number}",
            "box": [10, 10, 30, 30],
        }
        for number in range(count)
    ]


def reply_at(point):
    """In the generic dialect, on a screen of 200 by 100."""
    return json.dumps([point[0] * 5, point[1] * 10])


def replaying(path, count, wrong=(), missing=()):
    """The spelling of a model that has answered `clicks(count)`."""
    kept = (number for number in range(count) if number not in missing)
    write_lines(path, [{"id": f"c{n}", "raw": reply_at(MISS if n in wrong else HIT)} for n in kept])
    return f"replay:{path}"
