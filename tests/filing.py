"""Cases whose results are made up, so that tests of groups and reports need no engine."""

from msgspec.structs import replace

from ganscope.app.casework.case import Case
from ganscope.app.casework.places import file_signature
from ganscope.app.casework.results import Analysed
from ganscope.engines.likeness import likeness_of
from ganscope.engines.media.evidence import hash_file, load_picture
from ganscope.engines.record import ErrorRates, Outcomes, Quality, Reason, Record
from ganscope.engines.settings import Settings

ACCUSED = {
    "verdict": "likely_generated",
    "score": 0.98,
    "likelihood_ratio": 49,
    "headline": "The signs are strong.",
    "evidence": [Reason("spectrum", "for", "The noise repeats."), Reason("handling", "weakens", "It is compressed.")],
}
RATES = ErrorRates("a made-up set", 400, 3, 300, 200, 9, {"today": Outcomes(200, 110, 8), "gan": Outcomes(100, 90, 1)})


def record_of(path, **changes):
    picture = load_picture(path)
    record = Record(
        path=str(path),
        sha256=hash_file(path),
        width=picture.image.width,
        height=picture.image.height,
        verdict="inconclusive",
        score=0.5,
        threshold=0.9,
        quality=Quality("none", "intact"),
        error_rates=RATES,
        likeness=likeness_of(picture),
    )
    return replace(record, **changes)


def file_records(case, records, items=(), settings=None):
    """Returns the rows. `items` belong to the first record."""
    settings = settings or Settings.current(device="cpu")
    ids = case.add_files(record.path for record in records)
    analysed = [
        Analysed(id, settings, record, file_signature(record.path), items if id == ids[0] else ())
        for id, record in zip(ids, records, strict=True)
    ]
    case.store(analysed, settings)
    return case.rows(settings.key)


def file_pictures(case: Case, pictures, **changes):
    """Saves {name: image} in `evidence`, beside the case."""
    folder = case.path.parent / "evidence"
    folder.mkdir(exist_ok=True)
    for name, image in pictures.items():
        image.save(folder / name, compress_level=1)
    return file_records(case, [record_of(folder / name, **changes) for name in pictures])
