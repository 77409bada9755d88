"""Self-contained HTML pages. Whatever is filled into a template is escaped."""

from __future__ import annotations

import base64
import io
from functools import cache

import jinja2
from PIL import Image

from screenlore.core.images import Picture

_WEBP_MAX_SIDE = 16_383


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("screenlore.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render_page(template_name: str, **context: object) -> str:
    return _environment().get_template(template_name).render(**context)


def data_uri(picture: Picture, *, max_width: int = 1920) -> str:
    """The picture for an `<img src>`, scaled down if it is wider than `max_width`."""
    image = picture.to_pil()
    image.thumbnail((max_width, _WEBP_MAX_SIDE), Image.Resampling.LANCZOS)
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", quality=85, method=0)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"
