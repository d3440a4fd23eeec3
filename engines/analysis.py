"""One file in; its record, and those of the items inside it, out."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import torch
from cachetools import LRUCache, cached
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from ganscope.engines.examination import Part
from ganscope.engines.examiner import Examiner
from ganscope.engines.files import printable
from ganscope.engines.finding import AreaMap
from ganscope.engines.jobs.scorer import worker_scorer
from ganscope.engines.likeness import likeness_of
from ganscope.engines.media.claims import Provenance
from ganscope.engines.media.containers.contents import Page
from ganscope.engines.media.containers.listing import failed, list_items, provenance_of
from ganscope.engines.media.containers.reading import Changed, Source, open_item, page_of, source_hash, split_path
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import MAX_IMAGE_BYTES, hash_open_file, open_evidence, read_image_bytes
from ganscope.engines.media.picture import Picture
from ganscope.engines.media.provenance import Sidecar, image_provenance, read_sidecar
from ganscope.engines.media.video import open_video, video_container
from ganscope.engines.problems import Problem, Unsupported
from ganscope.engines.record import Box, Record
from ganscope.engines.regions.items import INSIDE, pending, sum_up
from ganscope.engines.regions.stills import StillExaminer, distinct_faces, gap
from ganscope.engines.settings import Settings
from ganscope.engines.verdict.decide import decide

# Given a file's hash and some settings, the record that was made of those bytes under them, if there is one.
Known = Callable[[str, Settings], Record | None]
# Is shown each still picture that was decoded, with its hash.
Seen = Callable[[str, Page], None]
_SMALL_FILE_BYTES = 16 << 20
_RATES_OF_STILLS = "The error rates were measured on still pictures, not on video."


def nothing_known(sha256: str, settings: Settings) -> None:
    return None


class Analyser:
    """No method raises for a bad file: it gives a record with the cause. What is `known` is not worked out again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._examiner = Examiner(settings, worker_scorer(settings))
        self._stills = StillExaminer(self._examiner, settings)
        self._frames = StillExaminer(self._examiner, settings, may_clear=False)

    def analyse(self, path: str, known: Known = nothing_known) -> Record:
        """The file's own record, with all of its items judged here."""
        return self.analyse_whole(path, known)[0]

    def analyse_whole(self, path: str, known: Known = nothing_known) -> list[Record]:
        listed = self.analyse_file(path, known)
        judged = [self._analyse_item(path, record, known) if pending(record) else record for record in listed]
        return sum_up(judged, self._settings)

    def analyse_file(self, path: str, known: Known = nothing_known, seen: Seen | None = None) -> list[Record]:
        """The file's own record, then one for each item inside it. Those that are `pending` go to `analyse_items`."""
        own = Record(path=printable(path))
        try:
            with open_evidence(path) as file:
                before = os.fstat(file.fileno())
                sidecar = read_sidecar(path)
                records = list_items(own, file, sidecar) or [self._judge(own, (file, None), known, seen, sidecar)]
                after = os.fstat(file.fileno())
            if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
                return [failed(own, Problem("The file changed while it was being read."))]
        except Exception as error:
            return [failed(replace(own, sha256=_hash_of_refused(path, error)), error)]
        return records

    def analyse_items(
        self, path: str, items: list[Record], known: Known = nothing_known, seen: Seen | None = None
    ) -> list[Record]:
        """The finished record of each of these items of the file at `path`."""
        return [self._analyse_item(path, item, known, seen) for item in items]

    def analyse_region(self, path: str, sha256: str, box: Box, seconds: float | None = None) -> Record:
        """A box that the analyst drew on a file or an item, or on the frame of a video at that time."""
        own = Record(path=printable(path), sha256=sha256)
        try:
            with open_item(*split_path(path)) as source:
                if source_hash(source) != sha256:
                    raise Changed
                picture = page_of(source, seconds).picture
            width, height = picture.size
            box = (max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height))
            if box[0] >= box[2] or box[1] >= box[3]:
                raise Problem("The area lies outside the picture.")
            part = self._stills.examine_area(picture, box)
        except Exception as error:
            return failed(own, error)
        gaps = [] if seconds is None else [gap("video", _RATES_OF_STILLS)]
        record = decide([part], Provenance(), self._settings.calibration, gaps)
        region = replace(record.regions[0], verdict=record.verdict, from_seconds=seconds, to_seconds=seconds)
        return self._signed(replace(record, width=width, height=height, regions=[region], shown_seconds=seconds), own)

    def analyse_picture(self, name: str, picture: Picture) -> Record:
        return self._signed(self._judge_picture(picture, Provenance()), Record(path=name))

    def area_map(self, picture: Picture) -> AreaMap:
        from ganscope.engines.areas.colouring import colour_map  # A scan without the backbone loads none of it.

        return colour_map(picture, partial(self._stills.weigh_part, picture))

    def parts_of(self, picture: Picture) -> list[Part]:
        return self._stills.examine(picture).parts

    def _analyse_item(self, path: str, item: Record, known: Known, seen: Seen | None = None) -> Record:
        try:
            parent_sha256 = item.parent.sha256 if item.parent else None
            with open_item(path, _member(path, item), parent_sha256=parent_sha256) as source:
                item = replace(item, sha256=source_hash(source))
                return self._judge(item, source, known, seen)
        except Exception as error:
            return failed(item, error)

    def _judge(
        self, own: Record, source: Source, known: Known, seen: Seen | None, sidecar: Sidecar | None = None
    ) -> Record:
        def judge_page(page: Page, provenance: Provenance) -> Record:
            record = self._judge_picture(page.picture, provenance, page.gaps)
            if seen and own.sha256:
                seen(own.sha256, page)
            return record

        if isinstance(source, Page):
            return self._once(own, known, lambda: judge_page(source, Provenance()))
        file, stream = source
        if sidecar:
            known = nothing_known
        if container := video_container(file):
            own = replace(own, sha256=own.sha256 or hash_open_file(file))
            return self._once(own, known, lambda: self._judge_video(file, container, stream, sidecar))
        data = read_image_bytes(file)
        own = replace(own, sha256=own.sha256 or hashlib.sha256(data).hexdigest())
        return self._once(own, known, lambda: judge_page(*_read_image(data, sidecar)))

    def _once(self, own: Record, known: Known, judge: Callable[[], Record]) -> Record:
        twin = known(own.sha256, self._settings) if own.sha256 else None
        # Credentials that lie beside a file say nothing of its copies.
        if twin and not twin.items and not (twin.provenance.c2pa and twin.provenance.c2pa.sidecar):
            return replace(twin, path=own.path, parent=own.parent)
        return self._signed(judge(), own)

    def _judge_video(self, file: BinaryIO, container: str, stream: int | None, sidecar: Sidecar | None) -> Record:
        from ganscope.engines.regions.videos import judge_video  # It loads FFmpeg.

        provenance = provenance_of(file, sidecar) if stream is None else Provenance()
        with open_video(file, container, stream or 0) as video:
            return judge_video(video, provenance, self._frames, self._settings.calibration)

    def _judge_picture(self, picture: Picture, provenance: Provenance, damage: Iterable[str] = ()) -> Record:
        examined = self._stills.examine(picture)
        gaps = [*(gap("damage", text) for text in damage), *examined.gaps]
        record = decide(examined.parts, provenance, self._settings.calibration, gaps)
        width, height = picture.size
        return replace(
            record, width=width, height=height, faces=distinct_faces(record.faces), likeness=likeness_of(picture)
        )

    def _signed(self, record: Record, own: Record) -> Record:
        device = self._examiner.scorer.device
        return replace(
            record, path=own.path, sha256=own.sha256, parent=own.parent, models=self._settings.used, device=device
        )


def _read_image(data: bytes, sidecar: Sidecar | None) -> tuple[Page, Provenance]:
    decoded = decode_image(data)
    return Page.of(decoded), image_provenance(decoded, data, sidecar)


def _member(path: str, item: Record) -> str:
    """An item's path starts with its file's as the user gave it, in which a folder's name may end in `!` too."""
    steps, name = item.path.split(INSIDE), printable(Path(path).name)
    ends = [count for count in range(1, min(len(steps), path.count(INSIDE) + 2)) if steps[count - 1].endswith(name)]
    return item.path.removeprefix(INSIDE.join(steps[: max(ends, default=1)]))


def _hash_of_refused(path: str, error: Exception) -> str | None:
    """A refusal is quick, so a large file is not read through for its hash."""
    most = _SMALL_FILE_BYTES if isinstance(error, Unsupported) else MAX_IMAGE_BYTES
    with suppress(Problem), open_evidence(path) as file:
        if os.fstat(file.fileno()).st_size <= most:
            return hash_open_file(file)
    return None


# Triage alternates between two settings; older ones only hold memory.
@cached(LRUCache(2), key=lambda settings: (settings.key, settings.device), condition=threading.Condition())
def worker_analyser(settings: Settings) -> Analyser:
    """This worker process's analyser. Each worker keeps to one thread, so that results cannot depend on their number."""
    threadpool_limits(1)
    torch.set_num_threads(1)
    return Analyser(settings)
