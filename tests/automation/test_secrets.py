import re

import pytest

import screenlore
from screenlore import ExpectationUnmet, InputError
from screenlore.automation.secrets import MASK, Secrets, sounds_secret
from screenlore.models.builtin import BuiltinModel
from screenlore.testing import ScriptedModel
from tests.support.browser import closed_port

SECRET = "Kx7-horse/staple9"


def test_a_secret_in_plain_sight_reaches_no_trace_error_or_model(on_page, tmp_path):
    model = ScriptedModel(BuiltinModel().answer, uses_tree=True)
    session = on_page(
        """<label>Code <input id=c size=30></label>
        <button onclick="toast('Bad code ' + c.value, 300)">Try</button>""",
        model=model,
        out=tmp_path,
    )
    session.type(SECRET, into="Code", secret=True)
    session.click("Try")
    with pytest.raises(ExpectationUnmet) as unmet:
        session.expect(f"Good code {SECRET}", timeout=1.5)
    with pytest.raises(InputError, match="would send a secret"):
        session.click(SECRET)
    assert "horse" in screenlore.read(session.screenshot()).text
    session.close()

    pictures = [*tmp_path.glob("frames/*.png"), *(request.image for request in model.requests)]
    texts = [screenlore.read(picture).text for picture in pictures]
    assert sum("Try" in text for text in texts) >= 4
    texts += [(tmp_path / name).read_text(encoding="utf-8") for name in ("trace.json", "report.html")]
    texts += [str(unmet.value), *(str(request.tree.to_json()) for request in model.requests)]
    assert not [text for text in texts if "horse" in text]


def test_secrets_are_masked_however_they_are_spelled_or_misread():
    secrets = Secrets(None, ["k@y door\\1", "12", "password-of-mine-2291"])
    assert secrets.scrub("?key=k%40y+door%5C1 and 'k@y door\\\\1'") == f"?key={MASK} and '{MASK}'"
    assert secrets.scrub("12 of 3120") == f"{MASK} of 3120"
    assert secrets.scrub_seen("Password\npassw0rd-of-mlne-2291\nof-mine-2291") == f"Password\n{MASK}\n{MASK}"


def test_names_that_sound_secret():
    assert all(map(sounds_secret, ["Password", "db_pass", "apiKey", "GITHUB_TOKEN", "PIN code"]))
    assert not any(
        map(sounds_secret, ["name", "Shipping", "passenger", "Secretary", "keyword", "tokens_used"])
    )


def test_secrets_that_nobody_declared(on_page, tmp_path):
    session = on_page(
        "<p>API key: sk-48213-live<p><label>Password <input type=password></label>", out=tmp_path
    )
    assert session.read("API key") == "sk-48213-live"
    session.click("Password")
    session.type("hunter2hunter")
    with pytest.raises(screenlore.ScreenError) as refused:
        session.go_to(f"http://ada:Sw0rdfish@127.0.0.1:{closed_port()}/")
    stored = str(refused.value) + (tmp_path / "trace.json").read_text(encoding="utf-8")
    assert not [secret for secret in ("48213", "hunter2", "Sw0rdfish") if secret in stored]


def test_a_secret_is_masked_however_a_url_encodes_it():
    secrets = Secrets(lambda picture: (), ["a~b*c d'é"])
    for spelling in ("a%7Eb*c+d%27%C3%A9", "a~b%2ac%20d'é", "a~b*c d\\'é"):
        assert secrets.scrub(f"?key={spelling}&x") == "?key=•••&x"


def test_a_placeholder_survives_a_secret_that_is_its_own_name():
    assert Secrets(lambda picture: (), ["password"]).scrub("${PASSWORD} ${password") == "${PASSWORD} ${•••"


@pytest.mark.parametrize(
    ("secret", "innocent"),
    [
        ("wrong", "Carol Ng is strong, and was wronged"),
        ("admin", "Site administration"),
        ("Password1!", "Password"),
        ("sunshine", "Rain or shine"),
        ("482913", "Invoice 482918"),
        ("correct-horse-9", "Incorrect house number"),
    ],
)
def test_text_that_only_resembles_a_secret_stays(secret, innocent):
    assert Secrets(None, [secret]).scrub_seen(innocent) == innocent


@pytest.mark.parametrize(
    ("secret", "seen", "masked"),
    [
        ("wrong", "You typed wr0ng today", "You typed ••• today"),
        ("swordfish", "Code: swordfi", "Code: •••"),
        ("Password123", "Password…", "•••…"),
        (SECRET, "Bad code KxT-horse/stapie9 again", "Bad code ••• again"),
        (SECRET, "Key: Kx7-ho\nrse/stap\nle9\nDone", "Key: •••\n•••\n•••\nDone"),
        (SECRET, "codeKx7horsestaple9", "•••"),
    ],
)
def test_a_secret_that_is_misread_cut_off_or_wrapped_is_masked_alone(secret, seen, masked):
    assert Secrets(None, [secret]).scrub_seen(seen) == masked


def test_what_was_stored_before_a_secret_was_learnt_loses_it(on_page, tmp_path):
    session = on_page(
        f"""<p style="margin: 60px 0">Ticket: {SECRET}<div style="display: flex; gap: 80px">
        <p style="width: 60px; word-break: break-all">{SECRET}<p>Beside it<br>are other<br>words</div>
        <button onclick="toast('Copied {SECRET}', 400)">Copy</button>""",
        out=tmp_path,
    )
    session.click("Copy")
    session.expect("Copied")
    assert "horse" in session.read()
    with pytest.raises(ExpectationUnmet):
        session.expect("Never", timeout=1)
    assert "horse" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert session.read("Ticket", secret=True) == SECRET
    session.close()

    texts = [screenlore.read(frame).text for frame in tmp_path.glob("frames/*")]
    assert any("Beside it" in text for text in texts)
    texts += [(tmp_path / name).read_text(encoding="utf-8") for name in ("trace.json", "report.html")]
    texts[-1] = re.sub(r"base64,[^\"]+", "", texts[-1])
    assert not [part for part in ("Kx7", "hors", "stap", "ple9") if part in " ".join(texts)]


@pytest.mark.parametrize(
    ("field", "hides"),
    [
        ("<input style='-webkit-text-security: disc'>", True),
        (
            "<input style='font-size: 12px; background: #222; color: #eee' type=password placeholder=Code>",
            True,
        ),
        ("<input oninput='value = \"*\".repeat(value.length)'>", True),
        ("<input style='font-weight: bold'>", False),
    ],
)
def test_dots_tell_a_password_field(on_page, field, hides):
    session = on_page(field.replace("<input", "<input autofocus"))
    session.type("cocoa.ooze")
    assert ("cocoa" not in str(session._trace.record)) == hides
