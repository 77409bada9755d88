// Kits of Vue and React components. A node leaves a slot in the page, and `mount` fills all the slots.

let slots = [],
  unmount = () => {};
const slot = make => `<div id=slot${slots.push(make) - 1} style="display:contents"></div>`;
const slotted = parts =>
  Object.fromEntries(Object.entries(parts).map(([kind, make]) => [kind, n => slot(() => make(n))]));
const wide = n => ({
  width: n.width && `${n.width}px`,
  height: n.height && `${n.height}px`,
  minWidth: n.width && 0,
  ...(n.height && {padding: 0}),
});
const valueOf = n => when(!n.placeholder, n.text);
const hintOf = n => when(n.placeholder, n.text);
const typeOf = n => ({area: "textarea", password: "password"})[n.form] ?? "text";
const chosenOf = n => n.children.find(child => child.selected)?.text;
const titleOf = n => n.text || "+";

// A component of Vue, by its registered name.
const v = (name, props, inner) => Vue.h(Vue.resolveComponent(name), props, inner ? () => inner : undefined);

function mountVue(plugin, options, wrap = inner => inner) {
  const app = Vue.createApp({
    render: () => wrap(slots.map((make, index) => Vue.h(Vue.Teleport, {to: `#slot${index}`}, [make()]))),
  });
  app.use(plugin, options).mount(document.body.appendChild(document.createElement("div")));
  unmount = () => app.unmount();
}

const r = (...parts) => React.createElement(...parts);

function mountReact(wrap) {
  const root = ReactDOM.createRoot(document.createElement("div"));
  const portals = slots.map((make, index) =>
    ReactDOM.createPortal(make(), document.getElementById(`slot${index}`)),
  );
  ReactDOM.flushSync(() => root.render(wrap(portals)));
  unmount = () => root.unmount();
}

const papers = dark => theme => (theme == "dark" ? `${dark};color:#e3e3e3` : "#fff;color:#222");

KITS.element = {
  setUp: isDark => document.documentElement.classList.toggle("dark", isDark),
  paper: papers("#141414"),
  mount: () => mountVue(ElementPlus),
  boxes: ".el-checkbox__inner,.el-radio__inner,.el-switch__core",
  ...slotted({
    button: n =>
      v(
        "el-button",
        {
          type: variant(n, "", "", "primary", "success", "danger"),
          plain: variant(n, false, false, true),
          round: variant(n, false, false, false, true),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      n.form == "spin"
        ? v("el-input-number", {
            modelValue: +n.text,
            controlsPosition: "right",
            disabled: n.disabled,
            style: wide(n),
          })
        : v("el-input", {
            modelValue: valueOf(n),
            placeholder: hintOf(n),
            type: typeOf(n),
            size: variant(n, "default", "small", "large"),
            disabled: n.disabled,
            style: wide(n),
          }),
    select: n => v("el-select", {modelValue: n.text, disabled: n.disabled, style: wide(n)}),
    checkbox: n =>
      v("el-checkbox", {modelValue: n.checked, indeterminate: n.mixed, disabled: n.disabled}, n.text),
    radio: n => v("el-radio", {modelValue: +n.checked, value: 1, disabled: n.disabled}, n.text || " "),
    switch: n => v("el-switch", {modelValue: n.checked, activeText: n.text, disabled: n.disabled}),
    slider: n =>
      Vue.h(
        "div",
        {style: {padding: "0 12px"}},
        v("el-slider", {modelValue: n.value, disabled: n.disabled, style: wide(n)}),
      ),
    tabs: n =>
      v(
        "el-tabs",
        {modelValue: chosenOf(n), type: variant(n, "", "card", "border-card"), style: wide(n)},
        n.children.map(tab => v("el-tab-pane", {label: tab.text, name: tab.text, disabled: tab.disabled})),
      ),
  }),
};

const quasarField = n => ({
  [variant(n, "outlined", "filled", "standard", "outlined")]: true,
  dense: variant(n, true, true, false),
  label: n.width > 110 ? n.label : undefined,
  disable: n.disabled,
  style: wide(n),
});
KITS.quasar = {
  paper: papers("#121212"),
  mount: isDark => (mountVue(Quasar), Quasar.Dark.set(isDark)),
  boxes: ".q-field__control,.q-checkbox__bg",
  floats: true,
  ...slotted({
    button: n =>
      v("q-btn", {
        label: titleOf(n),
        color: variant(n, "primary", "secondary", undefined, "negative"),
        [variant(n, "plain", "plain", "outline", "flat", "rounded", "push")]: true,
        disable: n.disabled,
        style: wide(n),
      }),
    field: n =>
      v("q-input", {
        modelValue: valueOf(n),
        placeholder: hintOf(n),
        type: typeOf(n),
        rows: 3,
        ...quasarField(n),
      }),
    select: n => v("q-select", {modelValue: n.text, ...quasarField(n)}),
    checkbox: n =>
      v("q-checkbox", {
        modelValue: n.mixed ? null : n.checked,
        label: n.text,
        dense: variant(n, true, false),
        disable: n.disabled,
      }),
    radio: n =>
      v("q-radio", {
        modelValue: +n.checked,
        val: 1,
        label: n.text,
        dense: variant(n, true, false),
        disable: n.disabled,
      }),
    switch: n => v("q-toggle", {modelValue: n.checked, label: n.text, disable: n.disabled}),
    tabs: n =>
      v(
        "q-tabs",
        {modelValue: chosenOf(n), dense: true, align: "left", activeColor: variant(n, "primary", undefined)},
        n.children.map(tab => v("q-tab", {label: tab.text, name: tab.text, disable: tab.disabled})),
      ),
  }),
};

KITS.arco = {
  setUp: isDark => isDark && document.body.setAttribute("arco-theme", "dark"),
  paper: papers("#17171a"),
  mount: () => mountVue(ArcoVue.default ?? ArcoVue),
  boxes: ".arco-checkbox-icon,.arco-radio-icon,.arco-switch",
  ...slotted({
    button: n =>
      v(
        "a-button",
        {
          type: variant(n, "primary", "secondary", "outline", "dashed", "text"),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      v(n.form == "area" ? "a-textarea" : "a-input", {
        modelValue: valueOf(n),
        placeholder: hintOf(n),
        disabled: n.disabled,
        style: wide(n),
      }),
    select: n => v("a-select", {modelValue: n.text, disabled: n.disabled, style: wide(n)}),
    checkbox: n =>
      v("a-checkbox", {modelValue: n.checked, indeterminate: n.mixed, disabled: n.disabled}, n.text),
    radio: n => v("a-radio", {modelValue: +n.checked, value: 1, disabled: n.disabled}, n.text),
    switch: n =>
      Vue.h("div", [
        v("a-switch", {
          modelValue: n.checked,
          type: variant(n, "circle", "round", "line"),
          size: variant(n, "small", "medium"),
          disabled: n.disabled,
        }),
        ` ${n.text}`,
      ]),
    tabs: n =>
      v(
        "a-tabs",
        {activeKey: chosenOf(n), type: variant(n, "line", "card", "card-gutter", "rounded"), style: wide(n)},
        n.children.map(tab => v("a-tab-pane", {title: tab.text, key: tab.text, disabled: tab.disabled})),
      ),
  }),
};

KITS.tdesign = {
  setUp: isDark => isDark && document.documentElement.setAttribute("theme-mode", "dark"),
  paper: papers("#242424"),
  mount: () => mountVue(TDesign.default ?? TDesign),
  boxes: ".t-checkbox__input,.t-radio__input,.t-switch",
  ...slotted({
    button: n =>
      v(
        "t-button",
        {
          theme: variant(n, "primary", "default", "danger"),
          variant: variant(n, "base", "base", "outline", "dashed"),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      v(n.form == "area" ? "t-textarea" : "t-input", {
        value: valueOf(n),
        placeholder: hintOf(n),
        disabled: n.disabled,
        style: wide(n),
      }),
    select: n => v("t-select", {value: n.text, disabled: n.disabled, style: wide(n)}),
    checkbox: n =>
      v("t-checkbox", {checked: n.checked, indeterminate: n.mixed, disabled: n.disabled}, n.text),
    radio: n => v("t-radio", {checked: n.checked, disabled: n.disabled}, n.text),
    switch: n => Vue.h("div", [v("t-switch", {value: n.checked, disabled: n.disabled}), ` ${n.text}`]),
    tabs: n =>
      v(
        "t-tabs",
        {value: chosenOf(n), theme: variant(n, "normal", "card"), style: wide(n)},
        n.children.map(tab => v("t-tab-panel", {label: tab.text, value: tab.text, disabled: tab.disabled})),
      ),
  }),
};

KITS.naive = {
  paper: papers("#18181c"),
  mount: isDark =>
    mountVue(naive, undefined, inner =>
      v("n-config-provider", {theme: isDark ? naive.darkTheme : null}, inner),
    ),
  boxes: ".n-checkbox-box,.n-radio__dot,.n-switch__rail",
  ...slotted({
    button: n =>
      v(
        "n-button",
        {
          type: variant(n, "default", "primary", "info", "error"),
          secondary: variant(n, false, false, true),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      v("n-input", {
        value: valueOf(n),
        placeholder: hintOf(n),
        type: typeOf(n),
        disabled: n.disabled,
        style: wide(n),
      }),
    select: n => v("n-select", {value: n.text, disabled: n.disabled, style: wide(n)}),
    checkbox: n =>
      v("n-checkbox", {checked: n.checked, indeterminate: n.mixed, disabled: n.disabled}, n.text),
    radio: n => v("n-radio", {checked: n.checked, disabled: n.disabled}, n.text),
    switch: n => Vue.h("div", [v("n-switch", {value: n.checked, disabled: n.disabled}), ` ${n.text}`]),
    tabs: n =>
      v(
        "n-tabs",
        {value: chosenOf(n), type: variant(n, "line", "card"), style: wide(n)},
        n.children.map(tab => v("n-tab", {name: tab.text, disabled: tab.disabled}, tab.text)),
      ),
  }),
};

const vuetifyField = n => ({
  variant: variant(n, "filled", "outlined", "underlined", "solo"),
  density: variant(n, "compact", "comfortable"),
  label: n.label,
  hideDetails: true,
  disabled: n.disabled,
  style: wide(n),
});
const vuetifyToggle = n => ({
  label: n.text,
  color: variant(n, "primary", undefined),
  density: "compact",
  hideDetails: true,
  disabled: n.disabled,
});
KITS.vuetify = {
  paper: papers("#121212"),
  mount: isDark => mountVue(Vuetify.createVuetify({theme: {defaultTheme: isDark ? "dark" : "light"}})),
  boxes: ".v-field",
  floats: true,
  ...slotted({
    button: n =>
      v(
        "v-btn",
        {
          color: variant(n, "primary", undefined),
          variant: variant(n, "elevated", "flat", "tonal", "outlined"),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      v(n.form == "area" ? "v-textarea" : "v-text-field", {
        modelValue: valueOf(n),
        placeholder: hintOf(n),
        rows: 3,
        ...vuetifyField(n),
      }),
    select: n => v("v-select", {modelValue: n.text, ...vuetifyField(n)}),
    checkbox: n => v("v-checkbox", {modelValue: n.checked, indeterminate: n.mixed, ...vuetifyToggle(n)}),
    radio: n => v("v-radio", {modelValue: n.checked, ...vuetifyToggle(n)}),
    switch: n =>
      v("v-switch", {
        modelValue: n.checked,
        inset: variant(n, true, false, false),
        style: {paddingLeft: "4px"},
        ...vuetifyToggle(n),
      }),
    tabs: n =>
      v(
        "v-tabs",
        {modelValue: chosenOf(n), color: "primary"},
        n.children.map(tab => v("v-tab", {value: tab.text, disabled: tab.disabled}, tab.text)),
      ),
  }),
};

const muiField = n => ({
  variant: variant(n, "outlined", "outlined", "filled", "standard"),
  size: variant(n, "small", "small", "medium"),
  label: n.width > 110 ? n.label : undefined,
  hiddenLabel: !n.label,
  disabled: n.disabled,
  style: wide(n),
});
const muiToggle = (n, control) =>
  r(MaterialUI.FormControlLabel, {
    label: n.text,
    disabled: n.disabled,
    style: {margin: 0},
    control: r(control, {
      checked: n.checked,
      indeterminate: n.mixed || undefined,
      size: variant(n, "small", "medium"),
      color: variant(n, "primary", "primary", "secondary", "default"),
    }),
  });
KITS.mui = {
  paper: papers("#121212"),
  mount: isDark =>
    mountReact(inner =>
      r(
        MaterialUI.ThemeProvider,
        {theme: MaterialUI.createTheme({palette: {mode: isDark ? "dark" : "light"}})},
        inner,
      ),
    ),
  boxes: ".MuiInputBase-root",
  floats: true,
  ...slotted({
    button: n =>
      r(
        MaterialUI.Button,
        {
          variant: variant(n, "contained", "contained", "outlined", "text"),
          color: variant(n, "primary", "primary", "secondary", "error", "inherit"),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      r(MaterialUI.TextField, {
        value: valueOf(n),
        placeholder: hintOf(n),
        multiline: n.form == "area",
        rows: 3,
        type: typeOf(n),
        ...muiField(n),
      }),
    select: n =>
      r(
        MaterialUI.TextField,
        {select: true, value: 1, ...muiField(n)},
        r(MaterialUI.MenuItem, {value: 1}, n.text),
      ),
    checkbox: n => muiToggle(n, MaterialUI.Checkbox),
    radio: n => muiToggle(n, MaterialUI.Radio),
    switch: n => muiToggle(n, MaterialUI.Switch),
    slider: n =>
      r(
        "div",
        {style: {padding: "0 12px"}},
        r(MaterialUI.Slider, {value: n.value, disabled: n.disabled, style: wide(n)}),
      ),
    tabs: n =>
      r(
        MaterialUI.Tabs,
        {value: chosenOf(n)},
        n.children.map(tab => r(MaterialUI.Tab, {label: tab.text, value: tab.text, disabled: tab.disabled})),
      ),
    list: n =>
      r(
        MaterialUI.Paper,
        {style: wide(n)},
        r(
          MaterialUI.MenuList,
          {dense: true},
          n.children.map(item =>
            r(MaterialUI.MenuItem, {selected: item.selected, disabled: item.disabled}, item.text),
          ),
        ),
      ),
  }),
};

KITS.antd = {
  paper: papers("#141414"),
  mount: isDark =>
    mountReact(inner =>
      r(
        antd.ConfigProvider,
        {theme: {algorithm: isDark ? antd.theme.darkAlgorithm : antd.theme.defaultAlgorithm}},
        inner,
      ),
    ),
  boxes: ".ant-checkbox-inner,.ant-radio-inner,.ant-switch",
  ...slotted({
    button: n =>
      r(
        antd.Button,
        {
          type: variant(n, "primary", "default", "default", "dashed"),
          danger: variant(n, false, false, true),
          disabled: n.disabled,
          style: wide(n),
        },
        titleOf(n),
      ),
    field: n =>
      r({area: antd.Input.TextArea, password: antd.Input.Password}[n.form] ?? antd.Input, {
        value: valueOf(n),
        placeholder: hintOf(n),
        disabled: n.disabled,
        style: wide(n),
      }),
    select: n => r(antd.Select, {value: n.text, disabled: n.disabled, style: wide(n)}),
    checkbox: n =>
      r(antd.Checkbox, {checked: n.checked, indeterminate: n.mixed, disabled: n.disabled}, n.text),
    radio: n => r(antd.Radio, {checked: n.checked, disabled: n.disabled}, n.text),
    switch: n =>
      r(
        antd.Space,
        null,
        r(antd.Switch, {checked: n.checked, size: variant(n, "default", "small"), disabled: n.disabled}),
        n.text,
      ),
    tabs: n =>
      r(antd.Tabs, {
        activeKey: chosenOf(n),
        type: variant(n, "line", "card"),
        style: wide(n),
        items: n.children.map(tab => ({key: tab.text, label: tab.text, disabled: tab.disabled})),
      }),
    list: n =>
      r(antd.Menu, {
        selectedKeys: [chosenOf(n)],
        style: wide(n),
        items: n.children.map(item => ({key: item.text, label: item.text, disabled: item.disabled})),
      }),
  }),
};
