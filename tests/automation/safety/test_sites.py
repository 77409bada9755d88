"""Every address that a browser is sent to here is a loopback server of the test's own."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from screenlore import InputError
from screenlore.automation.safety.guard import Guard
from screenlore.automation.safety.policy import Policy, Refused
from screenlore.automation.safety.sites import Sites
from screenlore.core.actions import Click, Navigate
from tests.support.agents import at
from tests.support.browser import document


@contextmanager
def site(body, menu=""):
    """Yields its address and the paths that it was asked for. /away?URL redirects."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            asked.append(self.path)
            self.send_response(302 if self.path.startswith("/away?") else 200)
            self.send_header("Location", self.path.partition("?")[2])
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(document(menu if self.path == "/menu" else body).encode())

        def do_POST(self):
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("http://shop.test/cart", True),
        ("https://pay.shop.test/a b", True),
        ("https://SHOP.test.:443", True),
        ("http://docs.test:8080/x", True),
        ("http://docs.test/", False),
        ("https://shop.test:8443/", False),
        ("https://myshop.test", False),
        ("https://shop.test.other.test", False),
        ("https://shop.test@other.test", False),
        ("https://other.test\\@shop.test", False),
        ("https://shop.test:port", False),
        ("file://shop.test/etc", False),
        ("javascript://shop.test/%0aalert(1)", False),
        ("view-source:https://shop.test", False),
        ("data:text/html,hi", False),
    ],
)
def test_what_counts_as_the_site(url, allowed):
    assert Sites("https://www.shop.test/start", ["docs.test:8080"]).lets_open(url) == allowed


def test_no_allowance_opens_a_file_or_a_script():
    sites = Sites("file:///pages/a.html", ["*"])
    assert sites.lets_open("https://any.test")
    assert not any(map(sites.lets_open, ("file:///pages/a.html", "javascript:void(0)")))
    with pytest.raises(InputError, match="not a site"):
        Sites("", ["file:///pages"])


def test_no_request_leaves_for_another_site_by_any_road(on_page):
    with site("<h1>Elsewhere</h1>") as (other, reached):
        links = f"""<p><a href="{other}/link">Link</a> <p><a href="/away?{other}/moved">Redirect</a>
          <p><a href="{other}/tab" target=_blank>Tab</a>
          <p><button onclick="window.open('/away?{other}/popup')">Popup</button>
          <button onclick="window.open().location = '{other}/blank'">Blank</button>
          <a href="/away?{other}/lone" target=_blank rel=noopener>Lone</a>
          <p><button onclick="location = '{other}/script'">Script</button>
          <form method=post action="{other}/form"><button>Form</button></form>
          <p><a href="/inner">Inner</a><p><iframe src="{other}/framed" height=80></iframe>
          <iframe src="/menu" height=80></iframe>"""
        with site(links, f"<a href={other}/within>Framed link</a>") as (home, _):
            session = on_page("")
            session.go_to(home)
            with Guard(session._context, Policy(yes=True)) as guard:
                for name in (
                    "Link",
                    "Redirect",
                    "Tab",
                    "Popup",
                    "Blank",
                    "Lone",
                    "Script",
                    "Form",
                    "Framed link",
                ):
                    effect = guard.perform(Click(at(session, name)))
                    assert f"{other[7:]} was blocked" in str(effect), name
                    assert (guard.url, effect.view.is_busy) == (f"{home}/", False)
                with pytest.raises(Refused, match="blocked"):
                    guard.perform(Navigate(other))
                assert "blocked" in str(guard.perform(Navigate(f"{home}/away?{other}/x", new_tab=True)))
                guard.perform(Click(at(session, "Inner")))
                assert guard.url == f"{home}/inner"
            assert reached == ["/framed", "/framed"]

            with Guard(session._context, Policy(allow=[other])) as guard:
                guard.perform(Click(at(session, "Redirect")))
                assert guard.url == f"{other}/moved"
            session.go_to(home)  # a person's own step is not held
            session.click("Link")
            session.expect("Elsewhere")


def test_a_link_in_a_file_opens_no_other_file(on_page, tmp_path):
    (tmp_path / "start.html").write_text(document("<a href=other.html>Other</a>"))
    (tmp_path / "other.html").write_text(document("Private"))
    session = on_page("")
    session.go_to(tmp_path / "start.html")
    with Guard(session._context, Policy(yes=True)) as guard:
        assert "blocked" in str(guard.perform(Click(at(session, "Other"))))
        assert guard.url.endswith("start.html")
