import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from engines.spectrum.design import NetworkDesign
from engines.spectrum.networks import build_network, fold_batch_norm
from engines.spectrum.residual import noise_residual
from engines.spectrum.transform import TileBatch, band_mask, log_spectrum
from tests.pictures import noise, photo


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


def test_residual_is_the_same_in_numpy_and_torch():
    planes = np.asarray(noise(20, 20), np.float32).transpose(2, 0, 1)
    assert np.allclose(noise_residual(planes), noise_residual(torch.tensor(planes)))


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
def test_every_network_gives_a_row_a_tile_and_folding_changes_nothing(design):
    torch.manual_seed(0)
    batch = TileBatch(torch.randint(256, (2, design.tile, design.tile, 3), dtype=torch.uint8))
    network = build_network(design)
    with torch.no_grad():
        network(batch)
        before = network.eval()(batch)
        assert len(before) == 2
        assert torch.allclose(fold_batch_norm(network)(batch), before, atol=1e-3)
