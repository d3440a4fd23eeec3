import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.problems import Problem
from ganscope.engines.spectrum.display import marks, mean_power, pooled
from tests.pictures import checkered, crops, encoded, noise, photo, upsampled_twice


@pytest.mark.parametrize("size", [(256, 256), (255, 257), (301, 203), (131, 640)])
def test_two_upsamplings_peak_at_a_quarter_and_three_quarters(analyse, size):
    peaks = analyse(encoded(upsampled_twice(*size))).spectrum.peaks
    found = {(mark.x, mark.y) for mark in marks(peaks) if mark.prominence_db is not None}
    assert {(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)} <= found
    assert all(peak.kind != "eighth" for peak in peaks)


@given(st.integers(128, 400), st.integers(128, 400), st.integers(0, 99))
def test_noise_has_no_peaks(width, height, seed):
    assert mean_power(noise(width, height, seed)).peaks() == []


def test_peaks_of_a_jpeg_are_not_put_down_to_up_sampling(analyse):
    record = analyse(encoded(photo(), "JPEG", quality=30))
    assert not any("up-sampling" in reason for reason in record.reasons)


@given(st.integers(-60, 60), st.integers(8, 60))
def test_a_wave_shows_at_its_frequency_and_its_mirror_image(across, down):
    y, x = np.mgrid[:128, :128]
    wave = 128 + 100 * np.cos(2 * np.pi * (across * x + down * y) / 128)
    decibels = mean_power(Image.fromarray(wave.astype(np.uint8)).convert("RGB")).decibels
    assert decibels[64 + down, 64 + across] == decibels[64 - down, 64 - across] == decibels.max()


def test_region_has_its_own_spectrum():
    image = noise(512, 256)
    image.paste(upsampled_twice(256, 256), (256, 0))
    assert not mean_power(image, box=(0, 0, 256, 256)).peaks()
    assert mean_power(image, box=(256, 0, 512, 256)).peaks()
    with pytest.raises(Problem, match="at least 32"):
        mean_power(image, box=(0, 0, 20, 200))


def test_mean_spectrum_brings_out_a_shared_fingerprint():
    def quarters(images):
        power = pooled([mean_power(image, residual=True, tile=128) for image in images])
        return [peak for peak in power.peaks() if peak.kind == "quarter"]

    assert len(quarters(checkered(crop, 0.7) for crop in crops(30))) > len(quarters(crops(30)))
