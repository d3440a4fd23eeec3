"""C2PA Content Credentials, validated offline."""

import json
import logging
import re
import ssl
from functools import cache
from typing import IO, Any

from ganscope.engines.files import user_folder
from ganscope.engines.media.claims import Credentials, CredentialsState
from ganscope.engines.media.declarations.manifests import Chain, altered, codes, generator_of, signer_of
from ganscope.engines.media.declarations.statement import Statement
from ganscope.engines.media.declarations.validator import c2pa

OFFLINE = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    # An identity assertion names a host whose document the library would fetch. Either setting stops that.
    "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
}
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_BINDING_HOLDS = re.compile(r"assertion\.(data|bmff|boxes|collection|multiAsset)Hash\.match")


def read_credentials(file: IO[bytes], sidecar: bytes | None = None) -> tuple[Credentials | None, list[Statement]]:
    """Those inside the file, or else the sidecar's if one is given."""
    file.seek(0)
    try:
        with c2pa.Reader(None, file, sidecar, context=_offline_context(_trusted_roots())) as reader:
            store = json.loads(reader.json())
    except (c2pa.C2paError.ManifestNotFound, c2pa.C2paError.NotSupported):
        return None, []
    except c2pa.C2paError as error:
        remote = isinstance(error, c2pa.C2paError.RemoteManifest) or "remote" in str(error).lower()
        return Credentials("remote" if remote else "unreadable", failures=[str(error)[:300]]), []
    results = store.get("validation_results", {})
    own = results.get("activeManifest", {})
    later = [delta["validationDeltas"] for delta in results.get("ingredientDeltas", [])]
    chain = Chain(store, _holds(own), later)
    credentials = Credentials(
        _state(own, later),
        signer=signer_of(chain.active),
        generator=generator_of(chain.active),
        source_types=chain.source_terms,
        failures=sorted({code for one in (own, *later) for code in codes(one, "failure")}),
        chain=chain.steps,
    )
    return credentials, chain.statements


def _holds(own: dict[str, Any]) -> bool:
    """A manifest that is not bound to these bytes may have been moved here from another picture."""
    passed = codes(own, "success")
    return not altered(own) and "claimSignature.validated" in passed and any(map(_BINDING_HOLDS.fullmatch, passed))


def _state(own: dict[str, Any], of_ingredients: list[dict[str, Any]]) -> CredentialsState:
    """An expired certificate or a broken rule of conformance says nothing about whether the content was changed."""
    if any(map(altered, (own, *of_ingredients))):
        return "tampered"
    if not _holds(own):
        return "unreadable"
    doubted = any(
        code.startswith("signingCredential") or code.endswith("Hash.mismatch") for code in codes(own, "failure")
    )
    return "intact" if "signingCredential.trusted" in codes(own, "success") and not doubted else "untrusted"


@cache
def _offline_context(trusted_roots: str) -> Any:
    # The reader ignores `load_settings`; only a context keeps it from the network.
    trust = {"trust": {"trust_anchors": trusted_roots}} if trusted_roots else {}
    return c2pa.Context(c2pa.Settings.from_dict(OFFLINE | trust))


def _trusted_roots() -> str:
    """The library would refuse every root for one bad one, so each is checked by itself."""
    roots = []
    for path in sorted(user_folder("trust").glob("*.pem")):
        try:
            text = path.read_text("latin-1") if path.is_file() else ""
        except OSError:
            text = ""
        roots += _certificates_in(str(path), text)
    return "\n".join(roots)


@cache
def _certificates_in(name: str, text: str) -> list[str]:
    sound = [found for found in _CERTIFICATE.findall(text) if _is_certificate(found)]
    if not sound or len(sound) < text.count("BEGIN CERTIFICATE"):
        logging.getLogger(__name__).warning("%s holds something that is no certificate, which is left out.", name)
    return sound


def _is_certificate(text: str) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (ssl.SSLError, ValueError, TypeError):
        return False
    return True
