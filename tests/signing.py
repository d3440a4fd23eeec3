"""Content Credentials under a root certificate made on the spot."""

import io
from datetime import UTC, datetime, timedelta

import c2pa
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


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


def signed(jpeg):
    """The root's PEM, and the JPEG with a manifest."""
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    signer = c2pa.Signer.from_callback(
        lambda data: key.sign(data, ec.ECDSA(hashes.SHA256())),
        c2pa.C2paSigningAlg.ES256,
        _certificate("Signer", key, root_key).decode(),
    )
    created = {
        "action": "c2pa.created",
        "digitalSourceType": "http://cv.iptc.org/newscodes/digitalsourcetype/digitalCapture",
    }
    out = io.BytesIO()
    c2pa.Builder({"assertions": [{"label": "c2pa.actions", "data": {"actions": [created]}}]}).sign(
        signer, "image/jpeg", io.BytesIO(jpeg), out
    )
    return _certificate("Root", root_key, root_key), out.getvalue()
