"""Matplotlib and its fonts, imported where no evidence can configure it."""

from contextlib import chdir
from pathlib import Path

from ganscope.resources import RESOURCES

# On import, it obeys a `matplotlibrc` in the current folder, which may be a suspect's.
with chdir(RESOURCES):
    from matplotlib import font_manager, ft2font, get_data_path
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["BOLD_FONT_FILE", "REGULAR_FONT_FILE", "Axes", "Figure", "font_manager", "ft2font"]
_FONTS = Path(get_data_path()) / "fonts" / "ttf"
REGULAR_FONT_FILE, BOLD_FONT_FILE = _FONTS / "DejaVuSans.ttf", _FONTS / "DejaVuSans-Bold.ttf"
