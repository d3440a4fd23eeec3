"""The figures of docs/provenance.md."""

import io
import statistics
import time
import warnings
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks.common import print_table, run_parts
from ganscope.engines.media.decode import Decoded, decode_image
from ganscope.engines.media.decoding.formats import identify
from ganscope.engines.media.history.jpeg import coding_of, double_compressed
from ganscope.engines.media.picture import Picture
from ganscope.engines.media.provenance import image_provenance

_DECODED_OF_THE_REST = 20
_QUALITIES = [(60,), (75,), (90,), (95,), (60, 85), (75, 90), (85, 95), (90, 75), (75, 75)]
_LOSSLESS_PICTURES = 150


def declarations(corpus: Path) -> None:
    """Metadata of every file. Marks in the pixels rarely survive JPEG, so of those files only a sample is decoded."""
    rows = []
    for label in ("real", "fake"):
        for split in ("train", "test"):
            counts, milliseconds = Counter[str](), []
            for number, path in enumerate(sorted(corpus.glob(f"{split}/{label}/*/*"))):
                data = path.read_bytes()
                format = identify(data).name
                is_decoded = format in ("PNG", "WEBP") or number % _DECODED_OF_THE_REST == 0
                blank = Decoded(Picture(Image.new("RGB", (1, 1))), format, 1, ["Not decoded."], 1, {}, None)
                decoded = decode_image(data) if is_decoded else blank
                start = time.process_time()
                found = image_provenance(decoded, data)
                if is_decoded:
                    milliseconds.append((time.process_time() - start) * 1000)
                by_pixels = [sentence for sentence in found.declarations if "pixels" in sentence]
                outcomes = {
                    "Files": True,
                    "Decoded": is_decoded,
                    "Declare AI": found.declares_ai,
                    "By pixels alone": found.declares_ai and by_pixels == found.declarations,
                    "As an edit": found.edited_with_ai,
                    "Suspicions": found.suspicions,
                    "Tampered": found.c2pa and found.c2pa.state == "tampered",
                }
                counts.update(name for name, holds in outcomes.items() if holds)
                if label == "real" and (found.declares_ai or found.suspicions):
                    print(path, *found.declarations, *found.suspicions, flush=True)
            rows.append([split, label, *(counts[name] for name in outcomes), f"{statistics.median(milliseconds):.1f}"])
    print_table("Declarations", ["Split", "Label", *outcomes, "Median CPU ms"], rows)


def compression(corpus: Path) -> None:
    """Real pictures that are stored without loss, saved as JPEG once or twice."""
    paths = sorted(corpus.glob("test/real/*/*.png"))
    paths = paths[:: max(len(paths) // _LOSSLESS_PICTURES, 1)]
    found = Counter[tuple[int, ...]]()
    for path in paths:
        whole = decode_image(path.read_bytes()).picture.image
        for qualities in _QUALITIES:
            # Many were JPEGs once. Cutting off a few pixels takes that pass off the grid, where it cannot count.
            image = whole.crop((3, 5, min(whole.width, 1024), min(whole.height, 1024)))
            for quality in qualities:
                saved = io.BytesIO()
                image.save(saved, "JPEG", quality=quality)
                image = decode_image(saved.getvalue()).picture.image
            if (coding := coding_of(saved.getvalue())) and double_compressed(image, 1, coding):
                found[qualities] += 1
    rows = [[" then ".join(map(str, qualities)), found[qualities]] for qualities in _QUALITIES]
    print_table("Double compression", ["Saved at quality", f"Found in {len(paths)}"], rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module=r"PIL\.")
    run_parts(__doc__, {"declarations": declarations, "compression": compression})
