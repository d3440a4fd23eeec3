"""The chain of manifests behind a file: who signed each, what was done, and what that declares.

Whoever signs a manifest chooses what its assertions hold, so nothing here takes a value's type for granted.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ganscope.engines.media.claims import SignedStep
from ganscope.engines.media.declarations.source_types import source_term, source_type
from ganscope.engines.media.declarations.stamps import names_generator
from ganscope.engines.media.declarations.statement import Extent, Statement, quoted
from ganscope.engines.media.metadata.fields import JsonObject

_ALTERED = {
    "claimSignature.mismatch",
    "hashedURI.mismatch",
    "assertion.hashedURI.mismatch",
    "assertion.dataHash.mismatch",
    "assertion.bmffHash.mismatch",
    "assertion.boxesHash.mismatch",
    "assertion.boxesHash.unknownBox",
    "assertion.collectionHash.mismatch",
    "assertion.multiAssetHash.mismatch",
    "ingredient.hashedURI.mismatch",
    "ingredient.manifest.mismatch",
    "ingredient.claimSignature.mismatch",
}
_METADATA_LABELS = ("stds.iptc", "stds.metadata", "c2pa.metadata", "cawg.metadata")
_MOST_STEPS, _MOST_ACTIONS, _LONGEST_TEXT = 12, 8, 100
Relation = Literal["this file", "earlier version", "component"]


class _Link(NamedTuple):
    label: str
    relation: Relation
    sound: bool


class _Source(NamedTuple):
    term: str
    # Whether it is the origin of the whole picture, and not of an edit or a part.
    whole: bool
    sound: bool
    tool: str | None
    # Whether the manifest has the term itself, and not words that mean the same.
    is_stated: bool = True


def codes(results: JsonObject, outcome: str) -> list[str]:
    return [status["code"] for status in results.get(outcome, [])]


def altered(results: JsonObject) -> list[JsonObject]:
    """The failures of a hash or a signature."""
    failures = [status for status in results.get("failure", []) if status["code"] in _ALTERED]
    # Some cameras leave their EXIF out of the hash. The library gives that the code of a mismatch, beside a match.
    if "assertion.dataHash.match" in codes(results, "success"):
        return [status for status in failures if status["code"] != "assertion.dataHash.mismatch"]
    return failures


def signer_of(manifest: JsonObject) -> str | None:
    signature = manifest.get("signature_info", {})
    return _name(signature.get("issuer") or signature.get("common_name"))


def generator_of(manifest: JsonObject) -> str | None:
    return _name(next(iter(manifest.get("claim_generator_info") or []), manifest.get("claim_generator")))


class Chain:
    """This file and what it was edited or composed from. What merely served as an input says nothing of it."""

    def __init__(self, store: JsonObject, sound: bool, of_ingredients: list[JsonObject]) -> None:
        self._manifests: dict[str, JsonObject] = store["manifests"]
        self._altered_urls = [str(status.get("url")) for one in of_ingredients for status in altered(one)]
        self.active = self._manifests.get(store.get("active_manifest", ""), {})
        self._sources: list[_Source] = []
        self._tools: list[str] = []
        links = [_Link(store.get("active_manifest", ""), "this file", sound)] if self.active else []
        seen = set(links)
        for link in links:
            manifest = self._manifests[link.label]
            self._sources += _own_sources(manifest, link)
            agents = (_name(action.get("softwareAgent")) for action in _actions(manifest))
            self._tools += filter(None, (generator_of(manifest), *agents))
            further = [one for one in dict.fromkeys(self._ingredients(link)) if one not in seen]
            seen.update(further)
            links += further
        # The oldest matters as much as the newest, so a long chain loses its middle.
        shown = links if len(links) <= _MOST_STEPS else links[: _MOST_STEPS // 2] + links[-_MOST_STEPS // 2 :]
        self.steps = [_step(self._manifests[link.label], link) for link in reversed(shown)]
        self.source_terms = sorted({source.term for source in self._sources if source.is_stated})[:20]

    @property
    def statements(self) -> list[Statement]:
        found = [statement for source in self._sources if (statement := _statement(source))]
        if tool := next(filter(names_generator, self._tools), None):
            found.append(Statement("suspected", f"Its Content Credentials name a generator, {quoted(tool)}."))
        order = ("generated", "edited", "suspected")
        return sorted(found, key=lambda statement: order.index(statement.extent))[:1]

    def _ingredients(self, link: _Link) -> Iterator[_Link]:
        for ingredient in self._manifests[link.label].get("ingredients", []):
            if ingredient.get("relationship") not in ("parentOf", "componentOf"):
                continue
            is_whole = ingredient["relationship"] == "parentOf" and link.relation != "component"
            if isinstance(kind := ingredient.get("digital_source_type") or ingredient.get("digitalSourceType"), str):
                self._sources.append(_Source(source_term(kind), is_whole, link.sound, None))
            if (label := ingredient.get("active_manifest")) in self._manifests:
                # Its signer saw whether its hash held when it was taken in, and the library whether it changed since.
                when_taken = ingredient.get("validation_results", {}).get("activeManifest") or {
                    "failure": ingredient.get("validation_status", [])
                }
                holds = not altered(when_taken) and not any(label in url for url in self._altered_urls)
                yield _Link(label, "earlier version" if is_whole else "component", link.sound and holds)


def _statement(source: _Source) -> Statement | None:
    kind = source_type(source.term)
    if not kind.extent:
        return None
    if not source.sound:
        return Statement(
            "suspected", "Content Credentials in it name a trained model, but do not hold for this picture."
        )
    extent: Extent = kind.extent
    meaning = kind.meaning
    if extent == "generated" and not source.whole:
        extent, meaning = "edited", "partly made by a trained model"
    return Statement(extent, f"Its Content Credentials declare it {meaning}.", source.tool)


def _own_sources(manifest: JsonObject, link: _Link) -> Iterator[_Source]:
    is_whole = link.relation != "component"
    for action in _actions(manifest):
        creates, tool = is_whole and action.get("action") == "c2pa.created", _name(action.get("softwareAgent"))
        if isinstance(kind := action.get("digitalSourceType"), str):
            yield _Source(source_term(kind), creates, link.sound, tool)
        # Microsoft said it in words, before it took up IPTC's terms.
        elif action.get("description") in ("AI Generated Image", "Generated with AI"):
            yield _Source("trainedAlgorithmicMedia", creates, link.sound, tool, is_stated=False)
    for assertion in _assertions(manifest, _METADATA_LABELS):
        for key, kind in assertion.items():
            if key.lower().endswith("digitalsourcetype") and isinstance(kind, str):
                yield _Source(source_term(kind), is_whole, link.sound, None)


def _actions(manifest: JsonObject) -> Iterator[JsonObject]:
    """Each with what it takes from the templates for all actions and for its own kind."""
    for assertion in _assertions(manifest, ("c2pa.actions",)):
        templates = {str(one.get("action")): one for one in _objects(assertion.get("templates"))}
        for action in _objects(assertion.get("actions")):
            for one in (action, *_objects(action.get("related"))):
                yield templates.get("*", {}) | templates.get(str(one.get("action")), {}) | one
    # Azure's first manifests held a bare list under a label of their own.
    for assertion in manifest.get("assertions", []):
        if assertion["label"] == "actions":
            yield from _objects(assertion.get("data"))


def _step(manifest: JsonObject, link: _Link) -> SignedStep:
    def described(action: JsonObject) -> str:
        kind, tool = action.get("digitalSourceType"), _name(action.get("softwareAgent"))
        words = str(action.get("action")).removeprefix("c2pa.").replace("_", " ")[:_LONGEST_TEXT]
        return words + (f" with {tool}" if tool else "") + (f" ({source_term(kind)})" if isinstance(kind, str) else "")

    actions = list(dict.fromkeys(map(described, _actions(manifest))))
    if len(actions) > _MOST_ACTIONS:
        actions[_MOST_ACTIONS:] = [f"and {len(actions) - _MOST_ACTIONS} more"]
    signed = _name(manifest.get("signature_info", {}).get("time"))
    return SignedStep(link.relation, link.sound, signer_of(manifest), generator_of(manifest), signed, actions)


def _assertions(manifest: JsonObject, labels: tuple[str, ...]) -> list[JsonObject]:
    return _objects([one.get("data") for one in manifest.get("assertions", []) if one["label"].startswith(labels)])


def _objects(value: Any) -> list[JsonObject]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _name(value: Any) -> str | None:
    name = value.get("name") if isinstance(value, dict) else value
    return name[:_LONGEST_TEXT] if isinstance(name, str) else None
