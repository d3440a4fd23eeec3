import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.analysis import Analyser
from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.media.picture import Picture
from ganscope.engines.residual.statistics import measure_noise
from ganscope.engines.settings import Settings
from tests.pictures import PHOTOS, photo


def rippled(image, period, strength=1.5):
    ripple = strength * np.cos(2 * np.pi * np.arange(image.width) / period)[:, None] * [1, -1, 1]
    return Image.fromarray((np.asarray(image) + ripple).round().clip(0, 255).astype(np.uint8))


@given(st.sampled_from([3, 5, 6, 7]), st.integers(0, 15))
def test_a_faint_pattern_peaks_at_its_sixteenth_wherever_the_grid_starts(cycles, shift):
    image = rippled(photo(), 16 / cycles).crop((shift, 0, 400 + shift, 400))
    grid = measure_noise(Picture(image), 768).grid_db
    assert np.unravel_index(grid.argmax(), grid.shape) == (0, cycles)


def test_the_statistics_barely_know_which_way_up_a_picture_is():
    image = photo().crop((0, 0, 384, 384))
    upright, *turned = (measure_noise(Picture(turn.apply(image)), 768).features for turn in ORIENTATIONS)
    assert np.abs(np.subtract(turned, upright)).mean() < 0.02


def test_peaks_are_reported_where_they_lie_and_not_for_a_real_photo():
    analyser = Analyser(Settings.current(["residual"], device="cpu"))
    assert [analyser.analyse_picture("", Picture(photo(name))).decoder_peaks for name in PHOTOS] == [[]] * len(PHOTOS)
    (part,) = analyser.parts_of(Picture(rippled(photo().transpose(Image.Transpose.ROTATE_90), 16 / 5, 4)))
    strongest = part.examination.findings["residual"].decoder_peaks[0]
    assert (abs(strongest.x - 0.5), strongest.y) == (5 / 16, 0.5)
