import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.engines.media.orientation import ORIENTATIONS
from ganscope.engines.media.picture import Picture
from ganscope.trainers.data.conditions import greyscale, resaved, resized
from tests.pictures import noise, photo


@given(st.integers(8, 90), st.integers(8, 90), st.sampled_from(ORIENTATIONS), st.sampled_from([1, 2, 4, 8]))
def test_every_turn_of_a_picture_has_the_same_standard_pixels(width, height, turn, factor):
    image = noise(width, height)
    ours, theirs = Picture(image).standard(), Picture(turn.apply(image)).standard()
    assert ours.reduced(factor) == theirs.reduced(factor)
    assert theirs.crop((1, 2, 5, 7)) == ours.image.crop((1, 2, 5, 7))


@pytest.mark.parametrize("turn", ORIENTATIONS)
def test_a_point_is_traced_back_to_its_pixel(turn):
    image = noise(7, 5)
    turned = turn.apply(image)
    x, y = turn.points_before(np.array([1.5, 3.5]), turned.size)
    assert image.getpixel((int(x), int(y))) == turned.getpixel((1, 3))


@pytest.mark.parametrize(
    ("handle", "regime"),
    [
        (lambda image: image, "intact"),
        (lambda image: image.transpose(Image.Transpose.ROTATE_90), "intact"),
        (lambda image: resaved(image, quality=75), "compressed"),
        (lambda image: resized(resaved(image, quality=70), 0.85), "smoothed"),
        (lambda image: resaved(image, "WEBP", quality=50), "smoothed"),
        (greyscale, "smoothed"),
    ],
)
def test_a_picture_without_a_jpeg_grid_is_intact_only_if_its_finest_detail_is_there(handle, regime):
    assert Picture(handle(photo())).standard().quality.regime == regime
