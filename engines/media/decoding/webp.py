"""WebP. Pillow reads its header and its animations, but would hold a still three times over, as it does a frame."""

import imagecodecs

from ganscope.engines.media.decoding.pillow import PillowReader, orientation_of
from ganscope.engines.media.decoding.pixels import from_samples
from ganscope.engines.media.decoding.reader import Stored, check_frame_size

_ANIMATION_FLAG = 2


class WebpReader(PillowReader):
    def read(self, page: int) -> Stored:
        # An animation's frame can be smaller than its canvas, even if it is the only one.
        if self._data[12:16] == b"VP8X" and self._data[20] & _ANIMATION_FLAG:
            check_frame_size(*self._image.size)
            return super().read(page)
        samples = imagecodecs.webp_decode(self._data, index=0)
        return Stored(from_samples(samples), orientation_of(self._image), info=dict(self._image.info))
