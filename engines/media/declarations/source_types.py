"""IPTC's vocabulary of digital source types, which XMP and Content Credentials share."""

from typing import NamedTuple

from ganscope.engines.media.declarations.statement import Extent


class SourceType(NamedTuple):
    meaning: str
    extent: Extent | None = None


VOCABULARY = {
    "trainedAlgorithmicMedia": SourceType("made by a trained model", "generated"),
    "compositeWithTrainedAlgorithmicMedia": SourceType("edited with a trained model", "edited"),
    # C2PA's specification spelt it so.
    "compositedWithTrainedAlgorithmicMedia": SourceType("edited with a trained model", "edited"),
    "compositeSynthetic": SourceType("a composite with parts made by a trained model", "edited"),
    "virtualRecording": SourceType("a recording of a virtual event, which a trained model may have made", "suspected"),
    "trainedAlgorithmicData": SourceType("data, and not a picture, made by a trained model", "suspected"),
    "digitalCapture": SourceType("taken by a digital camera"),
    "computationalCapture": SourceType("merged by a camera from several exposures"),
    "negativeFilm": SourceType("scanned from a negative"),
    "positiveFilm": SourceType("scanned from a slide"),
    "print": SourceType("scanned from a print"),
    "minorHumanEdits": SourceType("slightly edited by a person"),
    "humanEdits": SourceType("edited by a person"),
    "algorithmicallyEnhanced": SourceType("sharpened, denoised or otherwise enhanced, with its content unchanged"),
    "softwareImage": SourceType("made with software"),
    "digitalArt": SourceType("drawn by a person with digital tools"),
    "digitalCreation": SourceType("made by a person with tools that are not generative"),
    "dataDrivenMedia": SourceType("drawn from data"),
    "algorithmicMedia": SourceType("computed by a formula, with no trained model"),
    "screenCapture": SourceType("captured from a screen"),
    "composite": SourceType("a composite of several pictures"),
    "compositeCapture": SourceType("a composite of photos"),
}
_TERMS = {term.lower(): term for term in VOCABULARY}
_UNKNOWN = SourceType("of a type that is not in IPTC's vocabulary")


def source_term(value: str) -> str:
    """Files give a term's address, its code with a prefix, or the term alone."""
    term = value.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2][:100]
    return _TERMS.get(term.lower(), term)


def source_type(term: str) -> SourceType:
    return VOCABULARY.get(term, _UNKNOWN)
