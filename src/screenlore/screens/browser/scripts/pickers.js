// Firefox and Safari open a list and a file chooser outside the page, where WebDriver neither sees nor clicks.
// A list is drawn in the page instead, and a file input is kept for `upload`. This runs before each input.

function main() {
  if (window.__screenlorePickers) return;
  window.__screenlorePickers = {};
  addEventListener("mousedown", onPress, true);
  addEventListener("keydown", onPress, true);
  addEventListener("click", keepFileInput, true);
  // A page may click an input that is in no document.
  const click = HTMLInputElement.prototype.click;
  HTMLInputElement.prototype.click = function () {
    if (this.type === "file" && !this.isConnected) document.body.append(Object.assign(this, { hidden: true }));
    click.call(this);
  };
}

function keepFileInput(event) {
  const [input] = event.composedPath();
  if (input.type !== "file") return;
  event.preventDefault();
  window.__screenlorePickers.file = input;
}

function onPress(event) {
  const [target] = event.composedPath(),
    pickers = window.__screenlorePickers;
  const select = target.closest?.("select:not([multiple], :disabled)");
  const wasOpen = pickers.list?.isConnected;
  if (wasOpen && !pickers.list.contains(target)) {
    pickers.list.remove();
    // As a native list does, it uses up the click or the Escape that closes it.
    if (!event.key || event.key === "Escape") (event.preventDefault(), event.stopImmediatePropagation());
  }
  if (wasOpen || !select || select.size > 1 || event.button || (event.key && event.key !== " ")) return;
  event.preventDefault();
  select.focus();
  pickers.list = listOf(select);
}

function listOf(select) {
  const box = select.getBoundingClientRect(),
    list = Object.assign(document.createElement("div"), { popover: "manual", role: "listbox" });
  const isBelow = innerHeight - box.bottom >= Math.min(box.top, 26 * select.options.length);
  list.style = `inset: auto; margin: 0; padding: 0; border: 1px solid gray; overflow: auto; left: ${box.left}px;
    ${isBelow ? `top: ${box.bottom}px` : `bottom: ${innerHeight - box.top}px`}; min-width: ${box.width}px;
    max-height: ${(isBelow ? innerHeight - box.bottom : box.top) - 8}px; font: ${getComputedStyle(select).font};
    color: CanvasText; background: Canvas; overscroll-behavior: contain`;
  for (const option of [...select.options].filter(each => !each.hidden)) {
    const isDisabled = option.matches(":disabled");
    const item = list.appendChild(document.createElement("div"));
    Object.assign(item, { textContent: option.label, role: "option", ariaDisabled: isDisabled });
    item.style = `padding: 4px 10px; min-height: 1em; white-space: nowrap; opacity: ${isDisabled ? 0.4 : 1}`;
    item.onmousedown = event => event.preventDefault();
    item.onclick = event => {
      event.stopPropagation();
      event.preventDefault();
      if (isDisabled) return;
      list.remove();
      if (option.selected) return;
      option.selected = true;
      for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    };
  }
  (select.closest("dialog") ?? document.body).append(list);
  list.showPopover();
  return list;
}
