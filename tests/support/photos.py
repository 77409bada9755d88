"""Made-up photographs whose true alpha is known."""

import cv2
import numpy as np

from screenlore.core.geometry import Box

RED = np.array([200, 20, 30])


def grass(width, height, seed=0):
    noise = np.random.default_rng(seed).normal(0, 30, (height, width, 1))
    return np.array([70, 130, 60]) + cv2.GaussianBlur(noise, (0, 0), 0.8)[..., None]


def ball(width=320, height=240, blur=2.0):
    """A soft red ball on grass: its pixels, alpha and box."""
    rows, columns = np.mgrid[:height, :width]
    radius, (x, y) = height / 4, (width * 0.45, height / 2)
    alpha = np.clip((radius - np.hypot(columns - x, rows - y)) / (3 * blur) + 0.5, 0, 1).astype(np.float32)
    pixels = alpha[..., None] * RED + (1 - alpha[..., None]) * grass(width, height)
    return pixels.clip(0, 255).astype(np.uint8), alpha, Box(x, y, x, y).grown(radius)


def stop_sign():
    """Its pixels and box."""
    pixels = grass(320, 240).clip(0, 255).astype(np.uint8)
    cv2.rectangle(pixels, (156, 150), (164, 240), (150, 150, 150), -1)
    turns = np.arange(8) * np.pi / 4 + np.pi / 8
    for radius, colour in ((76, (245, 245, 245)), (70, RED.tolist())):
        corners = np.c_[160 + radius * np.cos(turns), 100 + radius * np.sin(turns)].astype(np.int32)
        cv2.fillPoly(pixels, [corners], colour, cv2.LINE_AA)
    cv2.putText(pixels, "STOP", (106, 115), cv2.FONT_HERSHEY_SIMPLEX, 1.4, (245, 245, 245), 5, cv2.LINE_AA)
    return pixels, Box(90, 30, 230, 170)
