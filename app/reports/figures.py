"""An exhibit's figure: the spectrum beside a real photo's, and the aligned face or the video's scores."""

import io

import numpy as np

from ganscope.app.casework.preview import Preview
from ganscope.app.reports.blocks import COLOURS, Illustration
from ganscope.app.reports.naming import joined
from ganscope.app.reports.plotting import Axes, Figure
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.problems import Problem
from ganscope.engines.record import Face, Record
from ganscope.engines.regions.worst import worst_region
from ganscope.engines.spectrum.display import TICKS, Power, marks, mean_power, typical_power

_INCHES = (9.0, 2.15)
_BLUE, _RED = "#0b62c4", COLOURS["likely_generated"]


def evidence_figure(preview: Preview, record: Record, reference: FaceReference | None) -> Illustration | None:
    figure = Figure(_INCHES, dpi=150)
    if record.spectrum:
        _draw_spectra(figure, preview, record)
    left = 0.62 if figure.axes else 0.05
    if record.frames:
        _draw_timeline(figure.add_axes((left + 0.03, 0.2, 0.96 - left, 0.68)), record)
    elif record.faces and reference:
        _draw_face(figure.add_axes((left, 0.05, 0.3, 0.83)), record.faces[0], reference)
    if not figure.axes:
        return None
    buffer = io.BytesIO()
    figure.savefig(buffer, format="jpeg", pil_kwargs={"quality": 88})
    return Illustration(buffer.getvalue(), joined((axes.get_title() for axes in figure.axes), "; "))


def legend(record: Record) -> str:
    sentences = (
        record.spectrum
        and "Spectra are in cycles a pixel. Rings mark peaks where up-sampling puts them, and squares peaks on "
        "JPEG's grid; real photos have some of both.",
        record.decoder_peaks and "Triangles mark the grid of a generator's decoder.",
        record.faces
        and not record.frames
        and "Diamonds mark landmarks that lie unusually far from where real faces have them.",
    )
    return joined(sentences, " ")


def _draw_spectra(figure: Figure, preview: Preview, record: Record) -> None:
    # The record's peaks were measured on this part.
    worst = worst_region(record)
    box = worst.box if worst and worst.kind != "span" else None
    try:
        power = mean_power(preview.image, residual=True, box=box)
    except Problem:
        return
    own, typical = (figure.add_axes((left, 0.11, 0.185, 0.77)) for left in (0.04, 0.3))
    levels = power.levels()
    _draw_power(own, power, levels, "Its worst part's noise spectrum" if box else "Its noise spectrum")
    _draw_power(typical, typical_power(residual=True), levels, "A real photo's")
    scale = figure.colorbar(own.images[0], figure.add_axes((0.5, 0.11, 0.01, 0.77)))
    scale.ax.tick_params(labelsize=7)
    scale.set_label("dB", fontsize=7)
    found = [mark for mark in marks(record.spectrum.peaks if record.spectrum else []) if mark.prominence_db is not None]
    for mark in found:
        marker, colour, size = ("s", "#bbbbbb", 5) if mark.kind == "eighth" else ("o", "#00e5ff", 8)
        own.plot(mark.x, mark.y, marker, color=colour, markersize=size, fillstyle="none", clip_on=False)
    for peak in record.decoder_peaks:
        own.plot([peak.x, 1 - peak.x], [peak.y, 1 - peak.y], "^", color="#7cff6b", markersize=7, fillstyle="none")


def _draw_power(axes: Axes, power: Power, levels: tuple[float, float], title: str) -> None:
    axes.imshow(power.decibels, cmap="magma", vmin=levels[0], vmax=levels[1], extent=(0, 1, 1, 0))
    axes.set_xticks(list(TICKS), list(TICKS.values()), fontsize=7)
    axes.set_yticks(list(TICKS), list(TICKS.values()), fontsize=7)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.set_title(title, fontsize=8.5, y=1)


def _draw_face(axes: Axes, face: Face, reference: FaceReference) -> None:
    aligned, unusual = reference.compare(face.landmarks)
    for chain in OUTLINES:
        axes.plot(*reference.real_mean[chain].T, color="#cccccc", linewidth=3)
    axes.plot(*aligned[~unusual].T, ".", color=_BLUE, markersize=4)
    axes.plot(*aligned[unusual].T, "D", color=_RED, markersize=3.5)
    axes.set(xlim=(-0.1, 1.1), ylim=(1.1, -0.1), aspect="equal")
    axes.set_title("Its largest face over the mean real face", fontsize=8.5, y=1)
    axes.set_axis_off()


def _draw_timeline(axes: Axes, record: Record) -> None:
    scores = np.array([frame.score for frame in record.frames], float)
    axes.plot([frame.seconds for frame in record.frames], scores, ".-", color=_BLUE)
    spans = [one for one in record.regions if one.kind == "span" and one.verdict == "likely_generated"]
    for span in spans:
        axes.axvspan(span.from_seconds or 0, span.to_seconds or 0, color=_RED, alpha=0.2, linewidth=0)
    axes.set_ylim(-0.03, 1.03)
    axes.tick_params(labelsize=7)
    axes.set_xlabel("Seconds", fontsize=7, labelpad=1)
    axes.set_title("Frame scores, with accused spans shaded" if spans else "Frame scores", fontsize=8.5, y=1)
