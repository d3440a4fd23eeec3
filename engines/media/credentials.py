"""C2PA Content Credentials, validated offline."""

import json
from collections.abc import Iterator
from functools import cache
from typing import IO, Any

from ganscope.engines.files import user_folder
from ganscope.engines.media.claims import Credentials
from ganscope.engines.media.declarations.validator import c2pa

_ALTERED = ("mismatch", "missing", "malformed", "invalid", "undeclared")


@cache
def _offline_context(trusted_roots: str) -> Any:
    # The reader ignores `load_settings`; only a context keeps it from fetching manifests and OCSP answers.
    settings = {
        "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
        # An identity assertion names a host whose document the library would fetch. Either setting stops that.
        "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
    }
    trust = {"trust": {"trust_anchors": trusted_roots}} if trusted_roots else {}
    return c2pa.Context(c2pa.Settings.from_dict(settings | trust))


def read_credentials(file: IO[bytes]) -> Credentials | None:
    file.seek(0)
    trusted_roots = "\n".join(path.read_text() for path in sorted(user_folder("trust").glob("*.pem")))
    try:
        with c2pa.Reader(None, file, context=_offline_context(trusted_roots)) as reader:
            store = json.loads(reader.json())
    except (c2pa.C2paError.ManifestNotFound, c2pa.C2paError.NotSupported):
        return None
    except c2pa.C2paError as error:
        remote = isinstance(error, c2pa.C2paError.RemoteManifest) or "remote" in str(error).lower()
        return Credentials("remote" if remote else "unreadable", failures=[str(error)])
    active = store["manifests"].get(store.get("active_manifest"), {})
    failures = sorted({status["code"] for status in store.get("validation_status", [])})
    # An expired or unknown certificate says nothing about whether the content was changed.
    altered = any(
        code.endswith(_ALTERED) and not code.startswith(("signingCredential", "timeStamp")) for code in failures
    )
    makers = [maker.get("name") for maker in active.get("claim_generator_info") or []]
    return Credentials(
        "tampered" if altered else "intact" if store.get("validation_state") == "Trusted" else "untrusted",
        signer=active.get("signature_info", {}).get("issuer"),
        generator=makers[0] if makers else active.get("claim_generator"),
        source_types=sorted(set(_source_types(store["manifests"], active))),
        failures=failures,
    )


def _source_types(manifests: dict[str, Any], manifest: dict[str, Any]) -> Iterator[str]:
    """Of this picture and the ones it was edited from. What merely served as an input says nothing of it."""
    for assertion in manifest.get("assertions", []):
        if assertion["label"].startswith("c2pa.actions"):
            kinds = (action.get("digitalSourceType") for action in assertion["data"].get("actions", []))
            yield from (kind.rpartition("/")[2] for kind in kinds if kind)
    for ingredient in manifest.get("ingredients", []):
        label = ingredient.get("active_manifest")
        if ingredient.get("relationship") in ("parentOf", "componentOf") and label in manifests:
            others = {name: other for name, other in manifests.items() if name != label}
            yield from _source_types(others, manifests[label])
