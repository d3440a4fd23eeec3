"""Files that ship with the product: models, samples, the icon, help and the report template."""

from pathlib import Path

RESOURCES = Path(__file__).parent
