"""A spectrum beside a typical real photo's, with its controls and its profiles."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.controls import choice, slider, toggle
from ganscope.app.gui.kit.layout import column, holding, row, styled
from ganscope.app.gui.kit.plots import GREY, HEAT, SERIES, Plot
from ganscope.app.gui.kit.text import OneLine, hint
from ganscope.app.gui.views.spectrum_map import SpectrumMap
from ganscope.app.wording import counted
from ganscope.engines.record import Peak, Record, Region
from ganscope.engines.regions.worst import worst_region
from ganscope.engines.spectrum.display import CHANNELS, TICKS, Power, typical_power

# Given a channel and whether to use the residual.
PowerSource = Callable[[str, bool], Power]
_KEY = "Cycles a pixel.  ○ up-sampling  □ JPEG's grid  ◇ decoder's grid  +n peak in dB"
_LEAST_MAP_HEIGHT = 198
_COLOUR_BAR_WIDTH = 44


def peaks_of(record: Record, region: Region | None = None) -> list[Peak] | None:
    """The engines' own peaks, if they were measured on that region, or with None on the whole picture."""
    worst = worst_region(record)
    measured_on = None if worst and worst.kind == "span" else worst
    return [*record.spectrum.peaks, *record.decoder_peaks] if record.spectrum and region is measured_on else None


class SpectrumView(QWidget):
    def __init__(self, background: Background, with_typical: bool = True, with_profiles: bool = True) -> None:
        super().__init__()
        self._background, self._request_name = background, f"spectrum {id(self)}"
        self._source: PowerSource | None = None
        self._title = ""
        self._peaks: list[Peak] | None = None
        self.channel = choice("Channel", list(CHANNELS), self._request)
        self.residual = toggle("Noise only", "Remove the scene, so that faint peaks stand out", self._request)
        self.contrast = slider("Contrast", 0, 100, 50, lambda _: self._set_levels())
        self.map, self.typical = SpectrumMap("Spectrum"), SpectrumMap("A typical real photo's spectrum")
        self.map.link(self.typical)
        self.caption, self.readout = OneLine(), styled(OneLine(_KEY), "muted")
        for spectrum in (self.map, self.typical):
            spectrum.setMinimumHeight(_LEAST_MAP_HEIGHT)
            spectrum.pointed_at.connect(lambda text: self.readout.setText(text or _KEY))
        self._bar = self._colour_bar(self.typical if with_typical else self.map)
        self.profiles = self._build_profiles()
        self.curves = {
            name: self.profiles.line(colour, name)
            for name, colour in zip(("Radial", "Horizontal", "Vertical"), SERIES, strict=False)
        }
        self.typical_curve = self.profiles.line(GREY, "Typical, radial" if with_typical else None, dashed=True)
        own = holding(column(self.caption, self.map, grow=self.map, gap=0))
        reference = holding(column(OneLine("A typical real photo"), self.typical, grow=self.typical, gap=0))
        self.maps = row(own, reference)
        self.maps.setStretch(0, 10)
        self.maps.setStretch(1, 12)
        controls = row(self.channel, self.residual, hint("Contrast", wrap=False), self.contrast, grow=self.contrast)
        column(self.maps, self.readout, controls, self.profiles, parent=self, grow=self.maps, margin=6, gap=2)
        reference.setVisible(with_typical)
        self.profiles.setVisible(with_profiles)
        self.typical_curve.setVisible(with_typical)
        self.clear("")

    @property
    def power(self) -> Power | None:
        return self.map.power

    def clear(self, message: str) -> None:
        self._source = None
        self._background.forget(self._request_name)
        self._blank(message)

    def show_source(self, title: str, source: PowerSource, peaks: list[Peak] | None = None) -> None:
        """`peaks` are the engine's own; without them, the shown spectrum is measured."""
        self._title, self._source, self._peaks = title, source, peaks
        self._request()

    def _colour_bar(self, beside: SpectrumMap) -> pg.ColorBarItem:
        bar = pg.ColorBarItem(colorMap=HEAT, interactive=False, width=8, colorMapMenu=False)
        bar.setImageItem([self.map.picture, self.typical.picture], insert_in=beside.plotItem)
        bar.axis.setStyle(tickFont=beside.themed_axes[0].style["tickFont"], maxTickLevel=0)
        bar.axis.setWidth(24)
        beside.sides_width += _COLOUR_BAR_WIDTH
        beside.themed_axes.append(bar.axis)
        beside.follow_theme()
        return bar

    def _build_profiles(self) -> Plot:
        plot = Plot("Profiles", "Cycles a pixel", "dB")
        plot.legend(columns=2)
        plot.setFixedHeight(150)
        plot.themed_axes[0].setTicks([[(position - 0.5, text) for position, text in TICKS.items()]])
        plot.setXRange(0, 0.5)
        return plot

    def _blank(self, message: str) -> None:
        self.caption.setText(message)
        self.map.blank()
        for curve in self.curves.values():
            # Only new data, and not `clear`, makes the plot draw itself again.
            curve.setData([], [])

    def _request(self) -> None:
        if source := self._source:
            shown_as = self.channel.currentText(), self.residual.isChecked()
            self._background.run(
                self._request_name,
                lambda: (source(*shown_as), typical_power(*shown_as)),
                lambda powers: self._show(*powers),
                self._blank,
            )

    def _show(self, power: Power, typical: Power) -> None:
        self.map.show_power(power, power.peaks() if self._peaks is None else self._peaks)
        for name, curve in power.profiles().items():
            self.curves[name].setData(*curve)
        if typical is not self.typical.power:
            self.typical.show_power(typical, [])
            self.typical_curve.setData(*typical.profiles()["Radial"])
        self._set_levels()
        self.caption.setText(f"{self._title}: {counted(power.tiles, 'tile')} of {len(power.half)} px")

    def _set_levels(self) -> None:
        """One range for both, so that a colour means the same in each."""
        if self.power:
            self._bar.setLevels(self.power.levels(self.contrast.value() / 100))
