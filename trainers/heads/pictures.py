"""The rows that the backbone's and the residual's heads learn from: the variants of whole pictures."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ganscope.engines.backbone.design import BackboneDesign, Reading
from ganscope.engines.backbone.views import views_of
from ganscope.engines.finding import unfit_for_textures
from ganscope.engines.media.picture import Picture
from ganscope.engines.residual.statistics import MOST_SIDE, measure_noise
from ganscope.trainers.data.dataset import Sample, fingerprint
from ganscope.trainers.data.handling import variants
from ganscope.trainers.heads.extraction import Row


@dataclass(frozen=True)
class WholePictures:
    """The noise's statistics, and with `design` the backbone's views too."""

    design: BackboneDesign | None = None

    @property
    def readings(self) -> dict[str, Reading]:
        return {"first": self.design.first, "second": self.design.second} if self.design else {}

    def rows_of(self, sample: Sample, image: Image.Image, count: int) -> list[Row]:
        """With one more chain of handling than calibration needs."""
        pictures = ((name, Picture(changed).standard()) for name, changed in variants(sample, image, count + 1))
        return [self._row(sample, name, picture) for name, picture in pictures if not unfit_for_textures(picture)]

    def path_for(self, folder: Path, group: list[Sample], count: int) -> Path:
        """A file with the backbone's features has the noise's too."""
        stem = fingerprint(group, count, MOST_SIDE)
        if self.design is None:
            return next(folder.glob(f"{stem}-*.pictures"), folder / f"{stem}-noise.pictures")
        return folder / f"{stem}-{fingerprint([], self.design.framing, self.readings)}.pictures"

    def _row(self, sample: Sample, variant: str, picture: Picture) -> Row:
        noise = measure_noise(picture, MOST_SIDE)
        views = views_of(picture, self.design.framing) if self.design else {}
        more = {"noise": noise.features, "grid_db": noise.grid_db.astype(np.float16)}
        return Row.of(sample, variant, picture.quality, min(picture.size), views, **more)
