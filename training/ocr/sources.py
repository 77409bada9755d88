"""The Debian packages of fonts and words, and how to read them once unpacked."""

import gettext
from pathlib import Path

import regex
from fontTools.ttLib import TTFont

# The fonts of benchmarks/hard_text.py are kept out of this list.
FONTS = """
    culmus fonts-arabeyes fonts-baekmuk fonts-cantarell fonts-dejavu-core fonts-dejavu-extra fonts-gargi
    fonts-kacst-one fonts-liberation fonts-nakula fonts-noto-cjk fonts-noto-core fonts-noto-ui-core
    fonts-open-sans fonts-roboto-unhinted fonts-sahadeva fonts-sarai fonts-tlwg-kinnari-ttf
    fonts-tlwg-laksaman-ttf fonts-tlwg-sawasdee-ttf fonts-tlwg-umpush-ttf fonts-tlwg-waree-ttf
    fonts-unfonts-core fonts-urw-base35 fonts-jetbrains-mono fonts-comfortaa
"""
LATIN_FONTS = """
    fonts-cabin fonts-clear-sans fonts-courier-prime fonts-crosextra-caladea fonts-ebgaramond fonts-go
    fonts-hack fonts-inconsolata fonts-karla fonts-league-spartan fonts-linuxlibertine fonts-manrope
    fonts-mononoki fonts-oxygen fonts-quicksand fonts-sil-charis fonts-vollkorn
"""
ICON_FONTS = "fonts-font-awesome fonts-material-design-icons-iconfont"
TRANSLATIONS = "libgtk-3-common libglib2.0-data iso-codes"
LANGUAGES = {
    "Latin": "en_GB de fr es pl cs tr vi fi",
    "Han": "zh_CN zh_TW ja",
    "Cyrillic": "ru uk bg sr",
    "Greek": "el",
    "Hangul": "ko",
    "Arabic": "ar fa",
    "Hebrew": "he",
    "Thai": "th",
    "Devanagari": "hi mr ne",
    "Armenian": "hy",
    "Georgian": "ka",
    "Bengali": "bn",
    "Tamil": "ta",
    "Telugu": "te",
    "Gujarati": "gu",
    "Kannada": "kn",
    "Malayalam": "ml",
}


def fonts_in(folder: Path) -> dict[Path, frozenset[str]]:
    """Each font, with the characters that it has."""
    files = sorted(path for path in folder.rglob("*.[ot]t[fc]") if not path.is_symlink())
    return {
        path: frozenset(map(chr, TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ())) for path in files
    }


def words_of(script: str, folder: Path) -> list[str]:
    letters = r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,5}" if script == "Han" else rf"\p{{{script}}}+"
    words = set()
    for language in LANGUAGES[script].split():
        for file in (folder / "usr/share/locale" / language).rglob("*.mo"):
            with file.open("rb") as stream:
                messages = list(gettext.GNUTranslations(stream)._catalog.values())
            # Names of places and languages would outnumber the words of interfaces.
            for message in messages[: 300 if file.name.startswith("iso") else None]:
                words.update(regex.findall(letters, message.replace("_", "")))
    return sorted(words)
