"""One file in, one record out."""

import hashlib
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import torch
from ganscope.engines.verdict.fusion import Fusion, Weighed
from msgspec import ValidationError
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from ganscope.engines.backbone.detector import BackboneDetector
from ganscope.engines.devices import choose_device, device_name
from ganscope.engines.files import printable
from ganscope.engines.finding import Engine, Finding
from ganscope.engines.landmarks.detector import LandmarkDetector
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import hash_open_file, open_evidence, read_image_bytes
from ganscope.engines.media.picture import Picture
from ganscope.engines.media.provenance import image_provenance, video_provenance
from ganscope.engines.media.video import open_video, video_container
from ganscope.engines.models.file import Model
from ganscope.engines.problems import NotInstalled, Problem, Unsupported, explain
from ganscope.engines.record import EngineName, Record
from ganscope.engines.registry import ENGINES
from ganscope.engines.settings import Settings
from ganscope.engines.spectrum.detector import SpectrumDetector, recall
from ganscope.engines.verdict.decide import apply_provenance, average_frames, judge

LOADERS: dict[EngineName, Callable[[Model, torch.device], Engine]] = {
    "spectrum": SpectrumDetector.load,
    "landmarks": LandmarkDetector.load,
    "backbone": BackboneDetector.load,
}
# Given a file's hash and some settings, the record that was made of those bytes under them, if there is one.
Known = Callable[[str, Settings], Record | None]


@dataclass
class _Absent:
    cause: str

    def examine(self, picture: Picture) -> Finding:
        return Finding(None, self.cause)


class Analyser:
    def __init__(self, settings: Settings) -> None:
        device = choose_device(settings.device)
        self._device = device_name(device)
        self._fusion = Fusion(settings.by_kind)
        self._settings, self._used = settings, settings.used
        self._engines: dict[EngineName, Engine] = dict.fromkeys(ENGINES, _Absent("It was not selected."))
        for engine in settings.engines:
            try:
                self._engines[engine] = LOADERS[engine](settings.by_kind[engine], device)
            except NotInstalled as missing:
                self._engines[engine] = _Absent(str(missing))
                self._used.remove(settings.by_kind[engine].used)
            except (KeyError, ValidationError) as error:
                raise Problem(
                    f"The model {settings.by_kind[engine].path} lacks what its engine needs: {error}"
                ) from error

    def analyse_file(self, path: str, known: Known = lambda *_: None) -> list[Record]:
        """The file's own record, then one for each item inside it. Those that are `pending` go to `analyse_items`."""
        return [self.analyse(path, known)]

    def analyse_items(self, path: str, pending: list[Record], known: Known = lambda *_: None) -> list[Record]:
        """The finished record of each of these items of the file at `path`."""
        return pending

    def analyse(self, path: str, known: Known = lambda *_: None) -> Record:
        """Never raises for a bad file. Work whose result is `known` is not done again."""
        record = Record(path=printable(path))
        try:
            with open_evidence(path) as file:
                if container := video_container(file):
                    return self._analyse_video(record, file, container, known)
                data = read_image_bytes(file)
            record.sha256 = hashlib.sha256(data).hexdigest()
            if twin := known(record.sha256, self._settings):
                return replace(twin, path=record.path)
            decoded = decode_image(data)
            self._examine(record, decoded.picture, known(record.sha256, self._settings.quick))
            record.pages = decoded.pages
            if decoded.pages > 1:
                record.reasons.append(
                    f"Only the first of {decoded.pages} pages or frames was analysed; the others were not."
                )
            apply_provenance(record, image_provenance(decoded, data))
        except Exception as error:
            skipped = isinstance(error, Unsupported)
            return Record(path=record.path, sha256=record.sha256, status="error", error=explain(error), skipped=skipped)
        return record

    def analyse_picture(self, name: str, picture: Picture) -> Record:
        record = Record(path=name)
        self._examine(record, picture)
        return record

    def _examine(self, record: Record, picture: Picture, quick: Record | None = None) -> Weighed | None:
        record.models, record.device = self._used, self._device
        recalled: dict[EngineName, Finding] = {}
        if quick and quick.spectrum and quick.device == self._device:
            record.spectrum = quick.spectrum
            recalled["spectrum"] = recall(quick.engines[0], quick.spectrum, picture)
        findings = {name: recalled.get(name) or engine.examine(picture) for name, engine in self._engines.items()}
        return judge(record, picture, findings, self._fusion)

    def _analyse_video(self, blank: Record, file: BinaryIO, container: str, known: Known) -> Record:
        before = os.fstat(file.fileno())
        with open_video(file, container) as video:
            metadata = video.metadata
        blank.sha256 = hash_open_file(file)
        if twin := known(blank.sha256, self._settings):
            return replace(twin, path=blank.path)
        frames = []
        with open_video(file, container) as video:
            for seconds, picture in video.sampled():
                frame = Record(path=blank.path, sha256=blank.sha256, shown_seconds=seconds)
                frames.append((frame, self._examine(frame, picture)))
        record = average_frames(frames)
        apply_provenance(record, video_provenance(container, metadata, file))
        after = os.fstat(file.fileno())
        if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
            raise Problem("The video changed while it was being read.")
        return record


_analysers: dict[tuple[str, str], Analyser] = {}
_loading = threading.Lock()


def worker_analyser(settings: Settings) -> Analyser:
    """This worker process's analyser. Each worker keeps to one thread, so that results cannot depend on their number."""
    with _loading:
        if (settings.key, settings.device) not in _analysers:
            threadpool_limits(1)
            torch.set_num_threads(1)
            # Triage alternates between two settings; older ones only hold memory.
            for stale in list(_analysers)[:-1]:
                del _analysers[stale]
            _analysers[settings.key, settings.device] = Analyser(settings)
        return _analysers[settings.key, settings.device]
