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
    fonts-adf-gillius fonts-adf-universalis fonts-adf-verana fonts-anonymous-pro fonts-b612 fonts-dosis
    fonts-fantasque-sans fonts-hermit fonts-junction fonts-monoid fonts-mplus fonts-noto-mono fonts-play
    fonts-quattrocento fonts-roboto-slab fonts-sil-andika fonts-sora fonts-tuffy fonts-wine
"""
NO_TEXT_FONTS = r"Initial|Keyb|_[IK]|SC|caps|Thin|marlett|symbol|ding|^courier|fixedsys|ms_sans|small_|system"
ICON_FONTS = "fonts-font-awesome fonts-material-design-icons-iconfont"
DICTIONARY = "wamerican"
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


def _catalogues(script: str, folder: Path):
    """Each is a list of English messages with their translations."""
    for language in LANGUAGES[script].split():
        for file in sorted((folder / "usr/share/locale" / language).rglob("*.mo")):
            with file.open("rb") as stream:
                messages = list(gettext.GNUTranslations(stream)._catalog.items())
            # Names of places and languages would outnumber the words of interfaces.
            yield messages[: 300 if file.name.startswith("iso") else None]


def words_of(script: str, folder: Path) -> list[str]:
    letters = r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,5}" if script == "Han" else rf"\p{{{script}}}+"
    messages = (message for catalogue in _catalogues(script, folder) for _, message in catalogue)
    return sorted({word for message in messages for word in regex.findall(letters, message.replace("_", ""))})


def phrases_in(folder: Path) -> tuple[list[str], list[str]]:
    """The messages in English, and in other languages that use Latin letters."""
    pairs = [
        pair for catalogue in _catalogues("Latin", folder) for pair in catalogue if isinstance(pair[0], str)
    ]
    english, translated = (
        sorted({regex.sub(r"^.*\x04|_|%[\w.$]*", "", text).strip() for text in texts} - {""})
        for texts in zip(*pairs, strict=True)
    )
    return english, translated
