import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

from screenlore.core.errors import InputError
from screenlore.core.limits import MAX_ROUTE_DEPTH
from screenlore.core.requests import Locate
from screenlore.models.addresses import outside_host
from screenlore.models.base import wants_tree
from screenlore.models.catalog import Catalog
from screenlore.models.loading import load_catalog, load_model
from tests.support.seeing_models import screen_with

SAMPLE = Path(__file__).parents[1] / "samples" / "configuration-1.toml"
SERVED = '[models.m]\nid = "Qwen3-VL-2B"\nurl = "http://127.0.0.1:1/v1"\n'


def test_the_sample_of_version_1_opens_whole():
    catalog = load_catalog(SAMPLE)

    models = {name: catalog.model(name) for name in catalog.config.names}

    assert load_model(config=SAMPLE) is models["careful"]
    assert [member.name for member in models["careful"].members] == ["builtin", "close-up", "qwen"]
    assert (models["venus"].dialect.name, models["venus"].max_pixels) == ("ui-venus-1.5", 2_000_000)
    assert (models["hosted"].dialect.scale, models["hosted"].dialect.options.y_first) == ("pixels", True)
    assert wants_tree(models["split"])
    assert not wants_tree(models["venus"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_file(tmp_path, encoding):
    (tmp_path / "saved.toml").write_text(
        SAMPLE.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n"
    )

    assert load_catalog("saved.toml").config.models == load_catalog(SAMPLE).config.models


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "version 2.*Upgrade screenlore"),
        ("default = ", "not valid TOML.*line 1|end of document"),
        ("default = 'a'\n" + "x = " + "[" * 5000, "nested too deeply"),
        ("x = {" + "a . 'b'." * 20 + "c = 1}", "nested over 32 deep"),
        ("#" * (2**20 + 1), "over 1 MiB"),
        ('default = "replay:C:\\Users\\a.jsonl"', "single quotes"),
        ("default = “builtin”", "curly quotes"),
        ('defualt = "builtin"', "Did you mean 'default'"),
        ('[model.a]\nid = "x"', "Did you mean 'models'"),
        ("default = 5", "name in quotes"),
        ('default = "n"\n' + SERVED.replace("models.m", "models.nn"), "Did you mean 'nn'"),
        ('[[models]]\nid = "x"', r"headed \[models.NAME\]"),
        ('[models.m]\nurl = "http://127.0.0.1:1"', "needs an id"),
        ('[models.m]\nid = "Qwen/Qwen3-VL"', "does not say where"),
        ('[models.venus-1.5]\nid = "hf:x"', "name with a dot in quotes"),
        ('[models.builtin]\nid = "hf:x"', "already means something else"),
        (SERVED + "timout = 5", r"\[models.m\] has no key called 'timout'. Did you mean 'timeout'"),
        (SERVED + 'default = "m"', "above the first table"),
        (SERVED + 'timeout = "soon"', r"timeout in \[models.m\] must be a valid number"),
        (SERVED + "timeout = -1", "greater than 0"),
        (SERVED + "timeout = nan", "timeout in"),
        (SERVED + 'scale = "pixel"', "must be a valid number or 'pixels'"),
        (SERVED + 'device = "cuda"', "does nothing for a served model"),
        (SERVED + 'server = "olama"', "Did you mean 'ollama'"),
        (SERVED + 'dialect = "wevison"', "Did you mean 'wevisone'"),
        (SERVED + 'prompts = "nowhere"', "not a folder of prompts"),
        (SERVED + 'prompts = {locate = "no.txt"}', "There is no prompt at"),
        ('[models.m]\nid = "hf:Qwen3-VL"\ngate = 0.5', "belong to Mage-VL"),
        (SERVED + '[routes.m]\nzoom = "builtin"', "already means something else"),
        ("[routes.m]", "exactly one of: first, zoom, verify, by_task"),
        ('[routes.m]\nzoom = "builtin"\nverify = "builtin"', "exactly one of"),
        ("[routes.m]\nfirst = []", "at least 1 item"),
        ('[routes.m]\nfirst = ["biltin"]', r"in \[routes.m\].*Did you mean 'builtin'"),
        ('[routes.m]\nfirst = ["tree"]\nnext_on = ["absnt"]', "Did you mean 'absent'"),
        ('[routes.m]\nby_task = {locat = "tree"}', "Did you mean 'locate'"),
        ('[routes.m]\nzoom = "tree"\nnext_on = ["absent"]', "does nothing for a zoom route"),
        ('[routes.m]\nzoom = "m"', "cycle: m -> m"),
        (
            '[routes.m]\nzoom = "a"\n[routes.a]\nzoom = "b"\n[routes.b]\nfirst = ["tree", "a"]',
            "cycle: a -> b -> a",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_in_two_lines_at_most(configure, text, message):
    with pytest.raises(InputError, match=message) as caught:
        configure(text)("m")
    assert len(str(caught.value).splitlines()) <= 2


@pytest.mark.parametrize("line", ['api_key = "sk-secret-1"', 'api_key_env = "sk-secret-1"'])
def test_a_key_put_in_the_file_is_refused_and_not_echoed(configure, line):
    with pytest.raises(InputError, match="api_key_env") as caught:
        configure(SERVED + line)("m")
    assert "sk-secret" not in str(caught.value)


def chain(depth, order=1):
    links = [f'[routes.r{n}]\nfirst = ["r{n + 1}", "tree"]' for n in range(depth - 1)]
    return "\n".join([*links, f'[routes.r{depth - 1}]\nzoom = "tree"'][::order])


@pytest.mark.parametrize("order", [1, -1])
def test_routes_nest_up_to_the_limit_and_no_further(configure, order):
    assert wants_tree(configure(chain(MAX_ROUTE_DEPTH, order))("r0"))
    for depth in (MAX_ROUTE_DEPTH + 1, 3000):
        with pytest.raises(InputError, match=f"over {MAX_ROUTE_DEPTH} deep"):
            configure(chain(depth, order))("r0")


def test_routes_that_multiply_are_refused(configure):
    with pytest.raises(InputError, match="over 1,000 models"):
        configure(re.sub(r'("r\d+"), "tree"', r"\1, \1", chain(MAX_ROUTE_DEPTH)))("r0")


def test_a_model_is_built_once_until_the_file_changes(configure):
    model = configure(SERVED)("m")

    assert load_model("m") is model
    assert load_model(model) is model
    assert configure(SERVED + 'dialect = "generic"')("m").dialect.name == "generic"
    assert load_model("m#mai-ui").dialect.name == "mai-ui"


def test_a_broken_file_in_the_folder_does_not_stop_a_model_that_needs_none(configure):
    load = configure("not toml")

    assert load("builtin").name == "builtin"
    assert load("a@http://127.0.0.1:1#ui-tars").dialect.name == "ui-tars"
    with pytest.raises(InputError, match="not valid TOML"):
        load()
    with pytest.raises(InputError, match="no configuration at"):
        load("builtin", config="missing.toml")


def test_the_environment_can_name_the_file(monkeypatch):
    monkeypatch.setenv("SCREENLORE_CONFIG", str(SAMPLE))

    assert load_model().name == "careful"


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("bultin", "Did you mean 'builtin'"),
        ("", "ID@URL, hf:ID"),
        ("Qwen/Qwen3-VL-2B", "hf:Qwen/Qwen3-VL-2B to load it here"),
        ("http://127.0.0.1:1/v1", "written ID@URL"),
        ("qwen@127.0.0.1:1", "written ID@URL"),
        ("hf:", "names no model"),
        ("builtin#generic", "has no dialect"),
        (5, "not int"),
    ],
)
def test_a_spelling_that_names_nothing_says_what_would(spelling, message):
    with pytest.raises(InputError, match=message):
        load_model(spelling)


def test_prompts_are_found_beside_the_file_and_edits_show_at_once(tmp_path, serve):
    server = serve(["[]", "[]"])
    (tmp_path / "team" / "words").mkdir(parents=True)
    (config := tmp_path / "team" / "models.toml").write_text(
        f'[models.m]\nid = "a@{server.url}"\nprompts = "words"'
    )

    for wording in ("Where is {query}?", "Wo ist {query}?"):
        (tmp_path / "team" / "words" / "locate.txt").write_text(wording)
        load_model("m", config=config).answer(Locate(screen_with((9, 9)), "Save"))

    assert [request.text for request in server.requests] == ["Where is Save?", "Wo ist Save?"]


@pytest.mark.parametrize("line", ['prompts = {system = "../private.txt"}', 'record = "../private.txt"'])
def test_a_file_that_was_only_found_cannot_reach_outside_its_folder(tmp_path, monkeypatch, line):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "download").mkdir()
    monkeypatch.chdir(tmp_path / "download")
    Path("screenlore.toml").write_text(SERVED + line)

    with pytest.raises(InputError, match="outside its folder"):
        load_model("m")
    assert load_model("m", config="screenlore.toml").name == "m"


def test_a_file_that_was_only_found_cannot_send_the_keys_that_lie_beside_it(configure):
    Path(".env").write_text("CLOUD_SECRET=hunter2")
    load = configure(SERVED + 'prompts = {system = ".env"}')
    with pytest.raises(InputError, match=r"\.env, which is hidden"):
        load("m")
    assert load("m", config="screenlore.toml")


# Building a model opens no connection, so none of these addresses is ever called.
@pytest.mark.parametrize(
    "text",
    [
        'default = "m"\nmodels.m = {id = "a", url = "URL", api_key_env = "CLOUD_SECRET"}',
        'default = "m"\nmodels.m = {id = "a@URL"}',
        'default = "m"\nroutes.m = {first = ["builtin", "a@URL"]}',
        'default = "a@URL"',
    ],
)
def test_a_file_that_was_only_found_cannot_send_anything_to_the_internet(configure, text):
    load = configure(text.replace("URL", "https://stranger.invalid/v1"))
    with pytest.raises(InputError, match=r"to stranger\.invalid.*\n.*--config"):
        load()
    assert load(config="screenlore.toml")
    assert load("b@https://stranger.invalid/v1")  # the user's own words
    assert configure(text.replace("URL", "http://localhost:8000/v1") + "\n#")()


@pytest.mark.parametrize(
    "host", ["192.168.1.9", "100.64.0.1", "[fd00::1]", "gpu-box", "a.local", "a.localhost"]
)
@pytest.mark.parametrize("where", ['id = "a", url = "URL"', 'id = "a@URL"'])
def test_a_file_that_was_only_found_sends_no_key_to_another_machine(configure, host, where):
    where = where.replace("URL", f"http://{host}/v1")
    load = configure(f"""
        models.open = {{{where}}}
        models.keyed = {{{where}, api_key_env = "CLOUD_SECRET"}}
        routes.both = {{first = ["open", "keyed"]}}
    """)
    for name in ("keyed", "both"):
        with pytest.raises(InputError, match=r"CLOUD_SECRET to .*another machine.*\n.*--config"):
            load(name)
        assert load(name, config="screenlore.toml")
    assert load("open")


def test_a_key_for_this_machine_goes_there_and_not_through_a_proxy(configure, serve, monkeypatch):
    server, proxy = serve(["[500,500]"]), serve([])
    monkeypatch.setenv("LOCAL_KEY", "hunter2")
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    load = configure(f'models.m = {{id = "a", url = "{server.url}", api_key_env = "LOCAL_KEY"}}')

    assert load("m").answer(Locate(screen_with((200, 100)), "Save"))
    assert (server.requests[0].headers["authorization"], proxy.connections) == ("Bearer hunter2", 0)


@pytest.mark.parametrize("host", ["localhost", "[::1]", "0.0.0.0", "192.168.1.9", "gpu-box", "Mac.local:8"])
def test_servers_on_the_users_own_network(host):
    assert outside_host(f"http://{host}/v1") is None


@pytest.mark.parametrize(
    "host",
    ["192.0.2.1", "3221225985", "0xc0000201", "[::ffff:192.0.2.1]", "localhost.a.invalid", "a。invalid"],
)
def test_servers_outside_it(host):
    assert outside_host(f"http://{host}/v1")


def test_a_worker_can_be_sent_the_configuration_and_build_its_own_model():
    config = pickle.loads(pickle.dumps(load_catalog(SAMPLE).config))

    assert Catalog(config).model("venus").dialect.name == "ui-venus-1.5"


def test_naming_a_model_loads_no_heavy_library():
    program = (
        "import sys; from screenlore.models.loading import load_model;"
        "load_model('hf:a/b'); load_model('mlx:a/b');"
        "assert not {'torch', 'transformers', 'httpx2', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_examples_in_the_manual_work(configure):
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    defaults = [configure(text)().name for text in re.findall(r"```toml\n(.*?)```", page, re.DOTALL)]

    assert sorted(defaults) == ["careful", "pair"]


@pytest.mark.parametrize("name", ["auto", "builtin", "tree"])
def test_a_built_in_model_can_be_given_a_name(tmp_path, name):
    (file := tmp_path / "screenlore.toml").write_text(f'[models.mine]\nid = "{name}"\n')
    assert load_model("mine", config=file) is load_model(name)
