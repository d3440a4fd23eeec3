"""The pixels behind a stored result, for showing. Only bytes that a worker has already decoded safely are opened."""

import hashlib
import io
from dataclasses import dataclass

from PIL import Image, ImageCms

from ganscope.app.casework.integrity import file_signature, untouched
from ganscope.app.casework.rows import Row
from ganscope.engines.media.decode import decode_image
from ganscope.engines.media.evidence import hash_open_file, open_evidence, read_image_bytes
from ganscope.engines.media.video import open_video, video_container
from ganscope.engines.problems import Problem

_CHANGED = "The file has changed since it was analysed, so it is not shown."


@dataclass
class Preview:
    image: Image.Image
    to_screen: ImageCms.ImageCmsTransform | None = None

    def rendered(self, longest: int, box: tuple[int, int, int, int] | None = None) -> Image.Image:
        """The picture or a part of it in sRGB, with its longer side reduced to between `longest` and twice that."""
        left, top, right, bottom = box = box or (0, 0, *self.image.size)
        factor = max(right - left, bottom - top) // longest
        part = self.image.reduce(factor, box) if factor > 1 else self.image.crop(box)
        return self.to_screen.apply(part) if self.to_screen else part


def load_preview(row: Row, seconds: float | None = None) -> Preview:
    with open_evidence(row.path) as file:
        if container := video_container(file):
            # Hashing a long video again would take seconds for each frame that is shown.
            if not untouched(row, file_signature(row.path)) and hash_open_file(file) != row.sha256:
                raise Problem(_CHANGED)
            with open_video(file, container) as video:
                if frame := video.frame_at(seconds or 0):
                    return Preview(frame[1].image)
            raise Problem("The video has no frame at that time.")
        data = read_image_bytes(file)
    if hashlib.sha256(data).hexdigest() != row.sha256:
        raise Problem(_CHANGED)
    decoded = decode_image(data)
    return Preview(decoded.picture.image, _to_srgb(decoded.info.get("icc_profile")))


def _to_srgb(profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
    try:
        return (
            ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), "RGB", "RGB")
            if profile
            else None
        )
    except (ImageCms.PyCMSError, OSError):
        # A grey, CMYK or damaged profile does not describe the RGB pixels, which are then shown as they are.
        return None
