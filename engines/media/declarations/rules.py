"""The table of rules, and what their findings amount to."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ganscope.engines.media.declarations import comfy, settings, stamps, standards
from ganscope.engines.media.declarations.statement import Statement
from ganscope.engines.media.metadata.fields import Field, Metadata


def generator_settings(metadata: Metadata) -> Iterator[Statement]:
    """A tool may write its settings in several forms, and one such as SwarmUI also ComfyUI's graph. One is enough."""
    forms = (
        settings.invoke_ai,
        settings.json_settings,
        comfy.comfy_graph,
        settings.web_ui_text,
        settings.separate_fields,
    )
    found = [statement for form in forms if (statement := _strongest(form(metadata)))]
    yield from sorted(found, key=lambda statement: statement.tool is None)


# Each rule sees every field of every container. Where several name a tool, the first is shown.
RULES: tuple[Callable[[Metadata], Iterator[Statement]], ...] = (
    generator_settings,
    stamps.stamped_fields,
    stamps.grok_signature,
    stamps.samsung_edit,
    standards.iptc_source_type,
    standards.iptc_ai_system,
    standards.china_label,
    stamps.software_name,
)


def statements_in(metadata: Metadata) -> list[Statement]:
    """One for each rule that matches, however many fields repeat it."""
    return [statement for rule in RULES if (statement := _strongest(rule(metadata)))]


def statements_hidden(text: str) -> list[Statement]:
    """NovelAI hides its PNG chunks as one JSON object, and web UIs hide their text."""
    fields = [Field("Pixels", "parameters", text)]
    chunks = next((found for _, found in Metadata(fields).objects), {})
    fields += [Field("Pixels", name, value) for name, value in chunks.items() if isinstance(value, str)]
    declared = [one for one in statements_in(Metadata(fields)) if one.extent != "suspected"]
    if not declared:
        return [Statement("suspected", "Its pixels hide a text in the way that generators hide their settings.")]
    return [
        replace(
            declared[0],
            sentence=f"The lowest bits of its pixels hide the settings of {declared[0].tool or 'a generator'}.",
        )
    ]


def _strongest(found: Iterator[Statement]) -> Statement | None:
    suspected = None
    for statement in found:
        if statement.extent != "suspected":
            return statement
        suspected = suspected or statement
    return suspected
