"""The settings that generators write into their files. Each is known by structure: a caption that names one is none."""

import re
from collections.abc import Iterator
from typing import Any

from ganscope.engines.media.declarations.statement import Statement, carried_settings
from ganscope.engines.media.metadata.fields import JsonObject, Metadata

_STEPS = re.compile(r"(?:^|, )Steps: \d+(?:,|\s*$)", re.MULTILINE)
_PAIR = re.compile(r'(?:^|, ?)(\w[\w /-]{0,40}): ("[^"\n]{0,2000}"|[^,\n]*)', re.MULTILINE)
_DIFFUSION_PAIRS = {"sampler", "cfg scale", "guidance scale", "seed", "model hash", "schedule type"}
_WEB_UIS = {"App: SD.Next": "SD.Next", "Version: Fooocus": "Fooocus", "Civitai resources": "Civitai"}
_DREAM = re.compile(r'"(?P<prompt>.*)" -s ?\d+ (?:-\S+ [^-]\S* )*?-S ?(?P<seed>\d+)', re.DOTALL)

# Keys are compared in lower case and without separators, since every tool spells them in its own way.
_PROMPTS = ("prompt", "positiveprompt", "c")
_STEP_COUNTS = ("steps", "numinferencesteps", "samplesteps")
_SEEDS = ("seed", "noiseseed")
_SAMPLING = (*_SEEDS, "sampler", "samplername", "scheduler", "cfg", "cfgscale", "guidance", "guidancescale")
_MODELS = ("model", "basemodel", "modelname", "basemodelname", "usestablediffusionmodel", "modelweights")
_STARTING_PICTURES = ("initimage", "initimagecreativity", "imagepath", "initimagepath", "maskedimagepath")
_TOOLS_BY_KEY = {
    "swarmversion": "SwarmUI",
    "mfluxversion": "mflux",
    "admguidance": "Fooocus",
    "usestablediffusionmodel": "Easy Diffusion",
}
# A version that only its tool writes proves as much as a count of steps.
_PROVING_KEYS = ("mfluxversion", "admguidance")


def web_ui_text(metadata: Metadata) -> Iterator[Statement]:
    """A prompt, then a line of pairs such as "Steps: 20, Sampler: Euler". Many tools copy this from AUTOMATIC1111's."""
    for field in metadata.own:
        steps = _STEPS.search(field.value) if "Steps: " in field.value else None
        if not steps:
            continue
        start = field.value.rfind("\n", 0, steps.start() + 1) + 1
        pairs = {key.lower(): value for key, value in _PAIR.findall(field.value[start : start + 10_000])}
        # A caption could hold a count of steps and one such word by chance.
        if len(pairs.keys() & _DIFFUSION_PAIRS) >= (1 if field.name == "parameters" else 2):
            named = (tool for sign, tool in _WEB_UIS.items() if sign in field.value)
            tool = _named_by_software(metadata) or next(named, "Stable Diffusion web UI")
            prompt = field.value[:start].partition("Negative prompt:")[0].strip()
            yield carried_settings(tool, field.value, _reworks(pairs), prompt, pairs.get("model"), pairs.get("seed"))


def json_settings(metadata: Metadata) -> Iterator[Statement]:
    for field, found in metadata.objects:
        yield from _from_settings(metadata, _plain_keys(found), field.value)


def separate_fields(metadata: Metadata) -> Iterator[Statement]:
    """Easy Diffusion and many scripts write a PNG chunk or a video tag for each setting."""
    chunks = {field.name: field.value for field in metadata.own if field.group in ("PNG", "Video")}
    if any(_plain(name) in _STEP_COUNTS for name in chunks):
        text = "\n".join(f"{name}: {value}" for name, value in chunks.items())
        yield from _from_settings(metadata, _plain_keys(chunks), text)


def invoke_ai(metadata: Metadata) -> Iterator[Statement]:
    for field, found in metadata.objects:
        settings = _plain_keys(found)
        # It writes metadata for a photo that it only enlarged, too, but no seed.
        if field.name in ("invokeai_metadata", "sd-metadata", "invokeai") and "seed" in settings:
            mode = str(settings.get("generationmode") or settings.get("type"))
            reworked = mode.endswith(("img2img", "inpaint", "outpaint"))
            yield _described("InvokeAI", field.value, reworked, settings)
    for command in metadata.values("Dream"):
        if dream := _DREAM.match(command[:10_000]):
            yield carried_settings("InvokeAI", command, " -I " in command, dream["prompt"], seed=dream["seed"])


def _from_settings(metadata: Metadata, settings: JsonObject, text: str) -> Iterator[Statement]:
    steps = _first(settings, _STEP_COUNTS)
    complete = str(steps).isdigit() and _first(settings, _SAMPLING) is not None
    if isinstance(_first(settings, _PROMPTS), str) and (complete or settings.keys() & _PROVING_KEYS):
        by_key = (tool for key, tool in _TOOLS_BY_KEY.items() if key in settings)
        tool = next(by_key, None) or _named_by_software(metadata)
        kind = str(settings.get("requesttype", "")).lower()
        reworked = any(settings.get(key) for key in _STARTING_PICTURES) or "img2img" in kind or "infill" in kind
        yield _described(tool, text, reworked, settings)


def _described(tool: str | None, text: str, reworked: bool, settings: JsonObject) -> Statement:
    prompt, model = _first(settings, _PROMPTS), _first(settings, _MODELS)
    if isinstance(prompt, list) and prompt and isinstance(prompt[0], dict):
        prompt = prompt[0].get("prompt")
    if isinstance(model, dict):
        model = _first(_plain_keys(model), ("name", "modelname", "modelfilename"))
    return carried_settings(tool, text, reworked, prompt, model, _first(settings, _SEEDS))


def _reworks(pairs: dict[str, str]) -> bool:
    """A second pass over the model's own picture has a denoising strength too."""
    if "operations" in pairs:
        return "txt2img" not in pairs["operations"] and bool(re.search("img2img|inpaint", pairs["operations"]))
    second_pass = any(key.startswith(("hires", "first pass")) for key in pairs)
    return "mask blur" in pairs or (
        "denoising strength" in pairs and not second_pass and "civitai resources" not in pairs
    )


def _named_by_software(metadata: Metadata) -> str | None:
    software = metadata.values("Software", "CreatorTool")
    return next(
        (tool for tool in ("NovelAI", "Draw Things", "Fooocus") for one in software if one.startswith(tool)), None
    )


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace(" ", "").replace("-", "")


def _plain_keys(found: JsonObject) -> JsonObject:
    return {_plain(key): value for key, value in found.items()}


def _first(settings: JsonObject, keys: tuple[str, ...]) -> Any:
    return next((settings[key] for key in keys if settings.get(key) is not None), None)
