"""The residual engine's entry in the registry."""

from ganscope.engines.description import Description

RESIDUAL = Description(
    name="residual",
    title="Noise grid",
    subject="The noise's repeating pattern",
    method="The noise-grid engine takes the scene out of the picture's centre and folds what is left every 16 px. The "
    "decoders of today's generators build pictures on such a grid and leave a faint pattern on it, which a small neural "
    "network scores. Compression and resizing erase it.",
    loader="ganscope.engines.residual.detector:ResidualDetector.load",
    trainer="ganscope.trainers.residual.training:train_residual",
)
