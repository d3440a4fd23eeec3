"""The settings that image generators write into their files."""

import json
import re
from typing import Any

_WEB_UI = re.compile(r"Steps: \d+, Sampler: ")


def find_generator(texts: dict[str, str]) -> tuple[str, str] | None:
    """The generator's name and its settings. Each is known by structure: a caption that names one is no declaration."""
    for text in texts.values():
        if _WEB_UI.search(text):
            return "Stable Diffusion web UI", text
    for key in ("invokeai_metadata", "sd-metadata"):
        if _json_object(texts.get(key, "")):
            return "InvokeAI", texts[key]
    if texts.get("Software") == "NovelAI":
        return "NovelAI", "\n".join(texts.get(key, "") for key in ("Description", "Comment"))
    for key, text in texts.items():
        if key == "prompt" or text.startswith("prompt:"):
            nodes = _json_object(text.removeprefix("prompt:")).values()
            if any(isinstance(node, dict) and _generates(node) for node in nodes):
                return "ComfyUI", text
    return None


def _generates(node: dict[str, Any]) -> bool:
    """ComfyUI also crops and resamples real photos; only a sampler that takes diffusion steps generates."""
    kind, inputs = str(node.get("class_type")).lower(), node.get("inputs")
    takes_steps = isinstance(inputs, dict) and ("steps" in inputs or "sigmas" in inputs)
    return "ksampler" in kind or ("sampler" in kind and takes_steps)


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
