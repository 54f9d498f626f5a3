"""The two palettes. One color means one thing everywhere."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

RESOURCES = Path(str(files("cachewright.resources")))


@dataclass(frozen=True, slots=True)
class Colors:
    window: str
    card: str
    sunken: str
    border: str
    text: str
    muted: str
    accent: str  # as text or an outline
    accent_fill: str  # behind white text
    accent_soft: str
    danger: str
    danger_soft: str
    danger_border: str
    good: str
    warning: str
    warning_soft: str
    read: str
    written: str
    plain: str
    stranded: str
    storage: str
    output: str


LIGHT = Colors(
    window="#f3f4f7", card="#ffffff", sunken="#f1f3f7", border="#dfe3ea",
    text="#1b2236", muted="#5f6980",
    accent="#3558d9", accent_fill="#3558d9", accent_soft="#ebf0ff",
    danger="#c9352f", danger_soft="#fff5f4", danger_border="#f3c6c1",
    good="#0b7d72", warning="#94600a", warning_soft="#fdf3df",
    read="#12988b", written="#f0a92e", plain="#c2c8d4", stranded="#d6403a",
    storage="#9a7bdc", output="#55648a",
)  # fmt: skip
DARK = Colors(
    window="#12151d", card="#1b202b", sunken="#252b39", border="#313848",
    text="#e7eaf1", muted="#9aa4b9",
    accent="#8aa4ff", accent_fill="#4466e6", accent_soft="#232e52",
    danger="#ff8078", danger_soft="#2f2026", danger_border="#63363a",
    good="#3ccdbd", warning="#f2bb5a", warning_soft="#352c1b",
    read="#17a395", written="#e3a133", plain="#566077", stranded="#e5453e",
    storage="#a58be3", output="#93a3cc",
)  # fmt: skip

_current: Colors | None = None


def colors() -> Colors:
    """Read at paint time. Widgets that store colors redo them on QEvent.PaletteChange."""
    return _current or LIGHT


@cache
def font(pixels: int = 13, *, bold: bool = False) -> QFont:
    """Shared, so copy it before changing it."""
    result = QFont("Inter")
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


def code_font(pixels: int = 13) -> QFont:
    """Bundled for its line spacing, which Qt's plain text editor can take only from the font."""
    result = QFont("JetBrains Mono")
    result.setFeature(QFont.Tag("calt"), 0)  # a ligature would show != as a character it is not
    result.setPixelSize(pixels)
    return result


@cache
def prepare_application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    for file in (RESOURCES / "fonts").glob("*.?tf"):
        QFontDatabase.addApplicationFont(str(file))
    application.setStyle("Fusion")
    application.setFont(font())
    return application


def apply_theme(name: str) -> None:
    """light, dark, or system."""
    global _current
    application = prepare_application()
    if name not in ("light", "dark"):
        name = "dark" if application.styleHints().colorScheme() is Qt.ColorScheme.Dark else "light"
    chosen = DARK if name == "dark" else LIGHT
    if chosen is not _current:
        _current = chosen
        application.setPalette(_palette(chosen))
        sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
        icons = (RESOURCES / "icons").as_posix()
        application.setStyleSheet(sheet.substitute(asdict(chosen), icons=icons))
    # A first style sheet, or a change of the desktop's theme, brings back its font for each class.
    application.setFont(font())


def _palette(c: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.card), QColor(c.window))
    for color, roles in (
        (c.card, (role.Base, role.Button, role.ToolTipBase)),
        (c.sunken, (role.AlternateBase,)),
        (c.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent_fill, (role.Highlight, role.Accent)),
        ("#ffffff", (role.HighlightedText,)),
        (c.accent, (role.Link,)),
        (c.border, (role.Mid, role.Dark, role.Light, role.Midlight)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.muted))
    return palette
