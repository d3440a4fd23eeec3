"""Icons, by their names in Material Design Icons. Loading their fonts is slow, so the start page does without."""

from functools import cache

import qtawesome
from PySide6.QtGui import QIcon

from ganscope.app.gui.kit.theme import DISABLED_ICON_COLOUR, ICON_COLOUR


@cache
def icon(name: str, colour: str | None = None) -> QIcon:
    """Without a colour, it follows the theme."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or ICON_COLOUR, color_disabled=DISABLED_ICON_COLOUR)
