"""JavaScript dialogs, which Chromium draws outside the page's frames.

While one is open, a stand-in page shows it over the last frame. It is seen, read and clicked like any other.
"""

from __future__ import annotations

import base64
from html import escape

from playwright.async_api import Browser, Dialog, Page

from screenlore.screens.browser.tab import Tab

_PAGE = """<!doctype html><meta charset="utf-8">
<style>
  html {{ height: 100%; background: #fff {backdrop} 0 0 / 100% 100% no-repeat; overflow: hidden }}
  dialog {{ width: min(420px, 80vw); margin-top: 24px; padding: 22px; border: 0; border-radius: 10px;
            font: 16px/1.4 system-ui, sans-serif; color: #111 }}
  dialog::backdrop {{ background: rgb(0 0 0 / 60%); backdrop-filter: blur(6px) }}
  p {{ margin: 0 0 18px; white-space: pre-wrap; overflow-wrap: anywhere; max-height: 60vh; overflow: auto }}
  input {{ display: block; box-sizing: border-box; width: 100%; margin-bottom: 18px; padding: 8px;
           font: inherit }}
  div {{ display: flex; flex-direction: row-reverse; gap: 16px }}
  button {{ min-width: 88px; padding: 8px; font: inherit }}
</style>
<dialog role="alertdialog"><form method="dialog">
  <p id="message">{message}</p>{field}
  <div><button value="ok">OK</button>{cancel}</div>
</form></dialog>
<script>
  const dialog = document.querySelector("dialog"), field = document.querySelector("input");
  window.answer = new Promise(resolve => {{
    dialog.onclose = () => resolve(dialog.returnValue === "ok" ? field?.value ?? "" : null);
  }});
  dialog.showModal();
  field?.select();
</script>"""
_PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


async def open_stand_in(browser: Browser, dialog: Dialog, blocked: Tab) -> Page:
    """A page that shows `dialog`. It has a context of its own, as the blocked page's process is frozen."""
    frame = blocked.last_frame
    width, height = blocked.window_size
    context = await browser.new_context(
        viewport={"width": round(width), "height": round(height)},
        device_scale_factor=frame.picture.size.width / width if frame else 1,
    )
    backdrop = base64.b64encode(frame.picture.to_png()).decode() if frame else None
    field = f'<input aria-labelledby="message" value="{escape(dialog.default_value)}">'
    page = await context.new_page()
    await page.set_content(
        _PAGE.format(
            backdrop=f"url(data:image/png;base64,{backdrop})" if backdrop else "none",
            message=escape(dialog.message),
            field=field if dialog.type == "prompt" else "",
            cancel="" if dialog.type == "alert" else '<button value="cancel">Cancel</button>',
        )
    )
    await page.evaluate(_PAINTED)
    return page


async def answer_given(stand_in: Page) -> str | None:
    """Wait for OK, and return the text of the field; None for Cancel or Escape."""
    answer: str | None = await stand_in.evaluate("window.answer")
    return answer
