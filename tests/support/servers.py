"""Our own servers, on a thread of the test's process."""

import base64
import io
import threading
from contextlib import contextmanager

import httpx2


@contextmanager
def running(listener):
    """Yield a client for the listener, whose address is `client.base_url`."""
    thread = threading.Thread(target=listener.run, daemon=True)
    thread.start()
    try:
        with httpx2.Client(base_url=listener.url, trust_env=False, timeout=120) as client:
            yield client
    finally:
        listener.stop()
        thread.join()


def data_url(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
