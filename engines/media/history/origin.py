"""Place, device and dates, from whichever block of metadata gives them."""

import math
import re
from datetime import datetime

from ganscope.engines.media.claims import Place
from ganscope.engines.media.declarations.stamps import names_generator
from ganscope.engines.media.metadata.fields import Metadata

TAKEN = ("DateTimeOriginal", "com.apple.quicktime.creationdate", "creation_time", "Creation Time", "CreateDate")
MODIFIED = ("DateTime", "ModifyDate")
SOFTWARE = ("Software", "com.apple.quicktime.software", "CreatorTool", "encoder", "OriginatingProgram")
_DATE = re.compile(r"(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?")
_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d+)?(?:e-\d+)?")
# ISO 6709, as phones write it into a video.
_SIGNED_DEGREES = re.compile(r"([+-]\d{1,2}(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)([+-]\d{1,6}(?:\.\d+)?)?")
_LONGEST_NAME = 100


def camera_of(metadata: Metadata) -> str | None:
    """Generators put their graphs and their own names where a camera's belongs."""
    make = _name(metadata, "Make", "com.apple.quicktime.make", "com.android.manufacturer")
    # A lone "model" among a PNG's or a video's texts is as likely a generator's as a camera's.
    is_cameras = make or any((one.group, one.name) == ("EXIF", "Model") for one in metadata.fields)
    model = _name(metadata, "com.apple.quicktime.model", "com.android.model", "Model" if is_cameras else "")
    if names_generator(make or ""):
        return None
    if make and model and model.lower().startswith(make.split()[0].lower()):
        return model
    return " ".join(filter(None, (make, model))) or None


def lens_of(metadata: Metadata) -> str | None:
    return _name(metadata, "LensModel", "Lens")


def serial_number_of(metadata: Metadata) -> str | None:
    return _name(metadata, "BodySerialNumber", "CameraSerialNumber", "SerialNumber")


def software_of(metadata: Metadata) -> str | None:
    return _name(metadata, *SOFTWARE)


def place_of(metadata: Metadata) -> Place | None:
    latitude, longitude = _degrees(metadata, "GPSLatitude", "S"), _degrees(metadata, "GPSLongitude", "W")
    altitude = _altitude(metadata)
    if signed := _SIGNED_DEGREES.match(metadata.first("com.apple.quicktime.location.ISO6709", "location") or ""):
        latitude, longitude, altitude = (float(part) if part else None for part in signed.groups())
    # A camera that has no fix writes zeros.
    if (
        latitude is None
        or longitude is None
        or abs(latitude) > 90
        or abs(longitude) > 180
        or latitude == longitude == 0
    ):
        return None
    return Place(round(latitude, 6), round(longitude, 6), altitude)


def moment(text: str | None) -> datetime | None:
    """The time on the writer's clock, whose zone few files give."""
    found = _DATE.match(text or "")
    if not found:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def _name(metadata: Metadata, *fields: str) -> str | None:
    names = (value.strip() for value in metadata.values(*fields) if "{" not in value and len(value) <= _LONGEST_NAME)
    return next(filter(None, names), None)


def _degrees(metadata: Metadata, name: str, negative: str) -> float | None:
    """EXIF gives degrees, minutes and seconds with the side in a tag of its own. XMP gives "51,30.2N"."""
    text = (metadata.first(name) or "")[:100]
    parts = [float(part) for part in _NUMBER.findall(text)[:3]]
    if not parts:
        return None
    degrees = sum(abs(part) / 60**place for place, part in enumerate(parts))
    is_negative = text.startswith("-") or text.endswith(negative) or metadata.first(f"{name}Ref") == negative
    return -degrees if is_negative else degrees


def _altitude(metadata: Metadata) -> float | None:
    numerator, _, denominator = (metadata.first("GPSAltitude") or "").partition("/")
    try:
        metres = float(numerator) / float(denominator or 1)
    except (ValueError, ZeroDivisionError):
        return None
    if not math.isfinite(metres):
        return None
    return round(-metres if metadata.first("GPSAltitudeRef") == "1" else metres, 1)
