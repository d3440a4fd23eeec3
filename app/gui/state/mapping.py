"""Making a picture's map, which runs in a worker."""

from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.engines.finding import AreaMap
from ganscope.engines.settings import Settings


def map_picture(_: Settings, row: Row, seconds: float | None) -> AreaMap:
    from ganscope.engines.backbone.area_map import area_map  # Only workers import torch.

    return area_map(load_preview(row, seconds).image)
