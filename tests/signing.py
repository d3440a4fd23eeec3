"""Content Credentials under a root certificate made on the spot."""

import io
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ganscope.engines.media.declarations.validator import c2pa

TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
_ROOT_KEY, _KEY = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))


def _certificate(name, key, root_key):
    def named(text):
        return x509.Name.from_rfc4514_string(f"CN={text},O=Tests")

    is_root, now = key is root_key, datetime.now(UTC)
    builder = x509.CertificateBuilder(
        named("Root"),
        named(name),
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(1),
        now + timedelta(1),
    )
    extensions = [
        (x509.BasicConstraints(is_root, None), True),
        (x509.KeyUsage(not is_root, False, False, False, False, is_root, is_root, False, False), True),
        (x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False),
        (x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key()), False),
        *([] if is_root else [(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.EMAIL_PROTECTION]), False)]),
    ]
    for extension in extensions:
        builder = builder.add_extension(*extension)
    return builder.sign(root_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


ROOT_PEM = _certificate("Root", _ROOT_KEY, _ROOT_KEY)


def action(name, source_type=None, **more):
    return {"action": f"c2pa.{name}", **({"digitalSourceType": TYPES + source_type} if source_type else {}), **more}


def actions(*listed, **more):
    return {"label": "c2pa.actions", "data": {"actions": list(listed), **more}}


CAPTURED = actions(action("created", "digitalCapture"))
GENERATED = actions(action("created", "trainedAlgorithmicMedia", softwareAgent={"name": "Dreamer"}))


def _sign(content, assertions, mime, ingredients=(), embed=True, **definition):
    signer = c2pa.Signer.from_callback(
        lambda data: _KEY.sign(data, ec.ECDSA(hashes.SHA256())),
        c2pa.C2paSigningAlg.ES256,
        _certificate("Signer", _KEY, _ROOT_KEY).decode(),
    )
    # Tests sign what breaks the rules, too.
    settings = {
        "verify": {"verify_after_sign": False, "remote_manifest_fetch": False},
        "core": {"allowed_network_hosts": []},
        "builder": {"thumbnail": {"enabled": False}},
    }
    context = c2pa.Context(c2pa.Settings.from_dict(settings))
    builder = c2pa.Builder({"assertions": list(assertions), **definition}, context=context)
    for relationship, jpeg in ingredients:
        builder.add_ingredient({"title": "a.jpg", "relationship": relationship}, "image/jpeg", io.BytesIO(jpeg))
    if not embed:
        builder.set_no_embed()
    out = io.BytesIO()
    manifest = builder.sign(signer, mime, io.BytesIO(content), out)
    return out.getvalue(), manifest


def signed(content, *assertions, mime="image/jpeg", **options):
    """The file with a manifest. `ingredients` are pairs of a relationship and a JPEG."""
    return _sign(content, assertions or [CAPTURED], mime, **options)[0]


def signed_beside(content, *assertions, mime="image/jpeg"):
    """The file, and the content of its sidecar."""
    return _sign(content, assertions, mime, embed=False)
