"""A report's figure of one file: the picture, its spectrum and its aligned face."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ganscope.app.casework.preview import Preview
from ganscope.engines.landmarks.alignment import OUTLINES
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.problems import Problem
from ganscope.engines.record import Face, Record
from ganscope.engines.spectrum.display import TICKS, marks, mean_power

FIGURE_INCHES = (9.0, 3.0)


def item_figure(preview: Preview, record: Record, reference: FaceReference | None) -> bytes:
    figure = Figure(FIGURE_INCHES, dpi=130)
    _draw_picture(figure.add_axes((0.0, 0.1, 0.31, 0.8)), preview, record)
    _draw_spectrum(figure.add_axes((0.355, 0.1, 0.31, 0.8)), preview, record)
    if record.faces and reference:
        _draw_face(figure.add_axes((0.72, 0.1, 0.27, 0.8)), record.faces[0], reference)
    elif record.frames:
        _draw_timeline(figure.add_axes((0.77, 0.18, 0.22, 0.72)), record)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="jpeg", pil_kwargs={"quality": 85})
    return buffer.getvalue()


def _draw_picture(axes: Axes, preview: Preview, record: Record) -> None:
    width, height = preview.image.size
    axes.imshow(preview.rendered(400), extent=(-0.5, width - 0.5, height - 0.5, -0.5))
    for face in record.faces:
        axes.plot(*np.array(face.landmarks).T, ".", color="#00e5ff", markersize=2, scalex=False, scaley=False)
    axes.set_title(
        "Picture" if record.shown_seconds is None else f"Frame at {record.shown_seconds:.1f} s", fontsize=9, y=1
    )
    axes.set_axis_off()


def _draw_spectrum(axes: Axes, preview: Preview, record: Record) -> None:
    try:
        power = mean_power(preview.image, residual=True)
    except Problem:
        axes.set_axis_off()
        return
    low, high = power.levels()
    shown = axes.imshow(power.decibels, cmap="magma", vmin=low, vmax=high, extent=(0, 1, 1, 0))
    found = [mark for mark in marks(record.spectrum.peaks if record.spectrum else []) if mark.prominence_db is not None]
    for marker, colour, eighths in (("o", "#00e5ff", False), ("s", "#bbbbbb", True)):
        places = np.reshape([(mark.x, mark.y) for mark in found if (mark.kind == "eighth") == eighths], (-1, 2))
        axes.scatter(
            places[:, 0],
            places[:, 1],
            s=45 if eighths else 110,
            marker=marker,
            facecolors="none",
            edgecolors=colour,
            linewidths=0.9,
            clip_on=False,
        )
    axes.set_xticks(list(TICKS), list(TICKS.values()), fontsize=7)
    axes.set_yticks(list(TICKS), list(TICKS.values()), fontsize=7)
    axes.set_title("Spectrum of the noise (dB)", fontsize=9, y=1.01)
    axes.figure.colorbar(shown, ax=axes, fraction=0.05, pad=0.04).ax.tick_params(labelsize=7)


def _draw_face(axes: Axes, face: Face, reference: FaceReference) -> None:
    aligned, unusual = reference.compare(face.landmarks)
    for chain in OUTLINES:
        axes.plot(*reference.real_mean[chain].T, color="#cccccc", linewidth=3)
    axes.plot(*aligned[~unusual].T, ".", color="#0b62c4", markersize=4)
    axes.plot(*aligned[unusual].T, "D", color="#c62828", markersize=3.5)
    axes.set(xlim=(-0.1, 1.1), ylim=(1.1, -0.1), aspect="equal")
    axes.set_title("Largest face over the mean real face", fontsize=9, y=1)
    axes.set_axis_off()


def _draw_timeline(axes: Axes, record: Record) -> None:
    scores = np.array([frame.score for frame in record.frames], float)
    axes.plot([frame.seconds for frame in record.frames], scores, ".-", color="#0b62c4")
    axes.set_ylim(-0.03, 1.03)
    axes.tick_params(labelsize=7)
    axes.set_xlabel("Seconds", fontsize=7)
    axes.set_title("Frame scores", fontsize=9)
