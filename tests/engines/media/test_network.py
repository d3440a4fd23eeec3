"""Evidence must cause no connection, from native code either."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.engines.media.carriers import SMALL, XMP_CARRIERS, heif, video
from tests.engines.media.isolated_reading import PORT
from tests.pictures import CORPUS, encoded
from tests.signing import CAPTURED, signed

MOCK = f"http://127.0.0.1:{PORT}"
ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def can_isolate():
    return (
        shutil.which("unshare")
        and subprocess.run([*ISOLATED, "true"], capture_output=True, check=False).returncode == 0
    )


def cbor_bytes(content):
    return b"\x59" + len(content).to_bytes(2) + content


def identity():
    """An assertion whose issuer's key is to be had only from a host that it names."""
    payload = {"referenced_assertions": [], "sig_type": "cawg.identity_claims_aggregation"}
    account = {"type": "cawg.social_media", "username": "a", "verifiedAt": "2020-01-01T00:00:00Z"}
    credential = {
        "@context": ["https://www.w3.org/ns/credentials/v2", "https://cawg.io/identity/1.1/ica/context/"],
        "type": ["VerifiableCredential", "IdentityClaimsAggregationCredential"],
        "issuer": "did:web:suspect.invalid",
        "validFrom": "2020-01-01T00:00:00Z",
        "credentialSubject": {
            "verifiedIdentities": [account | {"provider": {"id": "https://suspect.invalid", "name": "a"}}],
            "c2paAsset": payload,
        },
    }
    # COSE_Sign1: a header that gives EdDSA and the content's type, no other header, the content and a signature.
    header = b"\xa2\x01\x27\x03\x6eapplication/vc"
    cose = (
        b"\xd2\x84" + cbor_bytes(header) + b"\xa0" + cbor_bytes(json.dumps(credential).encode()) + cbor_bytes(bytes(64))
    )
    return {"label": "cawg.identity", "data": {"signer_payload": payload, "signature": list(cose), "pad1": []}}


def calling_home():
    packet = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description rdf:about="" xmlns:dcterms="http://purl.org/dc/terms/" dcterms:provenance="{MOCK}/m.c2pa"/>
    </rdf:RDF></x:xmpmeta>""".encode()
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{MOCK}/e">]><x>&e;</x>'.encode()
    signable = {f"image/{format}": encoded(SMALL, format) for format in ("jpeg", "png", "webp", "tiff", "gif", "avif")}
    signable |= {"image/heic": heif(SMALL), "video/mp4": video("mp4"), "video/avi": video("avi")}
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{MOCK}/a.ts\n#EXT-X-ENDLIST\n".encode()
    return {
        **{f"remote {name}": carry(packet) for name, carry in XMP_CARRIERS.items()},
        **{f"entity {name}": carry(entity) for name, carry in XMP_CARRIERS.items()},
        **{f"identity {mime[6:]}": signed(one, CAPTURED, identity(), mime=mime) for mime, one in signable.items()},
        **{f"plain {format}": video(format, {"url": MOCK}, codec) for format, codec in VIDEO_CODECS.items()},
        "plain.bmp": encoded(SMALL, "BMP"),
        "list.m3u8": playlist,
        "list.mp4": playlist,
        "list behind a header.mp4": video("mp4")[:28] + playlist,
        "list.ffconcat": f"ffconcat version 1.0\nfile {MOCK}/a.mp4\n".encode(),
        "drawing.svg": f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{MOCK}/a.png"/></svg>'.encode(),
    }


VIDEO_CODECS = {"matroska": "mpeg4", "flv": "flv", "asf": "mpeg4", "mpeg": "mpeg2video", "mpegts": "mpeg2video"}


@pytest.mark.skipif(not can_isolate(), reason="needs `unshare -rn` and `ip`")
def test_no_format_reaches_the_network(tmp_path):
    files = calling_home()
    files |= {path.name: path.read_bytes() for path in CORPUS.glob("cases/isolated/*")}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    command = [*ISOLATED, sys.executable, "-m", "tests.engines.media.isolated_reading", tmp_path]
    result = json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True, timeout=300).stdout)
    reached, outcomes = result["reached"], result["outcomes"]
    assert reached["guarded"] == []
    # The mock would have seen it: the same files reach it once the guards are off.
    identities = [name for name in files if name.startswith("identity")]
    assert reached["c2pa unguarded"].count("CONNECT suspect.invalid:443 HTTP/1.1") >= len(identities)
    assert reached["FFmpeg unguarded"]
    assert {outcomes[name] for name in identities} == {"untrusted"}
    assert outcomes["remote JPEG"] == outcomes["remote PNG iTXt"] == outcomes["remote MP4"] == "remote"
    assert {outcomes[f"plain {format}"] for format in VIDEO_CODECS} == {"ok"}
