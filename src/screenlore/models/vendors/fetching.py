"""Downloading the vendors' files into the cache."""

from __future__ import annotations

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx2

from screenlore.core.errors import InputError
from screenlore.core.files import write_atomic
from screenlore.models.vendors.reading import MAX_FILE_BYTES, cached_path, prompt_in
from screenlore.models.vendors.sources import SOURCES, File, Source

HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 20


def fetch_prompts() -> dict[File, str | None]:
    """Each file, with the reason why it could not be had. One that is in the cache is not fetched again."""
    sources_in = defaultdict(list)
    for source in (source for sources in SOURCES.values() for source in sources.values()):
        for part in filter(None, (source, source.frame)):
            sources_in[part.file].append(part)
    with httpx2.Client(timeout=_TIMEOUT_SECONDS) as client, ThreadPoolExecutor(len(sources_in)) as pool:
        failures = pool.map(lambda file: _fetch(client, file, sources_in[file]), sources_in)
        return dict(zip(sources_in, failures, strict=True))


def _fetch(client: httpx2.Client, file: File, sources: list[Source]) -> str | None:
    if (path := cached_path(file)).is_file():
        return None
    body = bytearray()
    try:
        with client.stream("GET", f"{HOST}/{file.repository}/{file.commit}/{file.path}") as response:
            if response.status_code != 200:
                return f"the server answered {response.status_code}"
            for chunk in response.iter_bytes():
                if len(body := body + chunk) > MAX_FILE_BYTES:
                    return "it is too large"
        for source in sources:  # a file that cannot be read would break its model from then on
            prompt_in(body.decode(errors="replace"), source, "it")
    except (httpx2.HTTPError, InputError) as error:
        return str(error).partition("\n")[0].rstrip(".") or "the server did not answer"
    write_atomic(path, bytes(body))
    return None
