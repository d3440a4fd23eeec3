"""Installing a pretrained file, as a job that the window can stop."""

from pathlib import Path

from engines.downloads import DOWNLOADS
from trainers.progress import Progress, Work


def install(name: str, source: Path | None) -> Work[Path]:
    yield Progress(f"Installing {name}", 0, 0)
    return DOWNLOADS[name].install(source) if source else DOWNLOADS[name].fetch()
