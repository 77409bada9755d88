from contextlib import ExitStack

import httpx2
import openai
import pytest
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from screenlore.screens.chromium import QUIET_SWITCHES
from screenlore.serve.gateway.app import open_gateway
from screenlore.testing import ScriptedServer
from tests.support.browser import need_chromium
from tests.support.servers import running


@pytest.fixture(scope="module")
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=need_chromium(), args=list(QUIET_SWITCHES)) as browser,
    ):
        yield browser


@pytest.fixture
def tab(chromium):
    with chromium.new_page(viewport={"width": 1400, "height": 800}) as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


class Gateway:
    def __init__(self, http):
        self.http = http
        self.url = str(http.base_url).rstrip("/")
        self.openai = openai.OpenAI(
            base_url=f"{self.url}/v1",
            api_key="the-caller's-key",
            max_retries=0,
            http_client=httpx2.Client(trust_env=False),
        )

    def chat(self, model, content="Hello there", **options):
        """The official client's raw response: `.headers`, and `.parse()` for the completion or the stream."""
        messages = [{"role": "user", "content": content}]
        return self.openai.chat.completions.with_raw_response.create(
            model=model, messages=messages, **options
        )

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == f"screenlore_{name}" and labels.items() <= sample.labels.items()
        )


@pytest.fixture(autouse=True)
def own_folder(own_folder):
    """For every test here."""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def upstream(stack):
    return lambda replies: stack.enter_context(ScriptedServer(replies))


@pytest.fixture
def gateway(stack, tmp_path):
    """Start a gateway on a configuration, given as text."""

    def start(configuration="", **options):
        (tmp_path / "screenlore.toml").write_text(configuration, encoding="utf-8")
        started = Gateway(stack.enter_context(running(open_gateway(**options))))
        stack.enter_context(started.openai)
        return started

    return start


@pytest.fixture(scope="session")
def dialog():
    """800 by 400, with "Cancel" centred at (200, 300) and "Save changes" at (600, 300)."""
    image = Image.new("RGB", (800, 400), "white")
    for text, centre in (
        ("Unsaved invoice", (400, 80)),
        ("Cancel", (200, 300)),
        ("Save changes", (600, 300)),
    ):
        ImageDraw.Draw(image).text(centre, text, "black", ImageFont.load_default(24), anchor="mm")
    return image
