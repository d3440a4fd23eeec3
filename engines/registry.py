"""The one place that names the engines."""

from ganscope.engines.backbone.description import BACKBONE
from ganscope.engines.description import Description
from ganscope.engines.faces.description import FACES
from ganscope.engines.landmarks.description import LANDMARKS
from ganscope.engines.residual.description import RESIDUAL
from ganscope.engines.spectrum.description import SPECTRUM

ENGINES: dict[str, Description] = {engine.name: engine for engine in (SPECTRUM, LANDMARKS, BACKBONE, RESIDUAL, FACES)}


def title_of(engine: str) -> str:
    """A stored result may name an engine that this installation lacks."""
    return ENGINES[engine].title if engine in ENGINES else engine.capitalize()
