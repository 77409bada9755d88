// The dialogs, drawers and loading overlays of the kits that are held out, as each kit draws them itself.
// `dialog` and `cover` are selectors.

const lines = n => each(n.names, name => `<p>${name}: ${n.text}</p>`);
const actions = (n, classes) => each(n.actions, text => `<button class="${classes}">${text}</button> `);
const vueLines = n => n.names.map(name => Vue.h("p", `${name}: ${n.text}`));
const reactLines = n => n.names.map(name => r("p", {key: name}, `${name}: ${n.text}`));
const vueActions = (n, component) => n.actions.map(text => v(component, {}, text));
const held = (inner, classes = "") => `<div class="${classes}" style="position:relative;padding:16px">${inner}</div>`;

const LAYERS = {
  uikit: {
    dialog: ".uk-modal-dialog,.uk-offcanvas-bar",
    cover: ".uk-modal,.uk-offcanvas,.uk-position-cover",
    modal: n =>
      `<div class="uk-modal uk-open ${variant(n, "", "uk-flex")}" style="display:block"><div class="uk-modal-dialog uk-modal-body uk-margin-auto-vertical"><h2 class=uk-modal-title>${n.title}</h2>${lines(n)}<p class=uk-text-right>${actions(n, "uk-button uk-button-default")}</div></div>`,
    drawer: n =>
      `<div class="uk-offcanvas uk-offcanvas-overlay uk-open" style="display:block"><div class=uk-offcanvas-bar><h3>${n.title}</h3>${lines(n)}</div></div>`,
    loading: n => held(`${lines(n)}<div class="uk-position-cover uk-overlay-${variant(n, "default", "primary")}"></div>`),
  },
  beer: {
    dialog: "dialog",
    cover: ".overlay",
    modal: n =>
      `<div class="overlay active ${variant(n, "", "", "blur")}"></div><dialog class=active><h5>${n.title}</h5>${lines(n)}<nav class=right-align>${actions(n, "transparent link")}</nav></dialog>`,
    drawer: n =>
      `<div class="overlay active"></div><dialog class="active right"><h5>${n.title}</h5>${lines(n)}</dialog>`,
  },
  naive: {
    dialog: ".n-modal,.n-drawer",
    cover: ".n-modal-container,.n-drawer-container,.n-spin-container",
    ...slotted({
      modal: n =>
        v(
          "n-modal",
          {show: true, preset: "dialog", title: n.title, positiveText: n.actions[0], negativeText: n.actions[1]},
          vueLines(n),
        ),
      drawer: n => v("n-drawer", {show: true, width: 340}, v("n-drawer-content", {title: n.title}, vueLines(n))),
      loading: n => v("n-spin", {}, v("n-card", {}, vueLines(n))),
    }),
  },
  antd: {
    dialog: ".ant-modal-content,.ant-drawer-content",
    cover: ".ant-modal-root,.ant-drawer,.ant-spin-nested-loading",
    ...slotted({
      modal: n =>
        r(
          antd.Modal,
          {open: true, title: n.title, centered: variant(n, true, false), transitionName: "", maskTransitionName: ""},
          reactLines(n),
        ),
      drawer: n =>
        r(antd.Drawer, {open: true, title: n.title, motion: null, maskMotion: null}, reactLines(n)),
      loading: n => r(antd.Spin, {}, r(antd.Card, {}, reactLines(n))),
    }),
  },
  vuetify: {
    dialog: ".v-dialog .v-card",
    cover: ".v-overlay",
    ...slotted({
      modal: n => v("v-dialog", {modelValue: true, maxWidth: 480, transition: false}, vuetifyCard(n)),
      drawer: n => v("v-bottom-sheet", {modelValue: true, transition: false}, vuetifyCard(n)),
      loading: n =>
        v("v-card", {class: "pa-4"}, [
          ...vueLines(n),
          v(
            "v-overlay",
            {modelValue: true, contained: true, class: "align-center justify-center"},
            v("v-progress-circular", {modelValue: 70, color: "primary"}),
          ),
        ]),
    }),
  },
  fomantic: {
    dialog: ".ui.modal",
    cover: ".dimmer",
    modal: n =>
      `<div class="ui ${variant(n, "", "", "inverted")} page modals dimmer active"><div class="ui ${variant(n, "mini", "tiny", "small")} modal active"><div class=header>${n.title}</div><div class=content>${lines(n)}</div><div class=actions>${actions(n, "ui button")}</div></div></div>`,
    loading: n =>
      held(`<div class="ui active ${variant(n, "", "inverted")} dimmer"><div class="ui loader"></div></div>${lines(n)}`, "ui segment"),
  },
  carbon: {
    dialog: ".bx--modal-container",
    cover: ".bx--modal,.bx--loading-overlay",
    modal: n =>
      `<div class="bx--modal is-visible"><div class="bx--modal-container bx--modal-container--${variant(n, "xs", "sm")}"><div class=bx--modal-header><p class=bx--modal-header__heading>${n.title}</div><div class=bx--modal-content>${lines(n)}</div><div class=bx--modal-footer>${actions(n, "bx--btn bx--btn--primary")}</div></div></div>`,
    loading: () =>
      `<div class=bx--loading-overlay><div class=bx--loading><svg class=bx--loading__svg viewBox="0 0 100 100"><circle class=bx--loading__stroke cx=50% cy=50% r=44 /></svg></div></div>`,
  },
  pico: {
    dialog: "dialog>article",
    cover: "dialog",
    modal: n =>
      `<dialog open><article><h3>${n.title}</h3>${lines(n)}<footer>${actions(n, "")}</footer></article></dialog>`,
  },
};

const vuetifyCard = n =>
  v("v-card", {title: n.title}, [v("v-card-text", {}, vueLines(n)), v("v-card-actions", {}, vueActions(n, "v-btn"))]);

// A kit that lacks a form gets its dialog instead.
WINDOW_PARTS.layer = n => (LAYERS[n.kit][n.form] ?? LAYERS[n.kit].modal)(n);

// The dialog, and for each line of text that shows, whether the kit's layer would take a click on it.
function measure(kit) {
  const selectors = LAYERS[Object.keys(LAYERS).find(name => KITS[name] == kit)],
    dialog = document.querySelector(selectors.dialog),
    label = (kind, {left, top, right, bottom}, facts) => ({kind, whole: true, box: [left, top, right, bottom], ...facts});
  const labels = dialog ? [label("dialog", dialog.getBoundingClientRect())] : [];
  for (const {rect, parent} of textsIn(document.body)) {
    const [x, y] = [(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2],
      hits = document.elementsFromPoint(x, y),
      isLoading = !dialog && parent.closest(selectors.cover);
    if (hits[0] == parent && !isLoading) labels.push(label("text", rect, {covered: false}));
    else if ((isLoading || hits.includes(parent)) && hits[0]?.closest(selectors.cover) && !dialog?.contains(hits[0]))
      labels.push(label("text", rect, {covered: true}));
  }
  return labels;
}
