"""What `import ganscope` offers. Evidence is decoded and scored in processes of our own, never in the caller's."""

import os
import threading
import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from cachetools import cached
from numpy.typing import NDArray
from PIL import Image

from ganscope.app.casework.case import Case
from ganscope.app.casework.integrity import begin_adding, warnings_for
from ganscope.app.open_case import CaseFile, OpenCase, PathName
from ganscope.app.scanning import in_memory
from ganscope.app.scanning.cluster import ClusterPool
from ganscope.app.scanning.ordered import scan_in_order
from ganscope.app.scanning.pools import PATIENCE_SECONDS, LocalPool, Pool
from ganscope.engines.jobs.parallel import default_jobs
from ganscope.engines.media.walk import walk
from ganscope.engines.problems import Problem
from ganscope.engines.record import Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import DEVICES, Settings

__all__ = ["CaseFile", "OpenCase", "Problem", "Record", "analyse", "open_case", "scan"]


def scan(
    paths: PathName | Iterable[PathName],
    *,
    engines: str | Iterable[str] | None = None,
    models: PathName | Iterable[PathName] = (),
    device: str = "auto",
    jobs: int | None = None,
    case: PathName | None = None,
    case_id: str | None = None,
    examiner: str | None = None,
    scheduler: str | None = None,
    warn: Callable[[str], object] = warnings.warn,
    items_left: Callable[[int], object] | None = None,
) -> Generator[Record, None, None]:
    """Yield a record for each file under `paths`, in name order, each followed by those of the items inside it.

    A file that cannot be read has a record too, whose `error` says why.
    `warn` is told of each warning, and `items_left` of how many items the archives under way still hold, since an archive's
    records come only once all are judged. The other keywords are the options of `ganscope scan`.
    """
    named, settings = _listed(paths), _settings(engines, models, device)
    details = {name: text for name, text in (("examiner", examiner), ("case_id", case_id)) if text is not None}
    if jobs is not None and jobs < 1:
        raise Problem("A scan needs at least one job.")

    def records() -> Generator[Record, None, None]:
        with ExitStack() as stack:
            opened = stack.enter_context(Case(Path(case), create=True)) if case else None
            if opened:
                opened.set_details(**details)
                if account := opened.other_account():
                    warn(
                        f"The account {account} named this case's examiner. Until you name one, your log entries have none."
                    )
                for warning in warnings_for(opened, settings):
                    warn(warning)
                begin_adding(opened, named)
            pool: Pool = ClusterPool(scheduler) if scheduler else LocalPool(jobs or default_jobs())
            # It closes before the case does, which only its last connection can leave as one plain file.
            stack.enter_context(closing(pool))
            yield from scan_in_order(walk(named), settings, pool, opened, items_left)
            if pool.fallback:
                warn(pool.fallback)

    return records()


def analyse(
    image: PathName | Image.Image | NDArray[Any],
    *,
    engines: str | Iterable[str] | None = None,
    models: PathName | Iterable[PathName] = (),
    device: str = "auto",
) -> Record:
    """The record of one file, Pillow image or array of shape (height, width) or (height, width, RGB or RGBA).

    A worker stays ready for the next call. For many files, `scan` is faster.
    """
    settings, pool = _settings(engines, models, device), _standing_pool(os.getpid())
    if not isinstance(image, str | os.PathLike):
        return pool.submit(in_memory.analyse, settings, in_memory.pixels_of(image), seconds=PATIENCE_SECONDS).result()
    if Path(image).is_dir():
        raise Problem(f"{image} is a folder. ganscope.scan judges the files in one.")
    with closing(scan_in_order(walk([os.fspath(image)]), settings, pool)) as records:
        return next(records)


def open_case(path: PathName) -> OpenCase:
    """A case that the window or `scan` made. Use it in a `with` statement, or close it."""
    return OpenCase(path)


@cached({}, lock=threading.Lock())
def _standing_pool(process: int) -> LocalPool:
    """One for each process, since a fork cannot use its parent's workers."""
    return LocalPool(default_jobs())


def _listed(paths: PathName | Iterable[PathName]) -> list[str]:
    return [os.fsdecode(path) for path in ([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)]


def _settings(engines: str | Iterable[str] | None, models: PathName | Iterable[PathName], device: str) -> Settings:
    if isinstance(engines, str):
        engines = [name.strip() for name in engines.split(",")]
    chosen = list(ENGINES if engines is None else engines)
    if not chosen or not set(chosen) <= set(ENGINES):
        raise Problem(f"Choose one or more of the engines {', '.join(ENGINES)}.")
    if device not in DEVICES:
        raise Problem(f"Choose one of the devices {', '.join(DEVICES)}.")
    return Settings.current(chosen, [Path(model).absolute() for model in _listed(models)], device)
