import pytest

import screenlore
from screenlore import ExpectationUnmet, InputError
from screenlore.act.secrets import MASK, Secrets, sounds_secret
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
