from copy import deepcopy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from ganscope.engines.convolutions import for_inference
from ganscope.engines.devices import load_weights
from ganscope.engines.models.store import models_in_use
from ganscope.engines.spectrum.design import NetworkDesign
from ganscope.engines.spectrum.networks import build_network
from ganscope.engines.spectrum.residual import LUMA_CHROMA, noise_residual
from ganscope.engines.spectrum.transform import TileBatch, band_mask, log_spectrum
from tests.pictures import crops, noise, photo


@pytest.fixture(scope="module")
def shipped():
    network = build_network(NetworkDesign())
    load_weights(network, models_in_use()["spectrum"].arrays("network."))
    return network.eval(), for_inference(deepcopy(network), torch.device("cpu"))


@given(st.integers(4, 40), st.integers(4, 40), st.integers(0, 99))
def test_zero_insertion_replicates_the_spectrum(height, width, seed):
    """The paper's equations 1 and 2, through the product's own transform."""
    small = torch.from_numpy(np.random.default_rng(seed).uniform(0, 255, (1, 3, height, width)))
    inserted = torch.zeros(1, 3, 2 * height, 2 * width, dtype=small.dtype)
    inserted[..., ::2, ::2] = small
    spectrum, doubled = (torch.fft.ifftshift(log_spectrum(image), dim=(-2, -1)) for image in (small, inserted))
    first = doubled[..., :height, :width]
    assert torch.allclose(doubled, first.repeat(1, 1, 2, 2), atol=1e-6)
    # The two are clipped at slightly different percentiles, which rescales them and no more.
    unclipped = (first[0, 0].abs() < 1) & (spectrum[0, 0].abs() < 1)
    assert np.corrcoef(first[0, 0][unclipped], spectrum[0, 0][unclipped])[0, 1] == pytest.approx(1)


def test_log_spectrum_is_the_papers():
    pixels = np.asarray(photo().crop((0, 0, 224, 224))).transpose(2, 0, 1)
    for channel, ours in zip(pixels, log_spectrum(torch.tensor(pixels)[None].float())[0], strict=True):
        magnitude = np.log(np.abs(np.fft.fft2(channel / 255)) + 1e-3)
        low, high = np.percentile(magnitude, [5, 95])
        assert np.allclose(ours, np.fft.fftshift(np.clip((magnitude - low) / (high - low), 0, 1) * 2 - 1), atol=2e-3)


def test_flat_tile_has_a_finite_spectrum():
    assert log_spectrum(torch.zeros(1, 3, 32, 32)).isfinite().all()


def test_bands_split_the_spectrum_into_equal_thirds():
    masks = torch.stack([band_mask(128, band) for band in ("low", "middle", "high")])
    assert masks.sum(dim=0).eq(1).all()
    assert torch.allclose(masks.mean(dim=(1, 2)), torch.tensor(1 / 3), atol=0.01)
    assert masks[0, 0, 0] == masks[2, 64, 64] == 1


@given(st.integers(3, 40), st.integers(3, 40), st.integers(0, 99))
def test_residual_is_the_squashed_laplacian_for_the_display_and_for_the_networks(width, height, seed):
    pixels = np.array(noise(width, height, seed))
    planes = np.tensordot(LUMA_CHROMA, pixels, (1, 2))
    laplacian = np.pad(-ndimage.laplace(planes, axes=(1, 2))[:, 1:-1, 1:-1], ((0, 0), (1, 1), (1, 1)))
    expected = laplacian / (16 + np.abs(laplacian))
    assert np.allclose(noise_residual(planes), expected)
    assert np.allclose(TileBatch(torch.tensor(np.stack([pixels[::-1], pixels]))).residual[1], expected, atol=1e-4)


@given(st.integers(1, 4), st.integers(0, 5))
def test_shipped_network_scores_as_in_float32_whatever_the_batch(shipped, count, start):
    exact, fast = shipped
    batch = TileBatch(torch.tensor(np.array(list(crops(9, 128))[start : start + count])))
    with torch.inference_mode():
        assert torch.allclose(fast(batch), exact(batch), atol=0.1)


@pytest.mark.parametrize(
    "design",
    [
        NetworkDesign(),
        NetworkDesign("compact", "spectrum", "high"),
        NetworkDesign("compact", "pixels"),
        NetworkDesign("resnet34", "spectrum", "low"),
        NetworkDesign("densenet121", "pixels"),
    ],
)
def test_every_network_gives_a_row_a_tile_and_inference_form_agrees(design):
    torch.manual_seed(0)
    tiles = np.stack([noise(design.tile, design.tile), next(crops(1, design.tile))])
    batch, network = TileBatch(torch.tensor(tiles)), build_network(design)
    # Fresh norms would shrink every output to nearly the same value, and any mistake would pass.
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        network(batch)
        before = network.eval()(batch)
        after = for_inference(network, torch.device("cpu"))(batch)
    assert len(before) == 2
    assert (after - before).norm() < 0.1 * (before[0] - before[1]).norm()
