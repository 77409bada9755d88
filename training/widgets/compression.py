"""What JPEG and video do to RGB pixels."""

import io

import av
import cv2
import numpy as np


def through_jpeg(pixels, quality):
    encoded = cv2.imencode(".jpg", pixels[:, :, ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(quality)])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)


def through_video(pixels, crf):
    """As one frame of H.264, whose sides must be even."""
    height, width = (side // 2 * 2 for side in pixels.shape[:2])
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="h264") as container:
        stream = container.add_stream(
            "libx264", 30, {"crf": str(int(crf)), "preset": "veryfast", "threads": "1"}
        )
        stream.width, stream.height = width, height
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels[:height, :width]), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    with av.open(io.BytesIO(buffer.getvalue()), format="h264") as container:
        return next(container.decode()).to_ndarray(format="rgb24")
