// The role, name, value and states of an element.

const words = list => new Set(list.split(" "));
const FIELDS = words("combobox searchbox slider spinbutton textbox");
const TOGGLES = words("checkbox menuitemcheckbox menuitemradio radio switch");
const PRESSABLE = words("button link menuitem option tab treeitem");
const CONTROLS = new Set([...FIELDS, ...TOGGLES, ...PRESSABLE]);
const NAMED_BY_CONTENT = new Set([
  ...TOGGLES,
  ...PRESSABLE,
  ...words("cell columnheader gridcell heading rowheader"),
]);
const STRUCTURE = words("generic none paragraph presentation rowgroup separator");
// "canvas" is no ARIA role. It marks whatever draws things that the document does not hold.
// prettier-ignore
const TAG_ROLES = {
  article: "article", aside: "complementary", button: "button", canvas: "canvas", dd: "definition",
  details: "group", dialog: "dialog", dt: "term", embed: "canvas", fieldset: "group", footer: "contentinfo",
  form: "form", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  header: "banner", iframe: "document", img: "img", li: "listitem", main: "main", meter: "meter",
  nav: "navigation", object: "canvas", ol: "list", option: "option", output: "status",
  progress: "progressbar", summary: "button", table: "table", td: "cell", textarea: "textbox", tr: "row",
  ul: "list", video: "canvas",
};
// prettier-ignore
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", color: "button", file: "button", image: "button",
  number: "spinbutton", radio: "radio", range: "slider", reset: "button", search: "searchbox",
  submit: "button",
};

// Icon fonts draw the characters of the private use area, which spell nothing, or draw words as pictures.
const tidy = text =>
  (text ?? "")
    .replace(/[\ue000-\uf8ff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
const isIconFont = style => /icon|symbols/i.test(style.fontFamily.split(",")[0]);

function roleOf(element) {
  const tag = element.localName,
    stated = element.getAttribute("role")?.trim().split(/\s+/)[0];
  if (tag === "canvas") return "canvas";
  if (stated) return STRUCTURE.has(stated) ? "" : stated === "image" ? "img" : stated;
  if (tag === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if (tag === "th") {
    const isInData =
      element.scope !== "col" && !element.closest("thead") && element.parentElement.querySelector("td");
    return element.scope === "row" || isInData ? "rowheader" : "columnheader";
  }
  if (element.isContentEditable && !parentOf(element)?.isContentEditable) return "textbox";
  return TAG_ROLES[tag] ?? "";
}

// The name that the page states for it, in the usual order: aria-labelledby, aria-label, a label, alt.
function statedName(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const sources = ids
    .map(id => element.getRootNode().getElementById(id))
    .filter(each => each && each !== element);
  const labels = [
    ...(element.labels ?? []),
    ...element.querySelectorAll(":scope > :is(legend, caption, title)"),
  ];
  const names = [
    sources.map(contentOf).join(" "),
    element.ariaLabel,
    labels.map(contentOf).join(" "),
    element.getAttribute("alt"),
  ];
  return names.map(tidy).find(Boolean) ?? "";
}

function contentOf(element) {
  const textOf = child => {
    if (child.nodeType === Node.TEXT_NODE) return child.data;
    if (child.nodeType !== Node.ELEMENT_NODE || child.ariaHidden === "true") return "";
    if (child.localName === "title") return child.textContent;
    const style = getComputedStyle(child);
    if (style.display === "none" || style.visibility === "hidden") return "";
    if (child.matches("input, select, textarea, ul, ol, [role=group], [role=menu]")) return " ";
    if (isIconFont(style)) return ` ${child.ariaLabel ?? ""} `;
    const text = child.ariaLabel ?? child.getAttribute("alt") ?? contentOf(child);
    return style.display === "inline" && !child.matches("br, img, svg") ? text : ` ${text} `;
  };
  return [...childrenOf(element)].map(textOf).join("");
}

// The text that the browser draws on it, which is in no text node.
function captionOf(element) {
  if (element.localName === "option") return element.label;
  return element.matches("input:is([type=button], [type=submit], [type=reset])")
    ? element.value || element.type
    : "";
}

function valueOf(element) {
  if (element.type === "password") return "";
  if (element.localName === "select")
    return [...element.selectedOptions].map(option => option.label).join(", ");
  if (element.matches("input, textarea, progress")) return String(element.value);
  return element.ariaValueNow ?? element.innerText ?? "";
}

// "true", "false" or "mixed", or nothing where the page does not say.
function checkedOf(element, role) {
  if (element.ariaChecked || !TOGGLES.has(role)) return element.ariaChecked ?? element.ariaPressed;
  const input = element.matches("input")
    ? element
    : element.querySelector("input:is([type=checkbox], [type=radio])");
  if (!input) return element.ariaPressed;
  return input.indeterminate && input.type === "checkbox" ? "mixed" : String(input.checked);
}

function statesOf(element, role, isDisabled) {
  const checked = checkedOf(element, role);
  const isMasked = FIELDS.has(role) && (getComputedStyle(element).webkitTextSecurity ?? "none") !== "none";
  const facts = {
    checkable: checked && !TOGGLES.has(role),
    checked: checked === "true",
    disabled: isDisabled || element.matches(":disabled"),
    expanded: element.ariaExpanded === "true" || element.matches("details[open] > summary, select:open"),
    focused: element.getRootNode().activeElement === element && !element.shadowRoot?.activeElement,
    mixed: checked === "mixed",
    password: element.type === "password" || isMasked,
    readonly: FIELDS.has(role) && (element.readOnly || element.ariaReadOnly === "true"),
    selected:
      element.ariaSelected === "true" ||
      element.selected === true ||
      (element.ariaCurrent ?? "false") !== "false",
  };
  return Object.keys(facts).filter(state => facts[state]);
}
