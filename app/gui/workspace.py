"""The four panes, and how they follow the selected file."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from ganscope.app.casework.integrity import check
from ganscope.app.casework.rows import Review, Row
from ganscope.app.file_facts import file_facts
from ganscope.app.gui.face_view import FaceView
from ganscope.app.gui.image_view import ImageView
from ganscope.app.gui.jobs import Background
from ganscope.app.gui.preferences import preferences
from ganscope.app.gui.previews import BUDGET_PIXELS, Previews, Shown
from ganscope.app.gui.session import Session
from ganscope.app.gui.spectrum_view import SpectrumView
from ganscope.app.gui.timeline import Timeline
from ganscope.app.gui.triage_panel import TriagePanel
from ganscope.app.gui.verdict_card import VerdictCard
from ganscope.app.gui.widgets import Facts, column
from ganscope.engines.files import printable
from ganscope.engines.landmarks.reference import FaceReference
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.spectrum.display import mean_power

_METADATA_CAUTION = "Anyone can write or remove metadata. None of it affects the score."


class Workspace(QSplitter):
    def __init__(self, session: Session) -> None:
        super().__init__(childrenCollapsible=False)
        self.background = Background(self)
        self.background.failed.connect(session.failed)
        self.record: Record | None = None
        self._session = session
        self._row: Row | None = None
        self._shown: Shown | None = None
        self._seconds: float | None = None
        self._previews = Previews()
        self.triage, self.timeline, self.card = TriagePanel(), Timeline(), VerdictCard(self.mark)
        self.image, self.spectrum = ImageView(self.background), SpectrumView(self.background)
        self.face, self.file = FaceView(), Facts("File")
        self.tabs = QTabWidget(documentMode=True)
        for name, view in (("Spectrum", self.spectrum), ("Face", self.face), ("File", self.file)):
            self.tabs.addTab(view, name)
        picture = QWidget()
        column(self.image, self.timeline, parent=picture, grow=self.image).setContentsMargins(0, 0, 0, 0)
        for index, (pane, stretch) in enumerate(((self.triage, 0), (picture, 1), (self.tabs, 1), (self.card, 0))):
            self.addWidget(pane)
            self.setStretchFactor(index, stretch)
        if not self.restoreState(preferences().value("panes", b"")):  # type: ignore[arg-type]
            self.setSizes([308, 360, 390, 290])
        self._note_pause = QTimer(self, singleShot=True, interval=1000)
        self._note_pause.timeout.connect(self.save_note)
        self.card.note.textChanged.connect(self._note_pause.start)
        self.triage.current_changed.connect(self._show_current)
        self.image.region_changed.connect(self._show_spectrum)
        self.timeline.frame_chosen.connect(self._load)
        session.reloaded.connect(self._reset)
        session.changed.connect(self._update)
        session.opened.connect(self.triage.select)
        self._reset([])

    def mark(self, review: Review) -> None:
        """Mark the selection and, if it is one file, go on to the next."""
        if rows := self.triage.selected():
            self.card.show_review(self.triage.current)
            self._session.set_review(rows, review)
            if len(rows) == 1 and review:
                self.triage.step(1)

    def save_note(self) -> None:
        text = self.card.note.toPlainText()
        if self._row and self.card.note.document().isModified():
            if text != self._row.note:
                self._session.set_note(self._row, text)
            self.card.note.document().setModified(False)

    def shut_down(self) -> None:
        preferences().setValue("panes", self.saveState())
        self.triage.remember_layout()
        self._note_pause.stop()
        self.background.close()
        self.triage.thumbnails.background.close()

    def _reset(self, rows: list[Row]) -> None:
        self._row = None
        self.face.set_reference(FaceReference.of(self._session.settings.by_kind["landmarks"]))
        self.triage.reset(rows)

    def _update(self, rows: list[Row]) -> None:
        self.triage.update_rows(rows)
        before, now = self._row, self.triage.current
        if before and now and before.id == now.id and before != now:
            self._row = now
            if replace(now, review=before.review, note=before.note) != before:
                self._show_findings()
            self.card.show_review(now)

    def _show_current(self) -> None:
        try:
            self.save_note()
        except Problem as problem:
            # Moving on would throw the note away.
            self._session.failed.emit(f"The note was not saved. {problem}")
            if self._row and self._row.id != self.triage.current_id:
                QTimer.singleShot(0, self, partial(self.triage.select, self._row.id))
            return
        self._row = row = self.triage.current
        self.card.note.setPlainText(row.note if row else "")
        if row:
            self._session.hurry(row)
        self._show_findings()

    def _show_findings(self) -> None:
        row = self._row
        record = row and self._session.record(row)
        self.record = record = replace(record, path=printable(row.path)) if row and record else None
        self.card.show_verdict(row, record, earlier=self._session.earlier is not None)
        self.timeline.show_record(record)
        self.file.show_facts(file_facts(record) if record else (), _METADATA_CAUTION if row and row.judged else "")
        self.image.title.setText(row.name if row else "")
        summaries = {result.engine: result.summary for result in record.engines} if record else {}
        self.face.show_faces(record.faces if record else [], summaries.get("landmarks", ""))
        if row and record and row.judged:
            self._load(record.shown_seconds)
        else:
            waiting = "That scan did not reach this file." if self._session.earlier else "Analysing…"
            self._clear_pixels((row.error or waiting) if row else "")

    def _clear_pixels(self, message: str) -> None:
        self._shown = None
        self.background.forget("picture")
        self.background.forget("next")
        self.image.clear(message)
        self.spectrum.clear("")

    def _load(self, seconds: float | None) -> None:
        # Cleared first: one file's picture must never stand beside another's verdict.
        self._clear_pixels("")
        self._seconds = seconds
        if row := self._row:
            self.background.run(
                "picture", lambda: self._previews.get(row, seconds), self._show_pixels, self._unshowable
            )

    def _unshowable(self, cause: str) -> None:
        self.image.clear(cause)
        if self._row and check(self._session.require_case(), self._row) != self._row.integrity:
            self._session.refresh([self._row])

    def _show_pixels(self, shown: Shown) -> None:
        self._shown = shown
        self.image.show_picture(shown.preview, shown.overview, self._findings() or Record(path=""))
        self._show_spectrum()
        following = self.triage.neighbour(1)
        record = self._session.record(following) if following and following.judged else None
        if (
            following
            and record
            and not record.frames
            and (record.width or 0) * (record.height or 0) <= BUDGET_PIXELS / 2
        ):
            self.background.run("next", lambda: self._previews.get(following, None), lambda _: None, lambda _: None)

    def _findings(self) -> Record | None:
        """A video's record holds the tiles, peaks and faces of one frame, which fit no other."""
        return self.record if self.record and self._seconds == self.record.shown_seconds else None

    def _show_spectrum(self) -> None:
        if shown := self._shown:
            record = self._findings()
            if box := self.image.region_box():
                self.spectrum.show_source("Region", partial(mean_power, shown.preview.image, box=box))
            else:
                self.spectrum.show_source(
                    "Whole picture", shown.power, record.spectrum.peaks if record and record.spectrum else None
                )
