"""What the window remembers between runs."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette

from ganscope.engines.files import user_folder

THEMES = ("System", "Light", "Dark")
_MOST_RECENT = 8


def preferences() -> QSettings:
    return QSettings(str(user_folder("window.ini")), QSettings.Format.IniFormat)


def remembered(name: str, default: str = "") -> str:
    return str(preferences().value(name, default))


def recent_cases() -> list[str]:
    return [path for path in remembered("recent").split("\n") if path]


def remember_case(path: str) -> None:
    preferences().setValue(
        "recent", "\n".join([path, *(other for other in recent_cases() if other != path)][:_MOST_RECENT])
    )


def apply_theme(theme: str) -> None:
    preferences().setValue("theme", theme)
    # Some Linux desktops ignore a request for a colour scheme; every one obeys a palette.
    palettes = {"Light": ("#efefef", "#ffffff", "#f7f7f7"), "Dark": ("#35383d", "#232529", "#2b2e33")}
    palette = QPalette()
    if theme in palettes:
        window, base, alternate = map(QColor, palettes[theme])
        palette = QPalette(window, window)
        palette.setColor(QPalette.ColorRole.Base, base)
        palette.setColor(QPalette.ColorRole.AlternateBase, alternate)
        palette.setColor(QPalette.ColorRole.Highlight, QColor("#2f6fb5"))
        palette.setColor(QPalette.ColorRole.HighlightedText, Qt.GlobalColor.white)
        palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("#8a8f98"))
    QGuiApplication.setPalette(palette)


def outcome_colour(outcome: str) -> QColor:
    """Clearing a picture is grey-blue, not green: it vouches for nothing."""
    colours = {
        "likely_generated": ("#c62828", "#ff8a80"),
        "inconclusive": ("#946200", "#ffcc66"),
        "no_artifacts_found": ("#3d5a75", "#a6c4e0"),
    }
    dark = QGuiApplication.palette().window().color().lightness() < 128
    return QColor(colours.get(outcome, ("#6b7078", "#a0a5ad"))[dark])
