import pytest

from ganscope.engines.media.declarations.manifests import altered
from ganscope.engines.media.provenance import read_sidecar
from tests.engines.media.carriers import SMALL, heif, provenance, video
from tests.pictures import encoded, noise
from tests.signing import CAPTURED, GENERATED, ROOT_PEM, TYPES, action, actions, signed, signed_beside

JPEG = encoded(SMALL, "JPEG")
OPENED = actions(action("opened"))


def changed(content):
    return content[:-9] + bytes([content[-9] ^ 1]) + content[-8:]


def summary(found):
    return found.c2pa.state, found.declares_ai, found.edited_with_ai


@pytest.mark.parametrize(
    ("mime", "make"),
    [
        *(
            (f"image/{format}", lambda format=format: encoded(SMALL, format))
            for format in ("jpeg", "png", "webp", "tiff", "gif", "avif")
        ),
        ("image/heic", lambda: heif(SMALL)),
        ("video/mp4", lambda: video("mp4")),
        ("video/quicktime", lambda: video("mov")),
        ("video/avi", lambda: video("avi")),
    ],
)
def test_credentials_are_read_in_every_container_and_beside_it(mime, make, tmp_path):
    found = provenance(signed(make(), GENERATED, mime=mime))
    assert (*summary(found), found.generator, found.c2pa.sidecar) == ("untrusted", True, False, "Dreamer", False)
    content, manifest = signed_beside(make(), GENERATED, mime=mime)
    (tmp_path / "a.c2pa").write_bytes(manifest)
    found = provenance(content, read_sidecar(tmp_path / "a.x"))
    assert (*summary(found), found.c2pa.sidecar) == ("untrusted", True, False, True)


TEMPLATE = [action("edited", "trainedAlgorithmicMedia")]
IPTC = {
    "label": "stds.iptc",
    "data": {"Iptc4xmpExt:DigitalSourceType": TYPES + "trainedAlgorithmicMedia"},
    "kind": "Json",
}


@pytest.mark.parametrize(
    ("assertions", "declares", "edited"),
    [
        ([CAPTURED], False, False),
        ([actions(action("created", "algorithmicMedia"))], False, False),
        ([actions(action("created", "digitalCapture"), action("edited"), templates=TEMPLATE)], True, True),
        ([actions(action("created", "digitalCapture"), templates=TEMPLATE)], False, False),
        (
            [actions(action("created", "digitalCapture"), action("edited", "humanEdits"), templates=TEMPLATE)],
            False,
            False,
        ),
        ([CAPTURED, IPTC], True, False),
        (
            [actions(action("created", "digitalCapture"), action("edited", description="AI Generated Image"))],
            True,
            True,
        ),
        ([actions(action("created", "digitalCapture", description="AI Generated Image"))], False, False),
    ],
)
def test_what_a_manifest_declares(assertions, declares, edited):
    assert summary(provenance(signed(JPEG, *assertions))) == ("untrusted", declares, edited)


def test_a_manifest_with_no_source_type_declares_in_words_but_not_by_a_tools_name():
    worded = provenance(signed(JPEG, actions(action("created", description="AI Generated Image"))))
    assert (*summary(worded), worded.c2pa.source_types) == ("untrusted", True, False, [])
    bare = {"label": "actions", "data": [action("created", description="Generated with AI")]}
    assert provenance(signed(JPEG, bare)).declares_ai
    named = provenance(signed(JPEG, actions(action("created", softwareAgent="Adobe Firefly"))))
    assert (named.declares_ai, len(named.suspicions)) == (False, 1)


def test_a_broken_rule_of_conformance_is_no_tampering():
    found = provenance(signed(JPEG, actions(action("edited", "trainedAlgorithmicMedia"))))
    assert "assertion.action.malformed" in found.c2pa.failures
    assert summary(found) == ("untrusted", True, True)


def test_a_hash_that_leaves_out_more_than_the_manifest_and_matches_is_no_tampering():
    mismatch = {"failure": [{"code": "assertion.dataHash.mismatch"}]}
    assert altered(mismatch)
    assert not altered(mismatch | {"success": [{"code": "assertion.dataHash.match"}]})


@pytest.mark.parametrize("change", [changed, lambda content: content.replace(b"Dreamer", b"Creamer")])
def test_a_manifest_that_does_not_hold_accuses_no_one_and_clears_no_one(change):
    found = provenance(change(signed(JPEG, GENERATED)))
    assert summary(found) == ("tampered", False, False)
    assert found.suspicions


@pytest.mark.parametrize(
    ("relationship", "holds", "declares", "edited"),
    [
        ("parentOf", True, True, False),
        ("componentOf", True, True, True),
        ("inputTo", True, False, False),
        ("parentOf", False, False, False),
        ("componentOf", False, False, False),
    ],
)
def test_an_ingredient_counts_if_it_is_in_the_picture_and_its_hash_held(relationship, holds, declares, edited):
    ingredient = signed(encoded(noise(32, 32, 1), "JPEG"), GENERATED)
    content = signed(JPEG, OPENED, ingredients=[(relationship, ingredient if holds else changed(ingredient))])
    assert summary(provenance(content)) == ("untrusted", declares, edited)


def test_the_chain_runs_from_the_oldest_step():
    cropped = signed(
        JPEG, actions(action("opened"), action("cropped")), ingredients=[("parentOf", signed(JPEG, GENERATED))]
    )
    chain = provenance(cropped).c2pa.chain
    assert [(step.relation, step.signer, step.sound, step.actions) for step in chain] == [
        ("earlier version", "Tests", True, ["created with Dreamer (trainedAlgorithmicMedia)"]),
        ("this file", "Tests", True, ["opened", "cropped"]),
    ]


@pytest.mark.parametrize(
    "bad",
    [
        b"",
        b"\xff\xfe not text",
        b"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
        b"-----BEGIN CERTIFICATE-----\n!",
    ],
)
def test_a_trusted_root_makes_credentials_intact_whatever_lies_beside_it(home, bad, caplog):
    content = signed(JPEG)
    (home / "trust" / "folder.pem").mkdir(parents=True)
    (home / "trust" / "bad.pem").write_bytes(bad)
    assert provenance(content).c2pa.state == "untrusted"
    assert "bad.pem" in caplog.text
    (home / "trust" / "root.pem").write_bytes(bad + b"\n" + ROOT_PEM)
    assert provenance(content).c2pa.state == "intact"
    assert provenance(changed(content)).c2pa.state == "tampered"


def test_a_sidecar_that_may_be_another_files_accuses_no_one(tmp_path):
    content, manifest = signed_beside(JPEG, GENERATED)
    (tmp_path / "a.c2pa").write_bytes(manifest)
    (tmp_path / "a.jpg").write_bytes(changed(content))
    assert summary(provenance(changed(content), read_sidecar(tmp_path / "a.jpg"))) == ("tampered", False, False)
    (tmp_path / "a.jpeg").write_bytes(content)
    assert provenance(changed(content), read_sidecar(tmp_path / "a.jpg")).c2pa is None


def test_a_scan_finds_the_sidecar(analyse, tmp_path):
    content, manifest = signed_beside(JPEG, GENERATED)
    (tmp_path / "a.jpg.c2pa").write_bytes(manifest)
    assert analyse(content, "a.jpg").verdict == "likely_generated"
    assert analyse(content, "b.jpg").verdict == "inconclusive"
