"""A picture in, every engine's finding out."""

import pkgutil
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from msgspec import ValidationError

from ganscope.engines.devices import choose_device, device_name
from ganscope.engines.examination import Examination, turned_back
from ganscope.engines.finding import MIN_SIDE, Engine, Finding, Search
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import DOWNLOADS
from ganscope.engines.models.file import Model
from ganscope.engines.problems import NotInstalled, Problem
from ganscope.engines.record import RegionKind
from ganscope.engines.settings import Settings

_NOT_SELECTED = Finding("It was not selected.")
# Follows an engine's name where a scorer is asked for its last look.
_LAST_LOOK = ".last_look"


class Scorer(Protocol):
    @property
    def device(self) -> str: ...

    def score(self, engine: str, batch: Sequence[Any]) -> list[Finding]: ...


class LocalScorer:
    """Scores in this process. An engine loads its networks when it first needs them."""

    def __init__(self, settings: Settings, device: str) -> None:
        self._settings, self._device = settings, choose_device(device)
        self._engines: dict[str, Engine] = {}
        self.device = device_name(self._device)

    def score(self, engine: str, batch: Sequence[Any]) -> list[Finding]:
        if engine not in self._engines:
            self._engines[engine] = _load(self._settings, engine, self._device)
        with torch.inference_mode():
            return self._engines[engine].score(batch)


class Examiner:
    def __init__(self, settings: Settings, scorer: Scorer | None = None) -> None:
        self.scorer = scorer or LocalScorer(settings, settings.device)
        self._models = {name: settings.by_kind[name] for name in settings.engines}
        self._absent = {engine.name: _NOT_SELECTED for engine in settings.known_engines}
        self._subjects = {engine.name: engine.subject for engine in settings.known_engines}
        self._engines: dict[str, Engine] = {}
        self._last_looks: dict[str, Engine] = {}
        for name in settings.engines:
            if lacking := settings.missing_for(name):
                self._absent[name] = Finding(DOWNLOADS[lacking[0]].advice)
            else:
                self._engines[name] = _load(settings, name, torch.device("cpu"))
                if settings.description(name).last_look:
                    self._last_looks[name + _LAST_LOOK] = _load(settings, name + _LAST_LOOK, torch.device("cpu"))

    def examine(self, picture: Picture, region: RegionKind | None = None) -> Examination:
        """`region` says what `picture` was cut out as. Boxes in the findings are in `picture`'s own pixels."""
        return self.examine_all([picture], region)[0]

    def examine_all(self, pictures: Sequence[Picture], region: RegionKind | None = None) -> list[Examination]:
        turning = any(_reads_standard(model) for model in self._models.values())
        standards = [picture.standard() if turning else picture for picture in pictures]
        findings = [dict(self._absent) for _ in pictures]
        for name, engine in self._engines.items():
            read = standards if _reads_standard(self._models[name]) else pictures
            for found, picture, finding in zip(findings, read, self._run(name, engine, read, region), strict=True):
                found[name] = turned_back(finding, picture.orientation, picture.size)
        return [
            Examination(picture.size, standard.quality, found, _unfit(standard), region == "face", self._subjects)
            for picture, standard, found in zip(pictures, standards, findings, strict=True)
        ]

    def search(self, picture: Picture) -> Search:
        """For an area that differs from the rest of the picture, as a pasted or redrawn one does."""
        standard = picture.standard()
        for name, last_look in self._last_looks.items():
            uneven, box = self._run(name, last_look, [standard], None)[0].search
            if uneven:
                return Search(uneven, box and standard.orientation.box_before(box, standard.size))
        return Search()

    def _run(self, name: str, engine: Engine, pictures: Sequence[Picture], region: RegionKind | None) -> list[Finding]:
        try:
            with torch.inference_mode():
                prepared = [engine.prepare(picture, region) for picture in pictures]
        except NotInstalled as damaged:
            return [Finding(str(damaged))] * len(pictures)
        batch = [inputs for inputs in prepared if not isinstance(inputs, Finding)]
        scored = iter(self.scorer.score(name, batch) if batch else ())
        return [inputs if isinstance(inputs, Finding) else next(scored) for inputs in prepared]


def _load(settings: Settings, name: str, device: torch.device) -> Engine:
    engine = settings.description(name.removesuffix(_LAST_LOOK))
    model, loader = settings.by_kind[engine.name], engine.loader if name == engine.name else engine.last_look
    try:
        return pkgutil.resolve_name(loader or "")(model, device)
    except (KeyError, ValidationError) as error:
        raise Problem(f"The model {model.path} lacks what its engine needs: {error}") from error


def _reads_standard(model: Model) -> bool:
    return model.card.orientation == "standard"


def _unfit(picture: Picture) -> str | None:
    if min(picture.size) < MIN_SIDE:
        return "The picture is too small to judge."
    return None if picture.tiles.corners else "The picture is too flat to judge."
