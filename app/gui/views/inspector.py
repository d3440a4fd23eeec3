"""The Inspect mode: one file's picture, with its verdict and the views of its evidence beside it."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from ganscope.app.casework.integrity import check
from ganscope.app.casework.rows import INTEGRITY, Row
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.controls import toggle
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.kit.layout import column, holding, scrolling, styled
from ganscope.app.gui.kit.preferences import remember, remembered_state
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.views.face_view import FaceView
from ganscope.app.gui.views.file_view import FileView
from ganscope.app.gui.views.focus import Focus
from ganscope.app.gui.views.image_view import ImageView
from ganscope.app.gui.views.loading import BUDGET_PIXELS, Loaded, RecentPictures
from ganscope.app.gui.views.noise_view import NoiseView
from ganscope.app.gui.views.spectrum_view import SpectrumView
from ganscope.app.gui.views.timeline import Timeline
from ganscope.app.gui.views.verdict_card import VerdictCard
from ganscope.engines.files import displayable
from ganscope.engines.landmarks.description import LANDMARKS
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.record import Record


class Inspector(QSplitter):
    def __init__(self, session: Session, film_strip: QWidget, following: Callable[[], Row | None]) -> None:
        """`following` gives the file that is likely to be shown next, which is decoded ahead."""
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.background = Background(self)
        self.background.failed.connect(session.failed)
        self.row: Row | None = None
        self.record: Record | None = None
        self._session, self._following = session, following
        self._pictures = RecentPictures()
        self.image, self.timeline, self.card = ImageView(self.background), Timeline(), VerdictCard()
        self.spectrum, self.face = SpectrumView(self.background), FaceView()
        self.noise, self.file = NoiseView(self.image.canvas), FileView(self.background)
        self.focus = Focus(session, self.background, self.image, self.card, self.spectrum, self.face)
        self.views = {"Spectrum": self.spectrum, "Face": self.face, "Noise": self.noise, "File": self.file}
        self.tabs = QTabWidget()
        for name, view in self.views.items():
            self.tabs.addTab(scrolling(view, name), name)
        self.enlarge = toggle("", "Give this view the whole side", self._enlarge, icon("arrow-expand-vertical"))
        self.tabs.setCornerWidget(self.enlarge)
        self.side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.side.addWidget(self.card)
        self.side.addWidget(styled(holding(column(self.tabs)), "panel"))
        self.side.setMinimumWidth(440)
        self.addWidget(holding(column(self.image, self.timeline, film_strip, grow=self.image, gap=0)))
        self.addWidget(self.side)
        self.setStretchFactor(0, 2)
        self.setStretchFactor(1, 1)
        for name, splitter, sizes in (("inspect", self, [830, 536]), ("side", self.side, [290, 280])):
            if not splitter.restoreState(remembered_state(name)):
                splitter.setSizes(sizes)
        self.timeline.frame_chosen.connect(self._load)
        self.image.region_selected.connect(self._go_to_region)
        session.reloaded.connect(self._take_up_models)
        self.show_row(None)

    def show_row(self, row: Row | None) -> None:
        """A change to the analyst's own marks leaves the picture, its zoom and the selected part as they are."""
        before, self.row = self.row, row
        if before and row and _without_marks(before) == _without_marks(row):
            self.focus.refresh(row)
            return
        record = self._session.record(row) if row else None
        self.record = record = replace(record, path=displayable(row.path)) if row and record else None
        self.image.title.setText(row.name if row else "")
        self.focus.show_file(row, record, self._cautions(row) if row else [])
        self.timeline.show_record(record, self.focus.regions)
        if row and record and row.judged and record.width:
            self._load(record.shown_seconds)
        else:
            self._clear_pixels(self._why_no_picture(row) if row else "")

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self.views).index(name))

    def shut_down(self) -> None:
        remember("inspect", self.saveState())
        remember("side", self.side.saveState())
        self.background.close()
        self.noise.background.close()

    def _take_up_models(self) -> None:
        self.show_row(None)
        model, earlier = self._session.settings.by_kind[LANDMARKS.name], self._session.earlier
        self.face.use_reference(FaceReference.of(model))
        self.face.use_model(None if earlier and model.used not in earlier.models else model)

    def _cautions(self, row: Row) -> list[str]:
        cautions = [INTEGRITY[row.integrity]] if row.integrity in INTEGRITY else []
        if self.record and self._session.earlier:
            cautions.append("An earlier result, not from the models in use.")
        if row.preliminary:
            cautions.append("Preliminary: only the quick pass has run.")
        return cautions

    def _why_no_picture(self, row: Row) -> str:
        if row.judged:
            return "This file holds pictures. Each has a row of its own."
        return row.error or ("That scan did not reach this file." if self._session.earlier else "Analysing…")

    def _clear_pixels(self, message: str) -> None:
        self.background.forget("picture")
        self.background.forget("next")
        self._say(message)
        self.focus.show_pixels(None, None)
        self.noise.show_source(None)
        self.file.show_file(self.record)

    def _say(self, message: str) -> None:
        """In place of the picture. A message means that none is coming, so no empty axes are left standing."""
        self.image.clear(message)
        for view in (self.spectrum, self.noise):
            view.setHidden(bool(message))

    def _load(self, seconds: float | None) -> None:
        # Cleared first: one file's picture must never stand beside another's verdict.
        self._clear_pixels("")
        self.timeline.point_at(seconds)
        if self.row:
            loading = partial(self._pictures.load, self.row, seconds)
            self.background.run("picture", loading, partial(self._show_pixels, seconds), self._unshowable)

    def _unshowable(self, cause: str) -> None:
        self._say(cause)
        if self.row and check(self._session.require_case(), self.row) != self.row.integrity:
            self._session.refresh([self.row.id, self.row.outer or self.row.id])

    def _show_pixels(self, seconds: float | None, loaded: Loaded) -> None:
        self.focus.show_pixels(loaded, seconds)
        self.noise.show_source(loaded.preview)
        self.file.show_file(self.record, loaded)
        row = self._following()
        if row and row.judged and not row.video and 0 < (row.width or 0) * (row.height or 0) <= BUDGET_PIXELS / 2:
            self.background.run("next", partial(self._pictures.load, row, None), lambda _: None, lambda _: None)

    def _go_to_region(self) -> None:
        """In a video, to the most suspicious frame of the selected span."""
        region = self.image.selected.region if self.image.selected else None
        if self.record and region and region.from_seconds is not None:
            start, end = region.from_seconds, region.to_seconds or region.from_seconds
            frames = [frame for frame in self.record.frames if start <= frame.seconds <= end]
            self._load(max(frames, key=lambda frame: frame.score or 0).seconds if frames else start)

    def _enlarge(self) -> None:
        self.card.setVisible(not self.enlarge.isChecked())


def _without_marks(row: Row) -> Row:
    return replace(
        row, finding="", finding_by="", verdict_seen="", source="", note="", tags=(), copies=0, signature=None
    )
