"""What the window remembers between runs."""

from PySide6.QtCore import QByteArray, QSettings

from ganscope.engines.files import user_folder

_MOST_RECENT = 8


def _preferences() -> QSettings:
    return QSettings(str(user_folder("window.ini")), QSettings.Format.IniFormat)


def remember(name: str, value: str | int | QByteArray) -> None:
    _preferences().setValue(name, value)


def remembered(name: str, default: str = "") -> str:
    return str(_preferences().value(name, default))


def remembered_state(name: str) -> QByteArray:
    """What a widget's `saveState` or `saveGeometry` gave."""
    state = _preferences().value(name)
    return state if isinstance(state, QByteArray) else QByteArray()


def recent_cases() -> list[str]:
    return [path for path in remembered("recent").split("\n") if path]


def remember_case(path: str) -> None:
    others = [other for other in recent_cases() if other != path]
    remember("recent", "\n".join([path, *others][:_MOST_RECENT]))
