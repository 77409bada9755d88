"""The kits and their themes, and which are kept out of training."""

from typing import NamedTuple


class Kit(NamedTuple):
    """`files` are under node_modules, with {} for the theme. `pages` is its share of the training set."""

    name: str
    toolkit: str
    pages: int
    themes: str = "light"
    files: str = ""


_VUE = "vue/dist/vue.global.prod.js"
_REACT = "react/umd/react.production.min.js react-dom/umd/react-dom.production.min.js"
_BOTH = "light light dark"
_BOOTSWATCH_3 = """cerulean cyborg lumen paper simplex slate spacelab yeti"""
_BOOTSWATCH = """brite cerulean cosmo cyborg darkly flatly journal litera lumen lux materia minty morph pulse
    sandstone simplex sketchy slate solar spacelab superhero united vapor yeti zephyr"""
_DAISY = """light dark cupcake emerald corporate synthwave retro garden forest lofi pastel wireframe black
    dracula business night winter dim nord"""
_CLASSLESS = """water.css/out/light water.css/out/dark simpledotcss/simple mvp.css/mvp sakura.css/css/sakura
    sakura.css/css/sakura-dark milligram/dist/milligram @exampledev/new.css/new holiday.css/dist/holiday
    bamboo.css/dist/light.min bamboo.css/dist/dark.min marx-css/css/marx tacit-css/dist/tacit-css
    awsm.css/dist/awsm_theme_white awsm.css/dist/awsm_theme_gondola chota/dist/chota"""
_KVANTUM = """KvAdapta KvAdaptaDark KvAmbiance KvArc KvArcDark KvBeige KvBlender KvCurves KvCurvesLight KvCyan
    KvDark KvFlat KvFlatLight KvGnome KvGnomeDark KvGray KvMojave KvMojaveLight KvOxygen KvSimplicity
    KvSimplicityDark KvantumAlt"""
_GTK = """Arc Arc-Dark BlackMATE Blackbird Blue-Submarine Bluebird DarkMint GreenLaguna HighContrast Materia
    Materia-dark-compact Materia-light-compact Menta Numix Orchis Orchis-Dark-Compact TraditionalOk"""

TRAINING = [
    Kit("random", "web", 1200),
    Kit("desktop", "web", 440),
    Kit("desktop-chromium", "web", 42, _BOTH),
    Kit("chromium", "web", 400, _BOTH),
    Kit("bootstrap", "web", 48, _BOTH, "bootstrap/dist/css/bootstrap.min.css"),
    Kit("bootswatch", "web", 100, _BOOTSWATCH, "bootswatch/dist/{}/bootstrap.min.css"),
    Kit("bootstrap4", "web", 12, "light", "bootstrap4/dist/css/bootstrap.min.css"),
    Kit("bootstrap3", "web", 16, _BOOTSWATCH_3, "bootswatch3/{}/bootstrap.min.css"),
    Kit("tabler", "web", 24, _BOTH, "@tabler/core/dist/css/tabler.min.css"),
    Kit("bulma", "web", 36, _BOTH, "bulma/css/bulma.min.css"),
    Kit("spectre", "web", 24, "light", "spectre.css/dist/spectre.min.css"),
    Kit("materialize", "web", 36, "light", "@materializecss/materialize/dist/css/materialize.min.css"),
    Kit("foundation", "web", 20, "light", "foundation-sites/dist/css/foundation.min.css"),
    Kit("windows", "web", 24, "7.css/dist/7 xp.css/dist/XP 98.css/dist/98", "{}.css"),
    Kit("blueprint", "web", 36, _BOTH, "@blueprintjs/core/lib/css/blueprint.css"),
    Kit("daisyui", "web", 76, _DAISY, "daisyui/dist/styled.css daisyui/dist/themes.css"),
    Kit("patternfly", "web", 24, _BOTH, "@patternfly/patternfly/patternfly.min.css"),
    Kit("govuk", "web", 8, "light", "govuk-frontend/dist/govuk/govuk-frontend.min.css"),
    Kit(
        "lightning",
        "web",
        24,
        "light",
        "@salesforce-ux/design-system/assets/styles/salesforce-lightning-design-system.min.css",
    ),
    Kit("classless", "web", 128, _CLASSLESS, "{}.css"),
    Kit(
        "element",
        "web",
        60,
        _BOTH,
        f"{_VUE} element-plus/dist/index.css element-plus/theme-chalk/dark/css-vars.css "
        "element-plus/dist/index.full.min.js",
    ),
    Kit(
        "quasar",
        "web",
        48,
        _BOTH,
        f"{_VUE} material-icons/iconfont/filled.css quasar/dist/quasar.prod.css "
        "quasar/dist/quasar.umd.prod.js",
    ),
    Kit(
        "arco",
        "web",
        36,
        _BOTH,
        f"{_VUE} @arco-design/web-vue/dist/arco.min.css @arco-design/web-vue/dist/arco-vue.min.js",
    ),
    Kit(
        "tdesign",
        "web",
        36,
        _BOTH,
        f"{_VUE} tdesign-vue-next/dist/tdesign.min.css tdesign-vue-next/dist/tdesign.min.js",
    ),
    Kit("mui", "web", 96, _BOTH, f"{_REACT} @mui/material/umd/material-ui.production.min.js"),
    Kit("gtk-adwaita", "gtk", 90, "Adwaita Adwaita Adwaita:dark"),
    Kit("gtk-themes", "gtk", 170, _GTK),
    Kit("qt-fusion", "qt", 90, "Fusion Fusion Fusion:dark"),
    Kit("qt-styles", "qt", 72, "Windows Windows:dark cleanlooks motif Adwaita Adwaita-Dark"),
    Kit("qt-kvantum", "qt", 132, _KVANTUM),
    Kit(
        "tk",
        "tk",
        240,
        "classic-widgets default default default clam alt arc "
        "equilux adapta radiance winxpblue keramik black aquativo",
    ),
]
# The confidences are calibrated on these.
VALIDATION = [
    Kit("uikit", "web", 5, "light", "uikit/dist/css/uikit.min.css"),
    Kit("naive", "web", 6, _BOTH, f"{_VUE} naive-ui/dist/index.prod.js"),
    Kit("beer", "web", 6, _BOTH, "beercss/dist/cdn/beer.min.css"),
    Kit("gtk-greybird", "gtk", 6, "Greybird Greybird-dark"),
    Kit("qt-plastique", "qt", 4, "plastique"),
]
# Only benchmarks/widgets draws these. The copies of Yaru and Breeze for other toolkits are in no list.
TEST = [
    Kit("antd", "web", 6, _BOTH, f"{_REACT} dayjs/dayjs.min.js antd/dist/antd.min.js"),
    Kit(
        "vuetify",
        "web",
        6,
        _BOTH,
        f"{_VUE} @mdi/font/css/materialdesignicons.min.css vuetify/dist/vuetify.min.css "
        "vuetify/dist/vuetify.min.js",
    ),
    Kit("fomantic", "web", 6, "light", "fomantic-ui-css/semantic.min.css"),
    Kit("carbon", "web", 6, "light", "carbon-components/css/carbon-components.min.css"),
    Kit("pico", "web", 6, _BOTH, "@picocss/pico/css/pico.min.css"),
    Kit("gtk-yaru", "gtk", 6, "Yaru Yaru-blue Yaru-dark"),
    Kit("qt-breeze", "qt", 6, "Breeze Breeze Breeze:dark"),
    Kit("tk-clearlooks", "tk", 6, "clearlooks plastik"),
]
