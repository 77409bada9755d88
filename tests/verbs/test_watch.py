import pytest

from screenlore import connect, watch
from screenlore.core.errors import InputError, UnreadableReply, Unsupported
from screenlore.testing import ScriptedModel
from tests.support import browser
from tests.support.clips import TEXT, encode
from tests.support.scenes import film, kinds, toast, write

TOASTS = """<button onclick="go()">Pay</button>
<div id=t style="position:fixed;left:300px;top:200px;padding:16px;background:#333;color:#fff;opacity:0"></div>
<script>
const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
const painted = () => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
async function go() {
  for (const [ms, fade] of [[100, 0], [300, 200], [2000, 0]]) {
    await pause(1200);
    t.textContent = `Shown for ${ms} ms`;
    Object.assign(t.style, { transition: `opacity ${fade}ms`, opacity: fade ? 0.85 : 1 });
    await painted();
    await pause(ms + fade);
    t.style.opacity = 0;
  }
}
</script>"""


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A toast at 1 s, and a changed digit at 3 s."""

    def draw(image, time):
        write(image, (300, 250), f"Total {4413 if time < 3 else 4418}")
        if 1 <= time < 1.09:
            toast(image, TEXT)

    return encode(tmp_path_factory.mktemp("clips") / "a.mp4", film(draw, 12, 10), rate=10)


def test_events_carry_their_text(clip):
    assert [(e.kind, e.text) for e in watch(clip)] == [("transient", TEXT), ("change", "Total 4418")]


def test_a_translucent_toast_is_read_without_what_is_under_it(tmp_path):
    shots = film(lambda im, t: toast(im, TEXT, 0.8, (30, 40, 200, 80)) if 0.5 <= t < 1 else None, 2, 10)
    assert [event.text for event in watch(encode(tmp_path / "a.mp4", shots))] == [TEXT]


@pytest.mark.parametrize(
    ("until", "events", "found"), [("4417 FAILED", 1, True), ("Payment 441", 2, False), ("INV-1007", 0, True)]
)
def test_until(clip, until, events, found):
    watching = watch(clip, until=until, text=False)
    assert (len(list(watching)), watching.found) == (events, found)


def test_until_finds_a_text_that_made_no_event(tmp_path):
    shots = film(lambda image, time: write(image, (300, 250), f"Job {4410 + int(time)}"), 9, 5)
    clip = encode(tmp_path / "ticking.mp4", shots)
    assert not any(event.start > 4 for event in watch(clip, text=False))  # it is taken for a clock
    watching = watch(clip, until="Job 4416")
    *_, last = watching
    assert (watching.found, last.start, last.text) == (True, 6, "Job 4416")


def test_timeout_region_and_ignore(clip):
    assert kinds(watch(clip, text=False, timeout=2)) == ["transient"]
    assert kinds(watch(clip, text=False, region=(0, 0, 640, 300))) == ["change"]
    assert kinds(watch(clip, text=False, ignore=[(280, 240, 440, 280)])) == ["transient"]


@pytest.mark.parametrize(
    "options",
    [
        {"region": (700, 0, 800, 9)},
        {"ignore": [(1, 2, 3)]},
        {"scene": "camra"},
        {"timeout": -1},
        {"until": " "},
    ],
)
def test_bad_options(clip, options):
    with pytest.raises(InputError):
        watch(clip, **options)


def test_builtin_says_what_text_appeared_and_went(clip):
    *events, digest = watch(clip, describe=True, summary=True)
    told = [f'"{TEXT}" showed for 0.1 s.', '"Total 4418" appeared, and "Total 4413" went.']
    assert [event.description for event in events] == told
    assert digest.text == f"0:01.0 {told[0]}\n0:03.0 {told[1]}"


def test_a_model_wakes_only_on_events_and_gets_patches(clip):
    model = ScriptedModel(["A toast.", "A digit."])
    watching = watch(clip, text=False, describe=True, model=model)
    assert [event.description for event in watching] == ["A toast.", "A digit."]
    assert all(p.image.size.height < 100 for request in model.requests for p in request.patches)
    assert watching.tokens.calls == 2
    assert 0 < watching.tokens.sent < watching.tokens.uniform / 5


def test_when_keeps_what_the_model_says_matters(clip):
    model = ScriptedModel(["No.", "**Yes**, it did."])
    assert kinds(watch(clip, text=False, when="a total changes", model=model)) == ["change"]
    assert "a total changes" in model.requests[0].question
    with pytest.raises(UnreadableReply):
        list(watch(clip, text=False, when="a total changes", model=ScriptedModel(["Perhaps."])))
    with pytest.raises(Unsupported, match="chat model"):
        watch(clip, when="a total changes")


def test_a_long_digest_goes_in_chunks(tmp_path):
    shots = film(lambda image, time: write(image, (300, 250), f"Step {int(time / 2)}"), 30, 2)
    model = ScriptedModel(lambda request: f"{len(request.patches)} steps.")
    events = watch(encode(tmp_path / "a.mp4", shots, rate=2), text=False, summary=True, model=model)
    digest = [event.text for event in events if event.kind == "summary"]
    assert digest == ["0:02.0 to 0:24.0 12 steps.", "0:26.0 to 0:28.0 2 steps."]


@pytest.mark.alone
def test_toasts_of_100_300_and_2000_ms_on_a_real_page():
    browser.need_chromium()
    with connect(browser.page(TOASTS)) as session, watch(session, timeout=60) as watching:
        session.click("Pay")
        texts = []
        for event in watching:
            texts += [event.text] if event.kind == "transient" and event.box.y1 > 100 else []
            if "Shown for 2000 ms" in texts:
                break
    assert texts == ["Shown for 100 ms", "Shown for 300 ms", "Shown for 2000 ms"]


def test_a_page_that_is_blank_at_first():
    browser.need_chromium()
    late = "<script>setTimeout(() => document.body.append('Three invoices'), 800)</script><body>"
    with watch(browser.page(late), until="Three invoices", timeout=60) as watching:
        list(watching)
    assert watching.found
