"""ComfyUI's graphs. It also crops, resamples and denoises real photos, so a graph declares only what its nodes do."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ganscope.engines.media.declarations.statement import Statement, carried_settings
from ganscope.engines.media.metadata.fields import JsonObject, Metadata

_TOOL = "ComfyUI"
# Nodes that have a company's service generate the picture.
_SERVICE = re.compile(
    r"openai(gptimage|dalle|videosora)|gemini(image|nanobanana)|flux(pro|kontext(pro|max)|2(pro|max))|ideogram|veo\d?video"
    r"|stabilitystableimage|(recraft|kling|luma|runway|minimax|bytedance|wan|pika|pixverse|vidu|moonvalley|grok).*"
    r"(toimage|tovideo|2video|imagegeneration|image(edit)?node|videonode|seedream|inpainting)"
)
_LOADS_PICTURE = re.compile(r"load.?(image|video)|image.?load")
_SAVES = re.compile(r"save.*(image|video|anim|webm|webp)|(image|video).*save|videocombine")
_PICTURE_INPUTS = ("latent_image", "latent", "samples", "image", "images")
_PROMPT_INPUTS = ("text", "prompt", "text_g", "t5xxl", "positive_prompt", "prompt_text", "value", "string")
_MODEL_INPUTS = ("ckpt_name", "unet_name", "base_ckpt_name", "model")
_MUTED_OR_BYPASSED = (2, 4)
_MOST_NODES = 5000


@dataclass
class _Node:
    kind: str
    inputs: JsonObject

    @property
    def generates(self) -> bool:
        samples = "ksampler" in self.kind or (
            re.search("sampler|detailer|ultimatesdupscale", self.kind) and self.inputs.keys() & {"steps", "sigmas"}
        )
        if samples:
            return not self.kind.endswith("select") and self.inputs.get("denoise") != 0
        return bool(_SERVICE.match(self.kind))


class _Graph:
    def __init__(self, nodes: dict[str, _Node]) -> None:
        self.nodes = nodes

    def where(self, pattern: re.Pattern[str]) -> list[str]:
        return [name for name, node in self.nodes.items() if pattern.search(node.kind)]

    def upstream(self, names: Iterable[str], through: tuple[str, ...] | None = None) -> list[_Node]:
        """These nodes and all that feed them, nearest first. `through` limits the inputs of the first step."""
        queue = list(names) if through is None else [link for name in names for link in self._links(name, through)]
        seen = set(queue)
        for name in queue:
            further = [link for link in dict.fromkeys(self._links(name)) if link not in seen]
            seen.update(further)
            queue += further
        return [self.nodes[name] for name in queue]

    def _links(self, name: str, through: tuple[str, ...] | None = None) -> list[str]:
        values = (value for key, value in self.nodes[name].inputs.items() if through is None or key in through)
        sources = (str(value[0]) for value in values if isinstance(value, list) and len(value) == 2)
        return [source for source in sources if source in self.nodes]


def comfy_graph(metadata: Metadata) -> Iterator[Statement]:
    """The graph that ran is preferred to the editor's layout, which also holds nodes that did not."""
    for read in (_executed_nodes, _editor_nodes):
        for field, found in metadata.objects:
            if 0 < len(nodes := read(found)) <= _MOST_NODES:
                yield _judged(_Graph(nodes), field.value)
                return


def _judged(graph: _Graph, text: str) -> Statement:
    generators = [name for name, node in graph.nodes.items() if node.generates]
    if not generators:
        return Statement("suspected", "It passed through ComfyUI, in a graph that holds no known generator.")
    for saver in graph.where(_SAVES)[:50]:
        feeding = graph.upstream([saver])
        if _loads_picture(feeding) and not any(node.generates for node in feeding):
            return Statement("suspected", "Its ComfyUI graph generates one picture and only copies another.")
    starts = graph.upstream(generators, _PICTURE_INPUTS)
    reworked = _loads_picture(starts) and not any(re.search("empty|tovideo", node.kind) for node in starts)
    sampling = graph.upstream(generators)
    prompting = [*graph.upstream(generators, ("positive", "guider", "prompt")), graph.nodes[generators[0]]]
    return carried_settings(
        _TOOL,
        text,
        reworked,
        _input(prompting, _PROMPT_INPUTS, str),
        _input(sampling, _MODEL_INPUTS, str),
        _input(sampling, ("seed", "noise_seed"), int),
    )


def _loads_picture(nodes: list[_Node]) -> bool:
    return any(_LOADS_PICTURE.search(node.kind) for node in nodes)


def _input(nodes: list[_Node], names: tuple[str, ...], kind: type) -> Any:
    values = (node.inputs.get(name) for name in names for node in nodes)
    return next((value for value in values if isinstance(value, kind) and value != ""), None)


def _executed_nodes(found: JsonObject) -> dict[str, _Node]:
    return {
        name: _Node(_kind(node["class_type"]), inputs if isinstance(inputs := node.get("inputs"), dict) else {})
        for name, node in found.items()
        if isinstance(node, dict) and "class_type" in node
    }


def _editor_nodes(found: JsonObject) -> dict[str, _Node]:
    nodes, links = found.get("nodes"), found.get("links")
    if not isinstance(nodes, list) or not isinstance(links, list) or "last_node_id" not in found:
        return {}
    sources = {str(link[0]): link[1:3] for link in links if isinstance(link, list) and len(link) >= 3}

    def inputs(node: JsonObject) -> JsonObject:
        slots = node["inputs"] if isinstance(node.get("inputs"), list) else []
        return {str(slot.get("name")): sources.get(str(slot.get("link"))) for slot in slots if isinstance(slot, dict)}

    # A node that is switched off stays as a link between its neighbours.
    return {
        str(node.get("id")): _Node(
            "" if node.get("mode") in _MUTED_OR_BYPASSED else _kind(node.get("type")), inputs(node)
        )
        for node in nodes
        if isinstance(node, dict)
    }


def _kind(name: object) -> str:
    return str(name)[:100].lower()
