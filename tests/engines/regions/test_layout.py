import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from ganscope.engines.regions.layout import Layout, find_layout
from tests.composing import page, pasted, real
from tests.pictures import PHOTOS, encoded, noise, photo, portrait

THEMES = st.sampled_from([("white", "black"), ((240, 242, 245), "black"), ((24, 25, 26), "white")])


def as_jpeg(image, quality=80):
    return Image.open(io.BytesIO(encoded(image, "JPEG", quality=quality)))


def boxes(image):
    return [inset.box for inset in find_layout(image).insets]


@pytest.mark.parametrize("name", PHOTOS)
def test_a_plain_photo_is_not_split(name):
    assert find_layout(photo(name)) == find_layout(as_jpeg(photo(name), 40)) == Layout()


@given(st.integers(20, 90), st.integers(70, 110), st.integers(140, 350), st.integers(140, 350), THEMES, st.booleans())
def test_a_photo_on_a_page_is_found_to_the_pixel(left, top, width, height, theme, compressed):
    screenshot = pasted(page((1000, 700), *theme), real("chelsea").resize((width, height)), (left, top))
    layout = find_layout(as_jpeg(screenshot) if compressed else screenshot)
    assert [inset.box for inset in layout.insets] == [(left, top, left + width, top + height)]
    assert (layout.whole, layout.print_left_out) == (False, True)


@given(st.integers(20, 90), st.integers(70, 110), st.integers(150, 350), THEMES)
def test_a_round_photo_is_found_and_no_page_is_judged_with_it(left, top, side, theme):
    screenshot = pasted(page((1000, 700), *theme), real("chelsea").resize((side, side)), (left, top), round=True)
    (inset,) = find_layout(as_jpeg(screenshot)).insets
    assert inset.round
    assert inset.box == pytest.approx((left, top, left + side, top + side), abs=2)
    x0, y0, x1, y1 = inset.judged_box
    centre = complex(left + side / 2, top + side / 2)
    assert all(abs(complex(x, y) - centre) <= side / 2 for x in (x0, x1) for y in (y0, y1))


def test_a_round_photo_over_a_banner_is_found():
    screenshot = pasted(page(), photo().resize((420, 200)), (20, 60))
    pasted(screenshot, Image.new("RGB", (270, 270), "white"), (53, 143), round=True)
    layout = find_layout(pasted(screenshot, real("chelsea"), (60, 150), round=True))
    assert [inset.box for inset in layout.insets if inset.round] == [pytest.approx((60, 150, 316, 406), abs=2)]


@pytest.mark.parametrize("gutter", [0, 3, 16])
def test_each_photo_of_a_collage_is_found(gutter):
    corners = [(x * (256 + gutter), y * (256 + gutter)) for y in range(2) for x in range(2)]
    collage = Image.new("RGB", (512 + gutter,) * 2, "white")
    for corner, image in zip(corners, (real(), portrait(), real("rocket"), real("chelsea")), strict=True):
        collage.paste(image, corner)
    assert boxes(as_jpeg(collage, 90)) == [(x, y, x + 256, y + 256) for x, y in corners]


@pytest.mark.parametrize("size", [(451, 420), (800, 300), (4000, 3000)])
def test_a_letterbox_or_border_is_left_out_and_leaves_nothing_unexamined(size):
    left, top = (size[0] - 451) // 2, (size[1] - 300) // 2
    layout = find_layout(pasted(Image.new("RGB", size), photo("chelsea"), (left, top)))
    assert [inset.box for inset in layout.insets] == [(left, top, left + 451, top + 300)]
    assert (layout.whole, layout.print_left_out) == (False, False)


def test_a_blurred_backdrop_is_no_picture():
    backdrop = photo("rocket").filter(ImageFilter.GaussianBlur(25)).resize((720, 1280), Image.Resampling.BICUBIC)
    assert boxes(pasted(backdrop, photo(), (60, 440))) == [(60, 440, 660, 840)]


@pytest.mark.parametrize("quality", [95, 60])
def test_text_alone_holds_nothing_to_judge(quality):
    assert find_layout(as_jpeg(page(), quality)) == Layout(whole=False, print_left_out=True)


@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 200))
def test_boxes_stay_inside_a_picture_of_any_shape(width, height, margin):
    image = pasted(Image.new("RGB", (width + margin, height + margin)), noise(width, height), (margin // 3, margin))
    for left, top, right, bottom in boxes(image):
        assert 0 <= left < right <= image.width
        assert 0 <= top < bottom <= image.height
