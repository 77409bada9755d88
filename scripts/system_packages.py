"""Install what the demo or the tests need from outside Python, or print the command that does."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from screenlore.screens.chromium import find_chromium

BROWSER = ["chromium", "fonts-dejavu-core", "fonts-liberation"]
FONTS = ["fonts-dejavu-core", "fonts-liberation", "fonts-noto-cjk", "fonts-noto-color-emoji"]
OCR = ["tesseract-ocr", *(f"tesseract-ocr-script-{code}" for code in ("cyrl", "grek", "hang", "hebr"))]
DESKTOP = [
    "at-spi2-core",
    "dbus",
    "dbus-x11",
    "galculator",
    "gir1.2-gtk-4.0",
    "mousepad",
    "openbox",
    "python3-gi",
    "python3-pyqt5",
    "python3-pyqt6",
    "qt6-qpa-plugins",
    "x11-xkb-utils",
    "xauth",
    "xvfb",
]
REMOTE = ["sway", "tigervnc-standalone-server", "tigervnc-tools", "x11-xserver-utils", "x11vnc"]
OTHER_BROWSERS = ["chromium-driver", "firefox-esr"]


def has_browser() -> bool:
    if find_chromium():
        return True
    with sync_playwright() as playwright:
        return Path(playwright.chromium.executable_path).exists()


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout == "installed"


def as_root(command: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if sudo and not (
        shutil.which("sudo") and subprocess.run([*sudo, "true"], capture_output=True).returncode == 0
    ):
        sys.exit(
            f"System packages are missing. Run this, then try again:\n\n  sudo sh -c {shlex.quote(command)}\n"
        )
    print(f"Installing system packages: {command}", flush=True)
    done = subprocess.run(
        [*sudo, "sh", "-c", f"export DEBIAN_FRONTEND=noninteractive; {command}"], stdout=subprocess.DEVNULL
    )
    if done.returncode:
        sys.exit("That failed. Mend what it reports, then try again.")


def main(purpose: str) -> None:
    has_apt = sys.platform == "linux" and shutil.which("apt-get") is not None
    wanted = [*FONTS, *OCR, *DESKTOP, *REMOTE] if purpose == "test" and has_apt else []
    # Ubuntu's browsers are snaps, which do not run in a container.
    is_debian = has_apt and platform.freedesktop_os_release().get("ID") == "debian"
    wanted += OTHER_BROWSERS if wanted and is_debian else []
    if not has_browser():
        if is_debian:
            wanted += BROWSER
        else:
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
            if has_apt:
                as_root(shlex.join([sys.executable, "-m", "playwright", "install-deps", "chromium"]))
    if missing := sorted({package for package in wanted if not is_installed(package)}):
        as_root(f"apt-get update -qq && apt-get install -qq --no-install-recommends {' '.join(missing)}")
    if purpose == "test" and sys.platform == "linux" and not has_apt and not shutil.which("Xvfb"):
        print(f"The desktop tests need your distribution's packages for: {', '.join(DESKTOP + REMOTE)}.")


if __name__ == "__main__":
    main(sys.argv[1])
