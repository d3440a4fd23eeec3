import bz2
import hashlib
import http.server
import pickle
import threading

import numpy as np
import pytest
import safetensors.numpy
from msgspec.structs import replace

from ganscope.engines.analysis import Analyser
from ganscope.engines.media.picture import Picture
from ganscope.engines.models import store as model_store
from ganscope.engines.models.downloads import Download
from ganscope.engines.models.file import read_model, write_model
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings
from tests.conftest import ROOT
from tests.pictures import photo, portrait

CONTENT = np.random.default_rng(0).bytes(50_000)


@pytest.fixture
def own(tmp_path):
    shipped = model_store.models_in_use()["spectrum"]
    return write_model(tmp_path / "own.safetensors", replace(shipped.card, name="../my <b>model</b>"), shipped.arrays())


@pytest.mark.parametrize("kind", model_store.kinds())
def test_shipped_model_is_small_and_says_where_it_came_from(kind):
    model = read_model(model_store.shipped_path(kind))
    assert model.path.stat().st_size < 10_000_000
    assert model.card.command.startswith(f"ganscope train {kind} ")
    assert "Non-commercial" in model.card.terms
    assert model.card.measured
    assert all(one.rates.real and one.rates.generated for one in model.card.measured)


def test_shipped_fusion_was_fitted_to_the_shipped_engines():
    models = model_store.models_in_use()
    assert models.pop("fusion").card.members == {kind: model.sha256 for kind, model in models.items()}


def test_a_stored_model_of_format_1_still_scores_as_it_did():
    settings = Settings.current(["spectrum"], [ROOT / "tests" / "fixtures" / "model-1.safetensors"])
    # The figure is release 0.1.0's, in float32.
    assert Analyser(settings).analyse_picture("", Picture(photo())).engines[0].logit == pytest.approx(-4.4323, abs=0.03)


def test_the_models_of_format_1_still_score_together_as_they_did():
    stored = sorted((ROOT / "tests" / "fixtures" / "models-1").iterdir())
    analyser = Analyser(Settings.current(["spectrum", "landmarks", "backbone"], stored, "cpu"))
    record = analyser.analyse_picture("", Picture(portrait()))
    # Release 0.2.0's figures, in float32. Processors with VNNI run the backbone in int8, as they did then.
    assert [result.logit for result in record.engines[:2]] == pytest.approx([1.4271, 0.1057], abs=0.03)
    assert record.engines[2].logit == pytest.approx(2.3148, abs=0.3)
    assert record.score == pytest.approx(0.71416, abs=0.05)


def test_the_shipped_rates_keep_the_promises_and_were_measured_apart():
    (rates, *_) = every = [
        one.rates for one in model_store.models_in_use()["fusion"].card.measured if len(one.engines) == 4
    ]
    assert sum(one.false_alarms for one in every) <= 0.01 * sum(one.real for one in every)
    assert sum(one.cleared for one in every) <= 0.05 * sum(one.generated for one in every)
    assert (list(rates.by_kind), "no part" in rates.measured_on) == (["gan", "today"], True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-100], "damaged"),
        (lambda content: content[:-1] + bytes([content[-1] ^ 1]), "checksum"),
        (lambda content: content.replace(b'format_version\\":2', b'format_version\\":9'), "newer GANscope"),
        (lambda _: pickle.dumps({"weights": 1}), "not a GANscope model"),
        (lambda _: safetensors.numpy.save({"a": np.zeros(1)}), "no model card"),
    ],
)
def test_damaged_or_foreign_model_is_refused_with_its_cause(own, damage, cause):
    own.path.write_bytes(damage(own.path.read_bytes()))
    with pytest.raises(Problem, match=cause):
        read_model(own.path)


def test_choose_export_delete_and_restore(own, home, tmp_path):
    shipped_key = Settings.current().key
    model_store.choose_model(own)
    chosen = model_store.models_in_use()["spectrum"]
    assert (chosen.sha256, chosen.path.parent) == (own.sha256, home / "models")
    assert Settings.current().key != shipped_key
    model_store.export_model(model_store.find_model(own.sha256[:8]), tmp_path / "out.safetensors")
    assert (tmp_path / "out.safetensors").read_bytes() == own.path.read_bytes()
    model_store.restore_shipped()
    assert Settings.current().key == shipped_key
    model_store.choose_model(chosen)
    model_store.delete_model(chosen)
    assert Settings.current().key == shipped_key
    with pytest.raises(Problem, match="Only models that you"):
        model_store.delete_model(model_store.models_in_use()["spectrum"])


@pytest.fixture
def download():
    """A download from a server on this machine, which breaks off halfway where the name says so."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = bz2.compress(b"other" if "wrong" in self.path else CONTENT)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:1000] if "broken" in self.path else body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url, sha256 = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(CONTENT).hexdigest()
        yield lambda name: Download("test", "A test file", "test.dat", f"{url}/{name}.bz2", sha256, "")
        server.shutdown()


def test_download_is_unpacked_and_checked(download):
    assert download("whole").fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("name", ["broken", "wrong"])
def test_interrupted_or_wrong_download_installs_nothing(download, name):
    before = set(download(name).target.parent.iterdir())
    with pytest.raises(Problem, match=r"nothing was installed|SHA-256"):
        download(name).fetch()
    assert set(download(name).target.parent.iterdir()) == before


def test_pretrained_file_installs_from_a_folder(download, tmp_path):
    (tmp_path / "test.dat").write_bytes(CONTENT)
    assert download("unused").install(tmp_path) == download("unused").find()
