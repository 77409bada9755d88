"""Native select lists, which Chromium opens in a window that is in no frame and takes no clicks."""

# Runs in every document. A list is restyled only while it has the focus, so a page at rest is untouched.
OPEN_IN_PAGE = """(() => {
  if (window.__screenloreSelects) return;
  window.__screenloreSelects = true;
  const mark = "data-screenlore-open";
  const sheet = new CSSStyleSheet();
  const restyle = event => {
    const select = event.composedPath()[0];
    if (!(select instanceof HTMLSelectElement) || select.multiple || select.size > 1) return;
    const style = getComputedStyle(select);
    if (style.appearance === "base-select") return;
    const kept = ["border", "border-radius", "background-color", "color", "font", "padding", "vertical-align"]
      .filter(name => style.getPropertyValue(name))
      .map(name => `${name}: ${style.getPropertyValue(name)};`).join("");
    sheet.replaceSync(`
      [${mark}], [${mark}]::picker(select) { appearance: base-select !important }
      [${mark}] { ${kept} box-sizing: border-box; min-height: 0; min-width: 0; align-items: center;
        overflow: hidden; white-space: nowrap;
        width: ${select.offsetWidth}px; height: ${select.offsetHeight}px }
      [${mark}]::picker-icon, [${mark}] option::checkmark { display: none }
      [${mark}]::picker(select) { color: CanvasText; background: Canvas; overscroll-behavior: contain }`);
    const root = select.getRootNode();
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
    select.setAttribute(mark, "");
    const restore = () => setTimeout(() => {
      if (select.matches(":focus-within, :open")) return;
      select.removeAttribute(mark);
      select.removeEventListener("focusout", restore);
    });
    select.addEventListener("focusout", restore);
  };
  addEventListener("pointerdown", restyle, true);
  addEventListener("keydown", event => [" ", "Enter", "F4"].includes(event.key) && restyle(event), true);
})()"""

# Says how many options the focused list has and whether it is open; null where no list has the focus.
CHOOSE_BY_INDEX = """index => {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const select = focused?.closest("select");
  if (!select) return null;
  if (index >= 0 && index < select.options.length) {
    select.selectedIndex = index;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, {bubbles: true}));
  }
  return {count: select.options.length, open: select.matches(":open")};
}"""
