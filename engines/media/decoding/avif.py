"""AVIF. Pillow reads its header and its animations, but from 13.1 on refuses a still far below our limit on pixels."""

import re

import imagecodecs

from ganscope.engines.media.decoding.pillow import PillowReader, orientation_of
from ganscope.engines.media.decoding.pixels import from_samples
from ganscope.engines.media.decoding.reader import Stored

# AV1's configuration box, with both `high_bitdepth` and `twelve_bit` set in its third byte.
_TWELVE_BITS = re.compile(rb"av1C\x81.[\x60-\x7f\xe0-\xff]", re.DOTALL)


class AvifReader(PillowReader):
    def read(self, page: int) -> Stored:
        if self.animated:
            return super().read(page)
        samples = imagecodecs.avif_decode(self._data, index=0, numthreads=1)
        bits = 8 if samples.itemsize == 1 else 12 if _TWELVE_BITS.search(self._data) else 10
        return Stored(from_samples(samples, bits), orientation_of(self._image), info=dict(self._image.info))
