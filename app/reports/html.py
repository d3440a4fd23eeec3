"""Laying a document's blocks out as one HTML file that needs no other."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from ganscope.app.reports.blocks import Block
from ganscope.engines.files import displayable
from ganscope.resources import RESOURCES


def write_html(blocks: Sequence[Block], path: Path, title: str) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES), autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_safe
    )
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.get_template("report.html").stream(title=title, blocks=blocks).dump(str(path), "utf-8")


def _safe(value: object) -> object:
    return displayable(value, keep_lines=True) if isinstance(value, str) else value
