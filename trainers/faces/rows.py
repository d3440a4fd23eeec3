"""The rows that the face head learns from: faces as they come out of groups, and portraits as they are passed on."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from ganscope.engines.backbone.design import Reading
from ganscope.engines.faces.view import FaceView, face_view
from ganscope.engines.media.picture import Picture
from ganscope.engines.record import RegionKind
from ganscope.trainers.data.dataset import Sample, fingerprint
from ganscope.trainers.data.handling import face_variants, variants
from ganscope.trainers.heads.extraction import Row

STAGE, VIEW = "network", "face"


@dataclass(frozen=True)
class Faces:
    reading: Reading

    @property
    def readings(self) -> dict[str, Reading]:
        return {STAGE: self.reading}

    def rows_of(self, sample: Sample, image: Image.Image, count: int) -> list[Row]:
        """A picture that is no portrait has its face handled a second time instead."""
        if not (cut_outs := list(face_variants(sample, image))):
            return []
        portraits = _rows(sample, variants(sample, image, count), None)
        return portraits + _rows(sample, cut_outs[:1] if portraits else cut_outs, "face")

    def path_for(self, folder: Path, group: list[Sample], count: int) -> Path:
        return folder / f"{fingerprint(group, count, self.reading)}.faces"


def _rows(sample: Sample, images: Iterable[tuple[str, Image.Image]], region: RegionKind | None) -> list[Row]:
    pictures = ((name, Picture(image).standard()) for name, image in images)
    return [
        Row.of(sample, name, picture.quality, view.side, {VIEW: view.pixels})
        for name, picture in pictures
        if isinstance(view := face_view(picture, region), FaceView)
    ]
