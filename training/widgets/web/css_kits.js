// Kits that are a stylesheet. Each gives the markup of a node. A control's outline is the element that has
// `data-box`, or else the outermost one.

let lastId = 0;
const off = n => when(n.disabled, " disabled");
const sized = n =>
  `style="box-sizing:border-box;margin:0;${when(n.width, `width:${n.width}px;min-width:0;max-width:none;`)}${when(n.height, `height:${n.height}px;padding:0;`)}${when(n.form == "code", "padding:0;height:40px;text-align:center;")}"`;
const button = (n, classes = "") => `<button class="${classes}" ${sized(n)}${off(n)}>${caption(n)}</button>`;
const select = (n, classes = "") =>
  `<select class="${classes}" ${sized(n)}${off(n)}><option>${n.text}</select>`;
const range = (n, classes = "") =>
  `<input type=range class="${classes}" value=${n.value} ${sized(n)}${off(n)}>`;
const tick = (n, classes = "", more = "") =>
  `<input id=c${++lastId} type=${n.kind == "radio" ? "radio" : "checkbox"} class="${classes}" ${more}${when(n.checked, " checked")}${when(n.mixed, " data-mixed")}${off(n)}>`;
const labelFor = (n, classes = "") =>
  `<label for=c${lastId} class="${classes}">${n.text || "&#8203;"}</label>`;
const plainToggle = (n, classes = "") =>
  `<label class="${classes}" style="white-space:nowrap">${tick(n)} ${n.text}</label>`;
const choices = (n, draw) => each(n.children, (item, index) => draw(item, index));
const state = (item, chosen, disabled = "disabled") =>
  `${when(item.selected, chosen)} ${when(item.disabled, disabled)}`;

function input(n, classes = "", areaClasses = classes) {
  const hint = when(n.placeholder, ` placeholder="${n.text}"`),
    value = when(!n.placeholder, n.text);
  if (n.form == "area")
    return `<textarea rows=3 class="${areaClasses}" ${sized(n)}${hint}${off(n)}>${value}</textarea>`;
  const type = {password: "password", spin: "number"}[n.form] ?? "text";
  return `<input type=${type} class="${classes}" value="${value}" ${sized(n)}${hint}${off(n)}>`;
}

const toggles = draw => ({checkbox: draw, radio: draw});

KITS.classless = {
  setUp: isDark => (document.documentElement.style.colorScheme = isDark ? "dark" : ""),
  button: n => padded(n, button(n)),
  field: n => padded(n, input(n)),
  select: n => padded(n, select(n)),
  ...toggles(n => plainToggle(n)),
  slider: range,
};

// What HTML has no element for is borrowed from the random kit.
KITS.chromium = {
  ...KITS.classless,
  borrows: true,
  list: n =>
    `<select size=${n.children.length} ${sized(n)}>${choices(n, item => `<option ${state(item, "selected")}>${item.text}`)}</select>`,
};

function padded(n, html) {
  const padding = variant(
    n,
    "",
    "",
    "font:inherit;",
    "font:inherit;padding:6px 12px;",
    "font:inherit;padding:8px 14px;",
    "padding:4px 8px;",
  );
  return html.replace('style="', `style="${padding}`);
}

const bootstrapColour = n =>
  variant(n, "primary", "primary", "secondary", "success", "danger", "warning", "light", "dark", "info");
KITS.bootstrap =
  KITS.bootswatch =
  KITS.tabler =
    {
      setUp: isDark => (document.documentElement.dataset.bsTheme = isDark ? "dark" : "light"),
      button: n =>
        button(
          n,
          `btn btn-${variant(n, "", "", "", "outline-")}${bootstrapColour(n)} ${variant(n, "", "", "btn-sm")}`,
        ),
      field: n =>
        n.label && n.form == "line" && n.width > 110
          ? `<div class=form-floating>${input({...n, placeholder: true}, "form-control").replace('value=""', `value="${when(!n.placeholder, n.text)}"`)}<label>${n.label}</label></div>`
          : input(n, `form-control ${variant(n, "", "", "form-control-sm")}`),
      select: n => select(n, `form-select ${variant(n, "", "", "form-select-sm")}`),
      ...toggles(
        n =>
          `<div class=form-check style="margin:0">${tick(n, "form-check-input")}${labelFor(n, "form-check-label")}</div>`,
      ),
      switch: n =>
        `<div class="form-check form-switch" style="margin:0">${tick(n, "form-check-input")}${labelFor(n, "form-check-label")}</div>`,
      slider: n => range(n, "form-range"),
      tabs: n =>
        `<ul class="nav nav-${variant(n, "tabs", "tabs", "pills", "underline")}" ${sized(n)}>${choices(n, tab => `<li class=nav-item><a href=# class="nav-link ${state(tab, "active")}">${tab.text}</a>`)}</ul>`,
      list: n =>
        n.is_menu
          ? `<div class="dropdown-menu show position-static" ${sized(n)}>${choices(n, item => `<a href=# class="dropdown-item ${state(item, "active")}">${item.text}</a>`)}</div>`
          : `<div class=list-group ${sized(n)}>${choices(n, item => `<a class="list-group-item ${state(item, "active")}">${item.text}</a>`)}</div>`,
    };

const customControl = n =>
  `<div class="custom-control custom-${n.kind}">${tick(n, "custom-control-input")}${labelFor(n, "custom-control-label")}</div>`;
KITS.bootstrap4 = {
  ...KITS.bootstrap,
  field: n => input(n, "form-control"),
  select: n => select(n, "custom-select"),
  ...toggles(customControl),
  switch: customControl,
  slider: n => range(n, "custom-range"),
  tabs: n => KITS.bootstrap.tabs(n).replace("nav-underline", "nav-tabs"),
};

KITS.bootstrap3 = {
  button: n => button(n, `btn btn-${variant(n, "default", "default", "primary", "success", "danger")}`),
  field: n => input(n, "form-control"),
  select: n => select(n, "form-control"),
  ...toggles(n => plainToggle(n)),
  tabs: n =>
    `<ul class="nav nav-${variant(n, "tabs", "tabs", "pills")}" ${sized(n)}>${choices(n, tab => `<li class="${state(tab, "active")}"><a href=#>${tab.text}</a>`)}</ul>`,
  list: n =>
    `<div class=list-group ${sized(n)}>${choices(n, item => `<a class="list-group-item ${state(item, "active")}">${item.text}</a>`)}</div>`,
};

KITS.bulma = {
  setUp: isDark => (document.documentElement.dataset.theme = isDark ? "dark" : "light"),
  button: n =>
    button(
      n,
      `button ${variant(n, "", "", "is-primary", "is-link", "is-danger", "is-info is-light", "is-link is-outlined")} ${variant(n, "", "", "is-small", "is-rounded")}`,
    ),
  field: n => input(n, `input ${variant(n, "", "", "is-small", "is-rounded")}`, "textarea"),
  select: n => `<div class=select>${select(n)}</div>`,
  ...toggles(n => plainToggle(n, n.kind)),
  tabs: n =>
    `<div class="tabs ${variant(n, "", "is-boxed", "is-toggle")}" ${sized(n)}><ul>${choices(n, tab => `<li class="${state(tab, "is-active")}"><a>${tab.text}</a>`)}</ul></div>`,
  list: n =>
    `<div class=menu><ul class=menu-list ${sized(n)}>${choices(n, item => `<li><a class="${state(item, "is-active")}">${item.text}</a>`)}</ul></div>`,
  lacks: ["disabled tab", "disabled item"],
};

const spectreToggle = n =>
  `<label class=form-${n.kind}>${tick(n)}<i class=form-icon data-box></i>${n.text}</label>`;
KITS.spectre = {
  button: n => button(n, `btn ${variant(n, "", "", "btn-primary", "btn-success", "btn-link")}`),
  field: n => input(n, "form-input"),
  select: n => select(n, "form-select"),
  ...toggles(spectreToggle),
  switch: spectreToggle,
  tabs: n =>
    `<ul class=tab ${sized(n)}>${choices(n, tab => `<li class="tab-item ${state(tab, "active")}"><a href=#>${tab.text}</a>`)}</ul>`,
  lacks: ["disabled tab"],
};

KITS.materialize = {
  button: n => button(n, variant(n, "btn", "btn", "btn-small", "btn-flat", "btn red")),
  field: n => input(n, "", "materialize-textarea"),
  select: n => select(n, "browser-default"),
  ...toggles(
    n => `<label>${tick(n, n.kind == "radio" ? "with-gap" : "filled-in")}<span>${n.text}</span></label>`,
  ),
  switch: n =>
    `<div class=switch><label>${tick(n)}<span class=lever style="margin:4px 12px 4px 4px"></span>${n.text}</label></div>`,
  lacks: ["mixed checkbox"],
};

KITS.foundation = {
  button: n =>
    button(
      n,
      `button ${variant(n, "", "secondary", "alert", "hollow", "success")} ${variant(n, "", "small", "tiny")}`,
    ),
  field: input,
  select,
  ...toggles(n => plainToggle(n)),
  switch: n =>
    `<div style="display:flex;gap:8px;align-items:center"><div class="switch tiny" style="margin:0">${tick(n, "switch-input")}${labelFor({text: ""}, "switch-paddle")}</div>${n.text}</div>`,
};

KITS.windows = {
  paper: theme => ({7: "#f0f0f0", x: "#ece9d8", 9: "#c0c0c0"})[theme[0]],
  button,
  field: input,
  select,
  ...toggles(n => `<div style="padding:2px 2px">${tick(n)}${labelFor(n)}</div>`),
  slider: n => `<div style="padding:10px 0">${range(n)}</div>`,
  lacks: ["mixed checkbox"],
};

const blueprintToggle = n =>
  `<label class="bp5-control bp5-${n.kind} ${when(n.disabled, "bp5-disabled")}" style="margin:0">${tick(n)}<span class=bp5-control-indicator data-box></span>${n.text}</label>`;
KITS.blueprint = {
  setUp: isDark => document.body.classList.toggle("bp5-dark", isDark),
  paper: theme => (theme == "dark" ? "#2f343c" : "#f6f7f9"),
  button: n =>
    button(
      n,
      `bp5-button ${variant(n, "", "", "bp5-intent-primary", "bp5-intent-danger", "bp5-outlined", "bp5-minimal")}`,
    ),
  field: n => input(n, `bp5-input ${variant(n, "", "", "bp5-round", "bp5-small")}`),
  select: n =>
    `<div class=bp5-select>${select(n)}${icon(["bi", "\uf229"], 10).replace("vertical-align", "position:absolute;right:9px;top:10px;vertical-align")}</div>`.replace(
      "bp5-select",
      "bp5-html-select",
    ),
  ...toggles(blueprintToggle),
  switch: blueprintToggle,
  tabs: n =>
    `<ul class=bp5-tab-list ${sized(n)}>${choices(n, tab => `<li class=bp5-tab aria-selected=${tab.selected} aria-disabled=${tab.disabled}>${tab.text}`)}</ul>`,
  list: n =>
    `<ul class="bp5-menu bp5-elevation-1" ${sized(n)}>${choices(n, item => `<li><a class="bp5-menu-item ${state(item, "bp5-active bp5-intent-primary", "bp5-disabled")}">${item.text}</a>`)}</ul>`,
};

const daisyToggle = n => {
  const name = n.kind == "switch" ? "toggle" : n.kind;
  return `<label style="display:flex;gap:8px;align-items:center">${tick(n, `${name} ${name}-${variant(n, "md", "sm", "sm", "xs")} ${name}-${variant(n, "plain", "primary", "accent")}`, "data-box")}${n.text}</label>`;
};
KITS.daisyui = {
  css: "*,::before,::after{border:0 solid;box-sizing:border-box} button,input,select,textarea{font:inherit;color:inherit}",
  setUp: (isDark, theme) => (document.documentElement.dataset.theme = theme),
  paper: () => "oklch(var(--b1));color:oklch(var(--bc))",
  button: n =>
    button(
      n,
      `btn ${variant(n, "", "btn-primary", "btn-secondary", "btn-neutral", "btn-outline")} ${variant(n, "", "btn-sm")}`,
    ),
  field: n => input(n, "input input-bordered", "textarea textarea-bordered"),
  select: n => select(n, "select select-bordered"),
  ...toggles(daisyToggle),
  switch: daisyToggle,
  slider: n => range(n, "range"),
  tabs: n =>
    `<div class="tabs tabs-${variant(n, "bordered", "lifted", "boxed")}" ${sized(n)}>${choices(n, tab => `<a class="tab ${state(tab, "tab-active", "tab-disabled")}">${tab.text}</a>`)}</div>`,
};

const pf = "pf-v5-c-",
  patternflyControl = (n, inner) =>
    `<span class="${pf}form-control ${when(n.disabled, "pf-m-disabled")}" ${sized(n)}>${inner}</span>`;
KITS.patternfly = {
  setUp: isDark => document.documentElement.classList.toggle("pf-v5-theme-dark", isDark),
  paper: theme => (theme == "dark" ? "#1b1d21" : "#fff"),
  button: n =>
    button(
      n,
      `${pf}button pf-m-${variant(n, "primary", "secondary", "tertiary", "danger", "control", "link")}`,
    ),
  field: n => patternflyControl(n, input(n)),
  ...toggles(n => {
    const name = pf + (n.kind == "radio" ? "radio" : "check");
    return `<div class=${name}>${tick(n, `${name}__input`)}${labelFor(n, `${name}__label ${when(n.disabled, "pf-m-disabled")}`)}</div>`;
  }),
  switch: n =>
    `<label class=${pf}switch>${tick(n, `${pf}switch__input`)}<span class=${pf}switch__toggle data-box></span><span class=${pf}switch__label>${n.text}</span></label>`,
  tabs: n =>
    `<div class="${pf}tabs ${variant(n, "", "pf-m-box")}" ${sized(n)}><ul class=${pf}tabs__list>${choices(n, tab => `<li class="${pf}tabs__item ${state(tab, "pf-m-current")}"><button class=${pf}tabs__link${off(tab)}><span class=${pf}tabs__item-text>${tab.text}</span></button>`)}</ul></div>`,
};

KITS.govuk = {
  button: n =>
    button(n, `govuk-button ${variant(n, "", "govuk-button--secondary", "govuk-button--warning")}`),
  field: n => input(n, "govuk-input", "govuk-textarea"),
  select: n => select(n, "govuk-select"),
  ...toggles(n => {
    const name = n.kind == "radio" ? "govuk-radios" : "govuk-checkboxes";
    return `<div class="${name} ${variant(n, "", `${name}--small`)}"><div class=${name}__item style="margin:0">${tick(n, `${name}__input`)}${labelFor(n, `govuk-label ${name}__label`)}</div></div>`;
  }),
  lacks: ["mixed checkbox"],
};

KITS.lightning = {
  paper: () => "#fff",
  button: n =>
    button(
      n,
      `slds-button slds-button_${variant(n, "neutral", "neutral", "brand", "outline-brand", "destructive")}`,
    ),
  field: n => input(n, "slds-input", "slds-textarea"),
  select: n => `<div class=slds-select_container ${sized(n)}>${select(n, "slds-select")}</div>`,
  ...toggles(
    n =>
      `<div class=slds-${n.kind}>${tick(n)}<label class=slds-${n.kind}__label><span class=slds-${n.kind}_faux data-box></span><span class=slds-form-element__label>${n.text}</span></label></div>`,
  ),
  switch: n =>
    `<label class="slds-checkbox_toggle slds-grid" style="gap:8px">${tick(n)}<span class=slds-checkbox_faux_container><span class=slds-checkbox_faux data-box></span></span>${n.text}</label>`,
  slider: n => `<div class=slds-slider>${range(n, "slds-slider__range")}</div>`,
  tabs: n => {
    const name = `slds-tabs_${variant(n, "default", "scoped")}`;
    return `<ul class=${name}__nav ${sized(n)}>${choices(n, tab => `<li class="${name}__item ${state(tab, "slds-is-active")}"><a class=${name}__link>${tab.text}</a>`)}</ul>`;
  },
  lacks: ["disabled tab"],
};

KITS.uikit = {
  button: n =>
    button(
      n,
      `uk-button uk-button-${variant(n, "default", "primary", "secondary", "danger")} ${variant(n, "", "uk-button-small")}`,
    ),
  field: n => input(n, "uk-input", "uk-textarea"),
  select: n => select(n, "uk-select"),
  ...toggles(n => `<label>${tick(n, `uk-${n.kind}`, "data-box")} ${n.text}</label>`),
  slider: n => range(n, "uk-range"),
  tabs: n =>
    `<ul class=uk-tab ${sized(n)}>${choices(n, tab => `<li class="${state(tab, "uk-active", "uk-disabled")}"><a href=#>${tab.text}</a>`)}</ul>`,
};

const beerField = (n, inner) =>
  `<div class="field ${variant(n, "border", "border", "", "fill", "border round")} small ${when(n.kind == "select", "suffix")}" ${sized(n)}>${inner}</div>`;
KITS.beer = {
  setUp: isDark => (document.body.className = isDark ? "dark" : "light"),
  button: n => button(n, variant(n, "", "border", "small-round", "fill")),
  field: n => beerField(n, input({...n, form: n.form == "area" ? "line" : n.form})),
  select: n => beerField(n, select(n) + "<i data-glyph>arrow_drop_down</i>"),
  ...toggles(n => `<label class=${n.kind}>${tick(n)}<span>${n.text}</span></label>`),
  switch: n =>
    `<div style="display:flex;gap:8px;align-items:center"><label class=switch data-box>${tick(n)}<span></span></label>${n.text}</div>`,
  tabs: n =>
    `<div class=tabs ${sized(n)}>${choices(n, tab => `<a class="${state(tab, "active")}">${tab.text}</a>`)}</div>`,
  lacks: ["disabled tab"],
};

const fomanticToggle = n =>
  `<div class="ui ${{radio: "radio", switch: "toggle"}[n.kind] ?? ""} checkbox">${tick(n)}${labelFor(n)}</div>`;
KITS.fomantic = {
  button: n => button(n, `ui ${variant(n, "", "primary", "basic", "positive", "secondary")} button`),
  field: n => `<div class="ui form">${input(n).replace(" ", " data-box ")}</div>`,
  select: n =>
    `<div class="ui selection dropdown ${when(n.disabled, "disabled")}" ${sized(n)}><i class="dropdown icon"></i><div class=text>${n.text}</div></div>`,
  ...toggles(fomanticToggle),
  switch: fomanticToggle,
  tabs: n =>
    `<div class="ui ${variant(n, "tabular", "secondary pointing")} menu" ${sized(n)}>${choices(n, tab => `<a class="item ${state(tab, "active")}">${tab.text}</a>`)}</div>`,
  list: n =>
    `<div class="ui vertical menu" ${sized(n)}>${choices(n, item => `<a class="item ${state(item, "active")}">${item.text}</a>`)}</div>`,
};

KITS.carbon = {
  button: n =>
    button(
      n,
      `bx--btn bx--btn--${variant(n, "primary", "secondary", "tertiary", "danger")} bx--btn--${variant(n, "sm", "field")}`,
    ),
  field: n => input(n, "bx--text-input", "bx--text-area"),
  select: n =>
    `<div class=bx--select-input__wrapper ${sized(n)}>${select(n, "bx--select-input")}<svg class=bx--select__arrow width=16 height=16 viewBox="0 0 16 16"><path d="M8 11L3 6l.7-.7L8 9.6l4.3-4.3.7.7z"/></svg></div>`,
  checkbox: n => `<div>${tick(n, "bx--checkbox")}${labelFor(n, "bx--checkbox-label")}</div>`,
  radio: n =>
    `<div>${tick(n, "bx--radio-button")}<label class=bx--radio-button__label><span class=bx--radio-button__appearance></span>${n.text}</label></div>`,
  switch: n =>
    `<div style="display:flex;gap:8px;align-items:center">${tick(n, "bx--toggle-input")}<label class=bx--toggle-input__label><span class=bx--toggle__switch style="margin:0" data-box></span></label>${n.text}</div>`,
};

KITS.pico = {
  css: ":root{font-size:15px}",
  setUp: isDark => (document.documentElement.dataset.theme = isDark ? "dark" : "light"),
  button: n => button(n, variant(n, "", "secondary", "contrast", "outline")),
  field: input,
  select,
  ...toggles(n => `<label style="margin:0">${tick(n, "", "data-box")}${n.text}</label>`),
  switch: n => `<label style="margin:0">${tick(n, "", "role=switch data-box")}${n.text}</label>`,
  slider: range,
};
