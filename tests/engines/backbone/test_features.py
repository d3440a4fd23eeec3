import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines import convolutions
from ganscope.engines.backbone import layers
from ganscope.engines.backbone.cascade import undecidedness
from ganscope.engines.backbone.cpu_network import CpuNetwork
from ganscope.engines.backbone.design import BackboneDesign, Framing
from ganscope.engines.backbone.layers import Precision, fastest_precision
from ganscope.engines.backbone.library_network import LibraryNetwork
from ganscope.engines.backbone.views import small_copy, views_of, whole_view
from ganscope.engines.media.picture import Picture
from tests.pictures import PHOTOS, photo

CPU = torch.device("cpu")


def pooled(activations, reading):
    read = list(activations)[reading.first_block - 1 :]
    return torch.cat([torch.cat([tokens.flatten(), hidden.float().mean(dim=-2).flatten()]) for tokens, hidden in read])


@pytest.mark.parametrize(
    ("reading", "photos"), [(BackboneDesign().first, PHOTOS), (BackboneDesign().second, PHOTOS[:3])]
)
@torch.inference_mode()
def test_our_layers_give_the_librarys_features(reading, photos):
    blocks = reading.last_block
    library = LibraryNetwork(reading.network, blocks, reading.side, CPU)
    ours = {
        error: CpuNetwork(reading.network, blocks, reading.side, one)
        for one, error in ((Precision(), 1e-4), (fastest_precision(), 0.03))
    }
    for name in photos:
        view = whole_view(Picture(photo(name)))
        expected = pooled(library.activations(view[None]), reading)
        for error, network in ours.items():
            assert (pooled(network.activations(view), reading) - expected).norm() < error * expected.norm()


@given(st.floats(1e-3, 1e3), st.integers(0, 63))
def test_a_layer_in_8_bits_keeps_rows_of_any_scale_and_with_an_outlier(scale, channel):
    weight, rows = torch.randn(2, 64, 64, generator=torch.Generator().manual_seed(channel))
    rows[:, channel] *= 20
    rows[0], rows[1] = 0, scale * rows[1]
    precision = fastest_precision()._replace(dtype=torch.float32)
    fast, plain = (layers.writing_linear(weight, torch.zeros(64), one, 64)(rows) for one in (precision, Precision()))
    assert ((fast - plain).norm(dim=1) <= 0.04 * plain.norm(dim=1)).all()


@pytest.mark.parametrize("gone", ["mkldnn", "onednn", "get_capabilities"])
def test_a_private_operator_that_is_gone_costs_speed_only(monkeypatch, gone):
    if gone == "get_capabilities":
        monkeypatch.delattr(torch.cpu, gone, raising=False)
    else:
        monkeypatch.setattr(torch.ops, gone, object(), raising=False)
    precision, rows = fastest_precision.__wrapped__(), torch.randn(8, 64)
    assert not (precision.packed if gone == "mkldnn" else precision.int8)
    plain, fast = (
        layers.normed_linear(torch.eye(64), rows[0], one, 8)(rows).float() for one in (Precision(), precision)
    )
    assert torch.allclose(fast, plain, atol=0.1)
    assert gone != "mkldnn" or not convolutions._fusing_works.__wrapped__()


@given(st.integers(128, 2400), st.integers(128, 2400))
def test_small_copy_is_a_bicubic_one_and_each_view_has_the_networks_size(width, height):
    image = photo().resize((width, height), Image.Resampling.BILINEAR)
    small = small_copy(Picture(image), 256)
    assert min(small.shape[:2]) == min(max(min(width, height), 224), 256)
    # Halving an odd side stretches the copy by a fraction of its pixel.
    assert np.abs(small - np.array(image.resize(small.shape[1::-1], Image.Resampling.BICUBIC), float)).mean() < 2.5
    views = views_of(Picture(image), Framing())
    assert {view.shape for view in views.values()} == {(224, 224, 3)}
    assert ("native" in views, "half" in views) == (min(width, height) > 320, min(width, height) >= 640)


def test_the_larger_network_is_asked_only_between_the_limits_and_fades_in():
    first = np.array([[-3, -3], [-3, -0.75], [-3, 2], [5.75, 2], [7, 2]])
    assert undecidedness(first, np.array([[-1, -1], [6, 6]])).tolist() == [0, 0.5, 1, 0.5, 0]
