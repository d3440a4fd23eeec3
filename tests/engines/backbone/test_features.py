import numpy as np
import pytest
import safetensors.torch
import torch
from ganscope.engines.backbone.view import backbone_view, small_copy
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torch.nn import functional

from ganscope.engines.backbone.features import Backbone
from ganscope.engines.backbone.layers import Precision
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.downloads import BACKBONE, DOWNLOADS
from tests.pictures import PHOTOS, photo

CPU = torch.device("cpu")


def published_features(view):
    """DINOv2 as its weights' names spell it, with nothing folded, rotated or rounded."""
    weights = safetensors.torch.load_file(DOWNLOADS[BACKBONE].require())

    def pair(name):
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    pixels = (torch.tensor(view) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    positions = weights["embeddings.position_embeddings"][0]
    grid = functional.interpolate(positions[1:].T.reshape(1, -1, 37, 37), 16, mode="bicubic")
    patches = functional.conv2d(pixels.permute(2, 0, 1), *pair("embeddings.patch_embeddings.projection"), 14) + grid[0]
    tokens, read = torch.cat([weights["embeddings.cls_token"][0] + positions[:1], patches.flatten(1).T]), []
    for block in (f"encoder.layer.{number}" for number in range(8)):
        normed = functional.layer_norm(tokens, [384], *pair(f"{block}.norm1"), 1e-6)
        heads = (
            functional.linear(normed, *pair(f"{block}.attention.attention.{part}")).view(-1, 6, 64).transpose(0, 1)
            for part in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(*heads).transpose(0, 1).flatten(1)
        mixed = functional.linear(attended, *pair(f"{block}.attention.output.dense"))
        tokens = tokens + weights[f"{block}.layer_scale1.lambda1"] * mixed
        normed = functional.layer_norm(tokens, [384], *pair(f"{block}.norm2"), 1e-6)
        hidden = functional.gelu(functional.linear(normed, *pair(f"{block}.mlp.fc1")))
        tokens = tokens + weights[f"{block}.layer_scale2.lambda1"] * functional.linear(
            hidden, *pair(f"{block}.mlp.fc2")
        )
        read.append(torch.cat([tokens[0], tokens[1:].mean(dim=0), hidden[1:].mean(dim=0)]))
    return torch.cat(read[3:])


@pytest.mark.parametrize(("precision", "error"), [(Precision(), 1e-4), (Precision.fastest(CPU), 0.03)])
def test_features_are_the_published_networks(precision, error):
    backbone = Backbone(CPU, precision)
    for name in PHOTOS:
        view = backbone_view(Picture(photo(name)))
        expected = published_features(view)
        assert (backbone.features(view) - expected).norm() < error * expected.norm()


@given(st.integers(128, 2400), st.integers(128, 2400))
def test_small_copy_is_a_bicubic_one_at_any_size(width, height):
    image = photo().resize((width, height))
    small = small_copy(Picture(image))
    assert min(small.shape[:2]) == min(max(min(width, height), 224), 256)
    # Halving an odd side stretches the copy by a fraction of its pixel.
    assert np.abs(small - np.array(image.resize(small.shape[1::-1], Image.Resampling.BICUBIC), float)).mean() < 2.5
    assert backbone_view(Picture(image)).shape == (224, 224, 3)
