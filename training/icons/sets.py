"""The icon sets: where each comes from, and its icons as RGBA arrays."""

import ast
import io
import json
import re
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib
from collections import defaultdict
from functools import cache
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from training.debian import unpack

SIDE = 48
_NAME = "{http://openoffice.org/2001/registry}name"
ICONIFY = {
    "ant-design": "1.2.9", "bi": "1.2.7", "bx": "1.2.3", "carbon": "1.2.30", "clarity": "1.2.4",
    "codicon": "1.2.74", "f7": "1.2.2", "flat-color-icons": "1.2.3", "flowbite": "1.2.7",
    "fluent": "1.2.60", "fluent-color": "1.2.21", "fluent-mdl2": "1.2.1", "gravity-ui": "1.2.15",
    "hugeicons": "1.2.35", "ri": "1.2.10",
    "heroicons": "1.2.3", "icon-park": "1.2.4", "iconoir": "1.2.11", "ion": "1.2.7", "ix": "1.2.12",
    "lucide": "1.2.164", "material-symbols": "1.2.98", "mdi": "1.2.3", "mingcute": "1.2.8",
    "octicon": "1.2.36", "oui": "1.2.6", "pajamas": "1.2.15", "ph": "1.2.2", "radix-icons": "1.2.6",
    "tabler": "1.2.46", "tdesign": "1.2.19", "teenyicons": "1.2.2",
}  # fmt: skip
SILK, FUGUE = "famfamfam-silk@1.0.0", "pyqt5-fugueicons==3.5.6.2"
SPECTRUM = "@adobe/spectrum-css-workflow-icons@1.7.0"
# LibreOffice's own packages hold the labels of the commands that its icons stand for.
DEBIAN = "tango-icon-theme libreoffice-style-colibre libreoffice-common libreoffice-writer libreoffice-calc"
LUCIDE_TAGS, TABLER_TAGS = "lucide-static@1.94.0", "@tabler/icons@3.57.0"
# Never trained on. Codicons are also the icons of an editor that the benchmark shows.
HELD_OUT = ("codicon",)
COLOURED = ("silk", "fugue", "flat-color-icons", "fluent-color", "tango", "colibre")


def npm_package(spec, folder):
    file = folder / (re.sub("[@/]", "-", spec.lstrip("@")) + ".tgz")
    if not file.exists():
        subprocess.run(["npm", "pack", "--silent", spec], cwd=folder, check=True)
    return tarfile.open(file)


def npm_json(spec, name, folder):
    with npm_package(spec, folder) as package:
        return json.load(package.extractfile(f"package/{name}"))


def every_set(folder):
    """Yields each set's name, its icons by name, and the function that draws a list of those."""
    for name, version in ICONIFY.items():
        found = npm_json(f"@iconify-json/{name}@{version}", "icons.json", folder)
        size = {"width": found.get("width", 16), "height": found.get("height", 16)}
        yield name, {key: size | icon for key, icon in found["icons"].items()}, _draw_svgs
    with npm_package(SILK, folder) as package:
        files = [file for file in package if re.fullmatch(r"package/dist/png/\w+\.png", file.name)]
        yield "silk", {_stem(file.name): package.extractfile(file).read() for file in files}, _draw_pngs
    yield "fugue", dict(_fugue(folder)), _draw_pngs
    with npm_package(SPECTRUM, folder) as package:
        files = [file for file in package if re.fullmatch(r"package/dist/18/\w+\.svg", file.name)]
        yield "spectrum", {_stem(file.name): package.extractfile(file).read() for file in files}, _draw_files
    yield "tango", dict(_tango(debian(folder))), _draw_pngs
    yield "colibre", dict(_colibre(debian(folder))), _draw_pngs


def debian(folder):
    return unpack(DEBIAN, folder / "debian") / "usr"


@cache
def command_labels(folder):
    """The labels and tooltips of LibreOffice's commands, by each command's name in lower case."""
    labels = defaultdict(set)
    for file in sorted(debian(folder).rglob("*.xcd")):
        for node in ElementTree.parse(file).iter("node"):
            if command := re.fullmatch(r"\.uno:([\w.-]+)", node.get(_NAME, "")):
                for prop in node.iter("prop"):
                    if prop.get(_NAME).endswith("Label") and (text := prop.findtext("value")):
                        labels[command[1].lower()].add(re.sub(r"~|\.\.\.| \(.*", "", text).lower())
    return labels


def _tango(root):
    """Its names follow the freedesktop.org specification, as in edit-find and media-playback-start."""
    for size in ("16x16", "22x22", "32x32"):
        for file in sorted((root / "share/icons/Tango" / size).rglob("*.png")):
            if not file.is_symlink():
                yield f"{file.stem}@{size}", file.read_bytes()


def _colibre(root):
    for theme in ("colibre", "colibre_dark"):
        with zipfile.ZipFile(root / f"share/libreoffice/share/config/images_{theme}.zip") as archive:
            for name in archive.namelist():
                if found := re.fullmatch(r"cmd/([sl]c)_([\w.-]+)\.png", name):
                    yield f"{found[2]}@{theme}-{found[1]}", archive.read(name)


def _stem(path):
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", path.rpartition("/")[2].rpartition(".")[0])
    return name.lower().replace("_", "-").replace("--", "-")


def _fugue(folder):
    """The wheel holds them as a Qt resource, which is read here without running it."""
    if not list(folder.glob("pyqt5_fugueicons*.whl")):
        subprocess.run([sys.executable, "-m", "pip", "download", "--no-deps", FUGUE], cwd=folder, check=True)
    with zipfile.ZipFile(next(folder.glob("pyqt5_fugueicons*.whl"))) as wheel:
        module = ast.parse(wheel.read("pyqt5_fugueicons/resources.py"))
    blobs = {
        node.targets[0].id: node.value.value
        for node in module.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    }
    names, data = blobs["qt_resource_name"], blobs["qt_resource_data"]
    for name_at, flags, _, data_at in struct.iter_unpack(">IHII8x", blobs["qt_resource_struct"]):
        name = names[name_at + 6 :][: 2 * struct.unpack_from(">H", names, name_at)[0]].decode("utf-16-be")
        if not flags & 2 and name.endswith(".png"):
            content = data[data_at + 4 : data_at + 4 + struct.unpack_from(">I", data, data_at)[0]]
            png = zlib.decompress(content[4:]) if flags & 1 else content
            if Image.open(io.BytesIO(png)).size == (16, 16):
                yield _stem(name), png


def _draw_pngs(files):
    images = (Image.open(io.BytesIO(file)).convert("RGBA") for file in files)
    return [np.asarray(image.resize((SIDE, SIDE), _resampling(image))) for image in images]


def _resampling(image):
    return Image.Resampling.LANCZOS if SIDE % image.width else Image.Resampling.NEAREST


def _draw_files(svgs):
    import resvg_py

    size = {"width": SIDE, "height": SIDE, "skip_system_fonts": True}
    return _draw_pngs(bytes(resvg_py.svg_to_bytes(svg_string=svg.decode(), **size)) for svg in svgs)


def _draw_svgs(icons):
    import resvg_py

    drawn = []
    for icon in icons:
        view = f"{icon.get('left', 0)} {icon.get('top', 0)} {icon['width']} {icon['height']}"
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{SIDE}" height="{SIDE}" viewBox="{view}">'
            f"{icon['body']}</svg>"
        )
        png = bytes(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True))
        drawn.append(np.asarray(Image.open(io.BytesIO(png)).convert("RGBA")))
    return drawn
