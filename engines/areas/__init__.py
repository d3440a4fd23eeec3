"""Where in a picture something was pasted, painted over or generated."""

from ganscope.resources import RESOURCES

AREA_MAP = RESOURCES / "models" / "area-map.safetensors"
