"""What services and photo editors stamp into ordinary fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ganscope.engines.media.declarations.standards import denies_generation
from ganscope.engines.media.declarations.statement import Extent, Statement, quoted
from ganscope.engines.media.metadata.fields import Metadata

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_CAPTIONS = ("Description", "ImageDescription", "UserComment")
_LONGEST = 10_000


@dataclass(frozen=True)
class Stamp:
    tool: str
    extent: Extent
    fields: tuple[str, ...]
    # It must match the whole value. Groups named "prompt" and "model" are shown.
    pattern: str
    prompt_field: str | None = None
    model_field: str | None = None


STAMPS = (
    Stamp("Midjourney", "generated", _CAPTIONS, rf"(?=.* --[a-z])(?P<prompt>.*)\sJob ID: {_UUID}"),
    Stamp("NovelAI", "involved", ("Software",), r"NovelAI|(?P<model>NovelAI Diffusion .*)", "Description", "Source"),
    Stamp("DALL·E 2", "involved", ("MakerNote",), r"OpenAI--ImageGeneration--.*"),
    Stamp("Ideogram", "involved", ("Make",), r"Ideogram AI"),
    Stamp("FLUX", "edited", ("Software",), r"AI generated;img2img;flux.*", "ImageDescription", "Model"),
    Stamp("FLUX", "generated", ("Software",), r"AI generated;(?!img2img).*flux.*", "ImageDescription", "Model"),
    Stamp("FLUX", "involved", ("Make",), r"Black Forest Labs", "ImageDescription", "Model"),
    Stamp("Google's AI", "generated", ("Credit",), r"Made with Google AI"),
    Stamp("Google's photo editor", "edited", ("Credit",), r"Edited with Google AI"),
    Stamp("Apple's Image Playground", "generated", ("Credit",), r"Apple Image Playground"),
    Stamp("Apple's photo editor", "edited", ("Credit",), r"Apple Photos (Clean Up|Generative Edit.*)"),
)
_SAYS = {"generated": "made by", "edited": "edited with AI in", "involved": "made with"}
_GROK_SIGNATURE = re.compile(r"Signature: [A-Za-z0-9+/]{64,}={0,2}")
_SAMSUNG_EDIT = re.compile(r'genAIType\\*"\s*:\s*\\*"?[1-9]')
_SOFTWARE_FIELDS = ("Software", "CreatorTool", "OriginatingProgram", "Make", "encoder", "History/softwareAgent")
# Words that are also the names of cameras or of other programs, such as Firefly and Imagen, need their maker's beside them.
_GENERATOR_NAMES = re.compile(
    r"\b(chatgpt|openai|dall[-· ]?e|gpt[- ]?(image|4o)|midjourney|stable[ -]?diffusion|sdxl|stability ?ai|dreamstudio"
    r"|comfyui|automatic1111|invokeai|novelai|fooocus|swarmui|sd\.next|draw things|diffusionbee|mflux|flux\.[12]"
    r"|black forest labs|ideogram|adobe firefly|google (imagen|gemini)|nano banana|grok|leonardo\.? ?ai|recraft|reve\.com"
    r"|image creator|nightcafe|craiyon|runwayml|kling ?ai|seedream|doubao|jimeng|qwen-image|ai[ -]generated)\b",
    re.IGNORECASE,
)


def names_generator(text: str) -> bool:
    return bool(_GENERATOR_NAMES.search(text[:200]))


def stamped_fields(metadata: Metadata) -> Iterator[Statement]:
    for stamp in STAMPS:
        values = (value for value in metadata.values(*stamp.fields) if len(value) <= _LONGEST)
        if match := next(filter(None, (re.fullmatch(stamp.pattern, value, re.DOTALL) for value in values)), None):
            yield _stamped(stamp, match.groupdict(), metadata)


def grok_signature(metadata: Metadata) -> Iterator[Statement]:
    signed = any(_GROK_SIGNATURE.fullmatch(value) for value in metadata.values(*_CAPTIONS))
    if signed and re.fullmatch(_UUID, metadata.first("Artist") or ""):
        yield Statement("involved", "It carries the signature that Grok puts on its pictures.", "Grok")


def samsung_edit(metadata: Metadata) -> Iterator[Statement]:
    if any(field.group == "Samsung" and _SAMSUNG_EDIT.search(field.value) for field in metadata.fields):
        tool = "Samsung's photo editor"
        yield Statement("edited", f"Its metadata marks it as edited with AI in {tool}.", tool)


def software_name(metadata: Metadata) -> Iterator[Statement]:
    """Such a program can also have cropped or converted a photo, so its name alone declares nothing."""
    if software := next(filter(names_generator, metadata.values(*_SOFTWARE_FIELDS)), None):
        yield Statement("suspected", f"Its Software tag names a generator, {quoted(software)}.")


def _stamped(stamp: Stamp, shown: dict[str, str], metadata: Metadata) -> Statement:
    sentence = f"Its metadata marks it as {_SAYS[stamp.extent]} {stamp.tool}"
    # Photo editors give the same credit for sharpening, and then say so in the source type.
    if stamp.fields == ("Credit",) and denies_generation(metadata):
        return Statement("suspected", f"{sentence}, but its source type says that no content was generated.")
    prompt = shown.get("prompt") or metadata.first(stamp.prompt_field or "")
    model = shown.get("model") or metadata.first(stamp.model_field or "")
    return Statement(stamp.extent, f"{sentence}.", stamp.tool, prompt=prompt, model=model)
