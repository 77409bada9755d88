"""Pages on which a real widget kit shows a case. Each script finds the case in `c`."""

import json

PACKAGES = (
    "alertifyjs@1 antd@5 bootstrap@5 bulma@1 dayjs@1 element-plus@2 jquery@3 jquery-confirm@3 "
    "jquery-ui-dist@1 notiflix@3 quasar@2 react@18 react-dom@18 sweetalert2@11 uikit@3 vant@4 vue@3"
)

# The page has a field and weighty words of its own, which must not be taken for the dialog's.
_BEHIND = """<div style="font: 15px sans-serif; padding: 24px"><h2>Team</h2>
<p><input placeholder="Search members" style="border: 1px solid #999"></p>
<table cellpadding=8>{}</table></div><div id=app></div>""".format(
    "".join(
        f"<tr><td>{name}<td>{name[:3].lower()}@example.com<td><a href=#>Edit</a><td><a href=#>Remove</a>"
        for name in ("Ada Byron", "Bob Lee", "Carol Ng", "Dev Rao")
    )
)
_JQUERY, _VUE = "jquery/dist/jquery.min.js", "vue/dist/vue.global.prod.js"
_ANTD = (
    "react/umd/react.production.min.js react-dom/umd/react-dom.production.min.js "
    "dayjs/dayjs.min.js antd/dist/antd.min.js"
)
_BOOTSTRAP = "bootstrap/dist/css/bootstrap.min.css bootstrap/dist/js/bootstrap.bundle.min.js"
_KITS = {
    "bootstrap": (
        _BOOTSTRAP,
        """app.innerHTML = `<div class=modal tabindex=-1><div class=modal-dialog><div class=modal-content>
          <div class=modal-header><h5 class=modal-title>${c.title}</h5>
            <button class=btn-close aria-label=Close></button></div>
          <div class=modal-body><p>${c.message}</p>
            ${c.field && `<label class=w-100>${c.field}<input class=form-control></label>`}</div>
          <div class=modal-footer>${c.decline && `<button class="btn btn-secondary">${c.decline}</button>`}
            <button class="btn btn-primary">${c.affirm}</button></div></div></div></div>`;
        new bootstrap.Modal(app.firstChild).show()""",
    ),
    "sweetalert2": (
        "sweetalert2/dist/sweetalert2.all.min.js",
        """Swal.fire({title: c.title, text: c.message, confirmButtonText: c.affirm,
          showCancelButton: !!c.decline, cancelButtonText: c.decline,
          ...(c.field ? {input: "text", inputLabel: c.field} : {icon: c.decline ? "warning" : "info"})})""",
    ),
    "antd": (
        _ANTD,
        """antd.Modal[c.decline ? "confirm" : "info"]({
          title: c.title, okText: c.affirm, cancelText: c.decline,
          okButtonProps: {autoInsertSpace: false}, cancelButtonProps: {autoInsertSpace: false},
          content: c.field ? React.createElement(antd.Input, {placeholder: c.field}) : c.message})""",
    ),
    "antd-popconfirm": (
        _ANTD,
        """ReactDOM.createRoot(app).render(React.createElement(antd.Popconfirm,
          {open: true, title: c.title, description: c.message, okText: c.affirm, cancelText: c.decline},
          React.createElement(antd.Button, {style: {marginLeft: 420}}, "More")))""",
    ),
    "jquery-ui": (
        f"{_JQUERY} jquery-ui-dist/jquery-ui.min.css jquery-ui-dist/jquery-ui.min.js",
        """$(`<div><p>${c.message}</p>${c.field && `<label>${c.field} <input></label>`}</div>`).dialog({
          title: c.title, modal: true, width: 420, buttons: choices.map(text => ({text, click() {}}))})""",
    ),
    "confirm": ("", "setTimeout(() => confirm(c.message), 500)"),
    "page": (
        _BOOTSTRAP,
        """document.body.innerHTML = `<nav class="nav border-bottom"><a class=nav-link href=#>Home</a>
          <a class=nav-link href=#>Orders</a></nav><form class="container mt-5"><h2>${c.title}</h2>
          <p>${c.message}</p>${c.field && `<p><label>${c.field}<input class=form-control autofocus></label>`}
          <p><button class="btn btn-primary">${c.affirm}</button>
          <a href=# class=ms-3>${c.decline}</a></form>`""",
    ),
    "element-plus": (
        f"{_VUE} element-plus/dist/index.css element-plus/dist/index.full.min.js",
        """ElementPlus.ElMessageBox({title: c.title, message: c.message, confirmButtonText: c.affirm,
          showCancelButton: !!c.decline, cancelButtonText: c.decline, showInput: !!c.field,
          inputPlaceholder: c.field})""",
    ),
    "vant": (
        f"{_VUE} vant/lib/index.css vant/lib/vant.min.js",
        """vant.showDialog({title: c.title, message: c.message, confirmButtonText: c.affirm,
          showCancelButton: !!c.decline, cancelButtonText: c.decline})""",
    ),
    "quasar": (
        f"{_VUE} quasar/dist/quasar.prod.css quasar/dist/quasar.umd.prod.js",
        """Vue.createApp({render: () => null}).use(Quasar).mount("#app");
        Quasar.Dialog.create({title: c.title, message: c.message, ok: {label: c.affirm, flat: true},
          cancel: !!c.decline && {label: c.decline, flat: true},
          prompt: c.field ? {model: "", label: c.field} : undefined})""",
    ),
    "uikit": (
        "uikit/dist/css/uikit.min.css uikit/dist/js/uikit.min.js",
        """const options = {i18n: {ok: c.affirm, cancel: c.decline}};
        if (c.field) UIkit.modal.prompt(c.message, "", options);
        else UIkit.modal[c.decline ? "confirm" : "alert"](c.message, options)""",
    ),
    "alertify": (
        "alertifyjs/build/css/alertify.min.css alertifyjs/build/css/themes/default.min.css "
        "alertifyjs/build/alertify.min.js",
        """Object.assign(alertify.defaults.glossary, {title: c.title, ok: c.affirm, cancel: c.decline});
        if (c.field) alertify.prompt(c.message, "");
        else alertify[c.decline ? "confirm" : "alert"](c.message)""",
    ),
    "notiflix": (
        "notiflix/build/notiflix-confirm-aio.js",
        "Notiflix.Confirm.show(c.title, c.message, c.affirm, c.decline, () => {})",
    ),
    "jquery-confirm": (
        f"{_JQUERY} jquery-confirm/dist/jquery-confirm.min.css jquery-confirm/dist/jquery-confirm.min.js",
        """$.confirm({title: c.title, content: c.message, theme: "dark", useBootstrap: false,
          boxWidth: "420px",
          buttons: Object.fromEntries(choices.map((text, n) => [`b${n}`, {text}]))})""",
    ),
    "bulma-page": (
        "bulma/css/bulma.min.css",
        """document.body.innerHTML = `<section class=section><h1 class=title>${c.title}</h1>
          <p class=block>${c.message}</p>
          ${c.field && `<label class="label block">${c.field}<input class=input autofocus></label>`}
          <div class=buttons><button class="button is-link">${c.affirm}</button>
          ${c.decline && `<button class="button is-text">${c.decline}</button>`}</div></section>`""",
    ),
}


def page_of(case: dict[str, str]) -> str:
    """To be saved beside `node_modules`."""
    files, script = _KITS[case["kit"]]
    tags = (
        f'<link rel=stylesheet href="node_modules/{file}">'
        if file.endswith(".css")
        else f'<script src="node_modules/{file}"></script>'
        for file in files.split()
    )
    return (
        f"<!doctype html><meta charset=utf-8><body>{_BEHIND}{''.join(tags)}<script>"
        f"const c = {json.dumps(case)}, choices = [c.affirm, c.decline].filter(Boolean); {script}</script>"
    )
