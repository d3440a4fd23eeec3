"""The light and dark themes."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from ganscope.app.gui.kit.preferences import remember, remembered
from ganscope.resources import RESOURCES

THEMES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    stage: str  # Behind pictures: neutral, so that it tints none of them.
    tile: str
    hover: str
    line: str
    text: str
    muted: str
    disabled: str
    accent: str
    selected: str
    notice: str
    likely_generated: str
    inconclusive: str
    no_artifacts_found: str  # Grey-blue and not green, since clearing a picture vouches for nothing.


LIGHT = Colours(
    window="#f3f4f6",
    panel="#ffffff",
    stage="#e4e5e7",
    tile="#ffffff",
    hover="#e2e5ea",
    line="#cfd3da",
    text="#1b1f24",
    muted="#5a626d",
    disabled="#a3a9b2",
    accent="#1f66c1",
    selected="#d3e3f8",
    notice="#fff1c9",
    likely_generated="#c0271f",
    inconclusive="#8a5a00",
    no_artifacts_found="#3d5a75",
)
DARK = Colours(
    window="#26282c",
    panel="#1e2023",
    stage="#151617",
    tile="#2c2f34",
    hover="#363a40",
    line="#3f434a",
    text="#e4e6ea",
    muted="#a0a6b0",
    disabled="#666b74",
    accent="#3474cc",
    selected="#24405f",
    notice="#4a3d17",
    likely_generated="#ff8a80",
    inconclusive="#f2c261",
    no_artifacts_found="#a6c4e0",
)
# Icons hold these two objects and read them at each paint, so changing them in place recolours every icon.
ICON_COLOUR, DISABLED_ICON_COLOUR = QColor(LIGHT.text), QColor(LIGHT.disabled)


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def outcome_colour(outcome: str, among: Colours | None = None) -> QColor:
    among = among or colours()
    return QColor(getattr(among, outcome, among.muted))


def choose_theme(theme: str) -> None:
    remember("theme", theme)
    apply_theme()


def apply_theme() -> None:
    theme = remembered("theme", "System")
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if theme == "Dark" or (theme == "System" and system_is_dark) else LIGHT
    ICON_COLOUR.setRgb(QColor(chosen.text).rgb())
    DISABLED_ICON_COLOUR.setRgb(QColor(chosen.disabled).rgb())
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    # Some Linux desktops ignore a request for a colour scheme; every one obeys a palette.
    application.setPalette(_palette(chosen))
    sheet = Template((RESOURCES / "window.qss").read_text("utf-8")).substitute(asdict(chosen))
    if sheet != application.styleSheet():
        application.setStyleSheet(sheet)


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.window), QColor(chosen.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    roles = dict.fromkeys(texts, chosen.text) | {
        role.Base: chosen.panel,
        role.AlternateBase: chosen.window,
        role.ToolTipBase: chosen.panel,
        role.Highlight: chosen.accent,
        role.Accent: chosen.accent,
        role.HighlightedText: "#ffffff",
        role.PlaceholderText: chosen.muted,
    }
    for name, colour in roles.items():
        palette.setColor(name, QColor(colour))
    for name in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor(chosen.disabled))
    return palette
