"""Making a picture's map, which runs in a worker."""

from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.engines.finding import AreaMap
from ganscope.engines.media.picture import Picture
from ganscope.engines.settings import Settings


def map_picture(settings: Settings, row: Row, seconds: float | None) -> AreaMap:
    from ganscope.engines.analysis import worker_analyser  # Only workers import torch.

    return worker_analyser(settings).area_map(Picture(load_preview(row, seconds).image))
