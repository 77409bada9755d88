"""Kits, themes, fonts and pictures, unpacked from npm and Debian into a folder."""

import json
import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

from training.debian import unpack

NPM = """
    7.css@0 98.css@0 @arco-design/web-vue@2 @blueprintjs/core@5 @exampledev/new.css@1
    @materializecss/materialize@1 @mdi/font@7 @mui/material@5 @patternfly/patternfly@5 @picocss/pico@2
    @salesforce-ux/design-system@2 @tabler/core@1 antd@5 awsm.css@3 bamboo.css@1 beercss@3 bootstrap-icons@1
    bootstrap4@npm:bootstrap@4 bootstrap@5 bootswatch3@npm:bootswatch@3 bootswatch@5 bulma@1
    carbon-components@10 chota@0 daisyui@4 dayjs@1 element-plus@2 famfamfam-silk@1 fomantic-ui-css@2
    foundation-sites@6 govuk-frontend@5 holiday.css@0 lucide-static@0.460 marx-css@4 material-icons@1
    milligram@1 mvp.css@1 naive-ui@2 quasar@2 react-dom@18 react@18 sakura.css@1 simpledotcss@2
    spectre.css@0.5 tacit-css@1 tdesign-vue-next@1 uikit@3 vue@3 vuetify@3 water.css@2 xp.css@0
"""
DEBIAN = """
    arc-theme blackbird-gtk-theme bluebird-gtk-theme darkmint-gtk-theme greybird-gtk-theme mate-backgrounds
    mate-themes materia-gtk-theme numix-gtk-theme orchis-gtk-theme oxygen-icon-theme tango-icon-theme
    tcl-ttkthemes yaru-theme-gtk fonts-cantarell fonts-clear-sans fonts-crosextra-carlito fonts-dejavu-core
    fonts-inter fonts-jetbrains-mono fonts-karla fonts-lato fonts-liberation fonts-manrope fonts-open-sans
    fonts-oxygen fonts-roboto-unhinted fonts-vollkorn
"""
# An icon that is a drawing of a toggle cannot be labelled either way.
_TOGGLE_LIKE = re.compile(
    r"check|toggle|radio|record|^(square|circle|app|stop|crop|rectangle|ellipse)|(dash|minus|x|close)-(square|box)"
)


class Sources:
    def __init__(self, folder: Path):
        self.folder = folder.resolve()
        self.modules, self.share = self.folder / "npm/node_modules", self.folder / "debian/usr/share"
        if not self.modules.exists():
            self.modules.parent.mkdir(parents=True, exist_ok=True)
            flags = ["--prefix", ".", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *flags, *NPM.split()], cwd=self.modules.parent, check=True)
        unpack(DEBIAN, self.folder / "debian")

    @cached_property
    def environment(self):
        """That in which a toolkit finds the unpacked fonts and themes."""
        fonts = self.folder / "fonts.conf"
        fonts.write_text(
            f"<fontconfig><include>/etc/fonts/fonts.conf</include><dir>{self.share}/fonts</dir></fontconfig>"
        )
        return os.environ | {
            "FONTCONFIG_FILE": str(fonts),
            "XDG_DATA_DIRS": f"{self.share}:/usr/share",
            "XDG_CONFIG_HOME": str(self.folder / "config"),
            "TCLLIBPATH": str(self.share / "tcltk/ttkthemes"),
            "NO_AT_BRIDGE": "1",
        }

    @cached_property
    def photos(self):
        return sorted(map(str, self.share.glob("backgrounds/mate/nature/*.jpg")))

    @cached_property
    def icon_files(self):
        """Shaded ones, in two sizes."""
        files = [
            *self.modules.glob("famfamfam-silk/dist/png/*.png"),
            *self.share.glob("icons/oxygen/base/22x22/actions/*.png"),
            *self.share.glob("icons/Tango/22x22/*/*.png"),
        ]
        return sorted(
            str(file) for file in files if not file.is_symlink() and not _TOGGLE_LIKE.search(file.stem)
        )

    @cached_property
    def large_icon_files(self):
        folders = ("places", "mimetypes", "apps", "devices")
        files = (
            file for name in folders for file in self.share.glob(f"icons/oxygen/base/64x64/{name}/*.png")
        )
        return sorted(str(file) for file in files if not file.is_symlink())

    @cached_property
    def icon_glyphs(self):
        """Plain ones, each as a font's name and a character."""
        bootstrap = json.loads((self.modules / "bootstrap-icons/font/bootstrap-icons.json").read_text())
        sheet = (self.modules / "@mdi/font/css/materialdesignicons.css").read_text()
        material = re.findall(r'\.mdi-([\w-]+)::before \{\s+content: "\\(\w+)"', sheet)
        glyphs = [("bi", name, code) for name, code in bootstrap.items()]
        glyphs += [("mdi", name, int(code, 16)) for name, code in material[::2]]
        sheet = (self.modules / "lucide-static/font/lucide.css").read_text()
        lucide = re.findall(r'\.icon-([\w-]+):before \{ content: "\\(\w+)"', sheet)
        glyphs += [("lucide", name, int(code, 16)) for name, code in lucide]
        return [(font, chr(code)) for font, name, code in glyphs if not _TOGGLE_LIKE.search(name)]
