"""What the verdict, the spectrum and the face views describe: the whole file, one region, or a dragged area."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject

from ganscope.app.casework.rows import Row
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.controls import tool
from ganscope.app.gui.kit.icons import icon
from ganscope.app.gui.state.session import Session
from ganscope.app.gui.views.face_figures import lies_within
from ganscope.app.gui.views.face_view import FaceView
from ganscope.app.gui.views.image_view import ImageView
from ganscope.app.gui.views.layers import NamedRegion
from ganscope.app.gui.views.loading import Loaded
from ganscope.app.gui.views.spectrum_view import SpectrumView, peaks_of
from ganscope.app.gui.views.verdict_card import VerdictCard
from ganscope.engines.landmarks.description import LANDMARKS
from ganscope.engines.record import Box, Record
from ganscope.engines.regions.names import region_names
from ganscope.engines.spectrum.display import mean_power

_NOTHING = Record(path="")
_DRAGGED = "dragged area"
# The rates were measured on parts that nobody picked by eye.
_PICKED = "Trying many areas raises the chance of a false alarm above the stated rate."


class Focus(QObject):
    def __init__(
        self,
        session: Session,
        background: Background,
        image: ImageView,
        card: VerdictCard,
        spectrum: SpectrumView,
        face: FaceView,
    ) -> None:
        super().__init__(image)
        self._session, self._background = session, background
        self._image, self._card, self._spectrum, self._face = image, card, spectrum, face
        self.regions: list[NamedRegion] = []
        self._row: Row | None = None
        self._record: Record | None = None
        self._cautions: list[str] = []
        self._loaded: Loaded | None = None
        self._seconds: float | None = None
        self.area_record: Record | None = None
        self.back = tool("Whole file", "Back to the whole file's verdict (Esc)", self.widen, icon("arrow-left"))
        self.keep = tool("Keep in the case", "Keep this area and its verdict", self._keep, icon("pin-outline"))
        self.drop = tool("Drop from the case", "Drop this kept area", self._drop, icon("pin-off-outline"))
        for position, offer in enumerate((self.back, self.keep, self.drop)):
            card.offers.insertWidget(position, offer)
        image.region_selected.connect(self._show)
        image.map_wanted.connect(self._make_map)
        image.area_changed.connect(self._follow_area)
        image.area_settled.connect(self._judge_area)

    @property
    def narrowed(self) -> bool:
        return bool(self._image.selected or self._image.drag_area.isChecked())

    def widen(self) -> None:
        self._image.drag_area.setChecked(False)
        self._image.select(None)

    def show_file(self, row: Row | None, record: Record | None, cautions: list[str]) -> None:
        self._record, self._cautions, self._loaded = record, cautions, None
        self._image.clear("")
        self.widen()
        self.refresh(row)

    def refresh(self, row: Row | None) -> None:
        self._row = row
        record = self._record or _NOTHING
        self.regions = [NamedRegion(*named) for named in zip(region_names(record), record.regions, strict=True)]
        kept = self._session.case.marks.kept_regions(row.id) if row and self._session.case else []
        self.regions += [NamedRegion(f"kept area {number}", one.region, one) for number, one in enumerate(kept, 1)]
        self._image.show_regions(self.regions)
        self._show()

    def show_pixels(self, loaded: Loaded | None, seconds: float | None) -> None:
        self._loaded, self._seconds = loaded, seconds
        self._background.forget("map")
        if loaded:
            self._image.show_picture(loaded, self._frame_record, seconds)
        if self._image.drag_area.isChecked():
            self._follow_area()
        else:
            self._show_views()

    @property
    def _frame_record(self) -> Record:
        """A video's record holds the tiles, peaks and faces of one frame, which fit no other."""
        record = self._record or _NOTHING
        return record if not self._loaded or self._seconds == record.shown_seconds else _NOTHING

    @property
    def _box(self) -> Box | None:
        named = self._image.selected
        return self._image.area_box or (named.region.box if named else None)

    def _show(self) -> None:
        named, area = self._image.selected, self._image.area_box
        self.keep.setVisible(bool(self.area_record and self.area_record.regions) and self._session.writable)
        self.drop.setVisible(bool(named and named.kept) and self._session.writable)
        self.back.setVisible(bool(self._box))
        if area:
            self._show_area_verdict()
        elif named:
            self._show_region_verdict(named)
        else:
            self._show_file_verdict()
        self._show_views()

    def _show_views(self) -> None:
        self._show_faces(self.area_record or self._frame_record, self._box)
        self._show_spectrum(self._box)

    def _show_file_verdict(self) -> None:
        if self._record and self._record.verdict:
            self._card.show_record(self._record, self._cautions)
        else:
            row = self._row
            self._card.show_message(row.outcome if row else None, (row and row.error) or "", self._cautions)

    def _show_region_verdict(self, named: NamedRegion) -> None:
        cautions = list(self._cautions)
        if kept := named.kept:
            cautions.append(f"Chosen by {kept.examiner or 'the analyst'} on {kept.time[:10]}. {_PICKED}")
            if kept.settings != self._session.shown_key:
                cautions.append("It was judged by other models than those on show.")
        self._card.show_region(named, self.regions, self._record or _NOTHING, cautions)

    def _show_area_verdict(self) -> None:
        record = self.area_record
        if record and record.verdict:
            self._card.show_record(record, [_PICKED], _DRAGGED)
        elif record:
            self._card.show_message("error", record.error or "", part=_DRAGGED)
        else:
            judging = self._background.awaits("area")
            self._card.show_message(
                "waiting", "Judging…" if judging else "Drag over the picture, or move the box.", part=_DRAGGED
            )

    def _show_faces(self, record: Record, box: Box | None) -> None:
        numbered = {f"Face {number}": face for number, face in enumerate(record.faces, 1)}
        faces = {name: face for name, face in numbered.items() if box is None or lies_within(face, box)}
        summaries = {result.engine: result.summary for result in record.engines}
        otherwise = summaries.get(LANDMARKS.name, "Faces were not examined here." if self._record else "")
        self._face.show_faces(faces, "No face was found in this part." if numbered else otherwise)

    def _show_spectrum(self, box: Box | None) -> None:
        if not self._loaded:
            self._spectrum.clear("")
        elif box:
            named = self._image.selected
            peaks = peaks_of(self._frame_record, named.region) if named else None
            self._spectrum.show_source("This part", partial(mean_power, self._loaded.preview.image, box=box), peaks)
        else:
            self._spectrum.show_source("This picture", self._loaded.power, peaks_of(self._frame_record))

    def _make_map(self) -> None:
        if self._row:
            future = self._session.map_of(self._row, self._seconds)
            self._background.watch("map", future, self._image.lay_map, self._image.map_note.setText)

    def _follow_area(self) -> None:
        self._background.forget("area")
        self.area_record = None
        self._show()

    def _judge_area(self) -> None:
        if self._row and (box := self._image.area_box):
            future = self._session.judge_area(self._row, box, self._seconds)
            self._background.watch(
                "area", future, self._take_verdict, lambda cause: self._take_verdict(Record(path="", error=cause))
            )
            self._show()

    def _take_verdict(self, record: Record) -> None:
        self.area_record = record
        self._show()

    def _keep(self) -> None:
        row, record = self._row, self.area_record
        if row and record:
            region = replace(record.regions[0], from_seconds=self._seconds, to_seconds=self._seconds)
            self._session.mark(lambda marks: marks.keep_region(row, region, self._session.settings.key))
            self._image.select(self.regions[-1])

    def _drop(self) -> None:
        row, named = self._row, self._image.selected
        if row and named and (kept := named.kept):
            self.widen()
            self._session.mark(lambda marks: marks.drop_region(row, kept))
