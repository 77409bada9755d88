"""A real model, with its real weights (a download of 500 MB), in this process and behind a real server."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import screenlore
from screenlore.core.errors import ModelError
from screenlore.models.loading import load_model
from screenlore.serve.gateway.app import open_gateway
from tests.support.browser import closed_port
from tests.support.servers import running
from tests.support.system import missing

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
QUESTION = "What word is written on the button? Answer with one word."

pytestmark = [pytest.mark.timeout(900), pytest.mark.weights]


def button(word):
    image = Image.new("RGB", (384, 192), "white")
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((50, 50, 334, 142), 12, fill="#1d4ed8")
    pen.text((192, 96), word, "white", ImageFont.load_default(52), anchor="mm")
    return image


@pytest.fixture(scope="module")
def weights():
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"]))
    except OSError as error:
        missing(f"{MODEL} did not download ({type(error).__name__})")


@pytest.fixture(scope="module", autouse=True)
def real_server(weights, tmp_path_factory):
    """`transformers serve`, on the same weights with tiling off, which makes a call ten times cheaper.

    It starts up while the first test runs. Call what this gives to wait for it, and get its spelling.
    """
    folder = tmp_path_factory.mktemp("SmolVLM-256M-Instruct")
    for file in filter(Path.is_file, weights.iterdir()):
        (folder / file.name).symlink_to(file)
    settings = folder / "preprocessor_config.json"
    untiled = settings.read_text().replace('"do_image_splitting": true', '"do_image_splitting": false')
    settings.unlink()
    settings.write_text(untiled)
    port = closed_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--device", "cpu", "--dtype", "float32"]
    quiet = {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with (log := folder / "server.log").open("wb") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | quiet)

    def once_up():
        spelling = f"{folder}@http://127.0.0.1:{port}/v1"
        while not is_up(load_model(spelling)):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        return spelling

    yield once_up
    server.kill()
    server.wait()


def is_up(model):
    try:
        return bool(model.runtime.probe())
    except ModelError:
        return False


def test_a_real_model_reads_a_button_through_hf():
    answer = screenlore.ask(button("Export"), QUESTION, model=f"hf:{MODEL}")

    assert "export" in answer.text.lower()
    assert answer.usage.prompt_tokens > 64


def test_a_real_model_reads_a_button_through_transformers_serve_and_the_gateway(real_server):
    """The gateway passes bytes on as they come, so this one call also tries our client on the server."""
    with running(open_gateway(model=real_server())) as http:
        answer = screenlore.ask(button("Cancel"), QUESTION, model=f"default@{http.base_url.join('v1')}")

    assert "cancel" in answer.text.lower()
    assert answer.usage.prompt_tokens > 64
    assert answer.usage.first_token_seconds > 0
