"""Debian's packages, unpacked into a folder. Nothing is installed."""

import subprocess
from pathlib import Path


def unpack(packages: str, folder: Path) -> Path:
    if not folder.exists():
        folder.mkdir(parents=True)
        subprocess.run(["apt-get", "download", "-qq", *packages.split()], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, folder], check=True)
    return folder
