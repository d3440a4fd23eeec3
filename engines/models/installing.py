"""Installing a pretrained file, as a job that the window can stop."""

from pathlib import Path

from ganscope.engines.jobs.progress import Progress, Work
from ganscope.engines.models.downloads import DOWNLOADS


def install(name: str, source: Path | None) -> Work[Path]:
    yield Progress(f"Installing {name}", 0, 0)
    return DOWNLOADS[name].install(source) if source else DOWNLOADS[name].fetch()
