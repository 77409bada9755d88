import pytest

from screenlore.core.actions import Press, Type
from screenlore.core.geometry import Point
from screenlore.screens.browser.options import BrowserOptions
from tests.support.browser import page

CONFIRM = """<button onclick="document.title = confirm('Delete <b>all</b>?')">Delete</button>"""


@pytest.mark.parametrize(("button", "result"), [("OK", "true"), ("Cancel", "false")])
def test_a_confirm_is_seen_and_clicked(driver, button, result):
    driver.show(CONFIRM)
    driver.click("Delete")
    assert driver.node("Delete <b>all</b>?").role == "text"
    assert driver.colour_at(Point(600, 600)) != (255, 255, 255)
    driver.click(button)
    driver.await_title(result)
    assert driver.colour_at(Point(600, 600)) == (255, 255, 255)


def test_a_prompt_takes_typing_at_once(driver):
    driver.show("""<button onclick="document.title = prompt('Name?', 'old')">Rename</button>""")
    driver.click("Rename")
    driver.perform(Type("Zoë\n"))
    driver.await_title("Zoë")


def test_alerts_in_a_row_while_the_page_loads(open_driver):
    driver = open_driver(page("<script>alert('one'); alert('two'); document.title = 'loaded'</script>"))
    for message in ("one", "two"):
        driver.node(message)
        driver.perform(Press(("Enter",)))
    driver.await_title("loaded")


@pytest.mark.parametrize(("policy", "result"), [("accept", "true"), ("dismiss", "false")])
def test_dialogs_can_be_answered_unseen(open_driver, policy, result):
    driver = open_driver(page(CONFIRM), BrowserOptions(dialogs=policy))
    driver.click("Delete")
    driver.await_title(result)
