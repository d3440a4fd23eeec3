"""XMP, as fields named by their path without prefixes, such as "History/softwareAgent"."""

import re
from collections import Counter
from contextlib import suppress
from xml.parsers import expat

from ganscope.engines.media.metadata.fields import MOST_BYTES, MOST_FIELDS, Field, decode_text

_FIRST_ELEMENT = re.compile(r"<[A-Za-z_]")
# Control characters are illegal in XML, and writers leave them in captions all the same.
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*[01]?[0-9a-fA-F]|0*[12]?\d|0*3[01]);")
_BARE_AMPERSAND = re.compile(r"&(?!#\d+;|#x[0-9a-fA-F]+;|(?:amp|lt|gt|quot|apos);)")
_MOST_DEPTH, _MOST_OPEN_ELEMENTS, _LONGEST_NAME = 8, 200, 100
# Photoshop can list 100,000 ancestors of a document, which must not crowd out what follows them.
_LONGEST_LIST = 500


def xmp_fields(packet: bytes) -> list[Field]:
    """What comes before a fault is kept. Parsing starts at the first element, where no entity can be declared any more."""
    text = decode_text(packet[:MOST_BYTES])
    start = _FIRST_ELEMENT.search(text)
    if not start:
        return []
    text = text[start.start() :]
    collector = _Collector()
    if not collector.parse(text):
        collector = _Collector()
        collector.parse(_BARE_AMPERSAND.sub("&amp;", _ILLEGAL.sub(" ", text)))
    return collector.fields


class _Collector:
    def __init__(self) -> None:
        self.fields: list[Field] = []
        self._paths: list[tuple[str, ...]] = [()]
        self._text: list[str] = []
        self._rdf = "rdf"
        self._lengths = Counter[tuple[str, ...]]()

    def parse(self, text: str) -> bool:
        """Whether the root element was read to its end."""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        with suppress(expat.ExpatError):
            parser.Parse(text, True)
        return len(self._paths) == 1 and bool(self.fields)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._paths) > _MOST_OPEN_ELEMENTS:
            raise expat.ExpatError("nested too deeply")
        path = self._paths[-1]
        prefix, _, local = name.rpartition(":")
        if local == "RDF":
            self._rdf = prefix
        is_structure = len(self._paths) == 1 or prefix in (self._rdf, "x")
        if not is_structure and len(path) < _MOST_DEPTH:
            path = (*path, local[:_LONGEST_NAME])
        self._paths.append(path)
        self._text.clear()
        for attribute, value in attributes.items():
            prefix, _, local = attribute.rpartition(":")
            if (prefix, local) == (self._rdf, "resource"):
                self._add(path, value)
            elif prefix not in ("xmlns", "xml", self._rdf) and attribute != "xmlns":
                self._add((*path, local[:_LONGEST_NAME]), value)

    def _end(self, name: str) -> None:
        self._add(self._paths.pop(), "".join(self._text))
        self._text.clear()

    def _add(self, path: tuple[str, ...], value: str) -> None:
        if path and value.strip() and len(self.fields) < MOST_FIELDS and self._lengths[path] < _LONGEST_LIST:
            self._lengths[path] += 1
            self.fields.append(Field("XMP", "/".join(path), value.strip()))
