"""DINOv2's published weights, and the shape of its input."""

import re
from collections.abc import Container

import safetensors
import torch
from torch import Tensor
from torch.nn import functional

from ganscope.engines.models.downloads import DOWNLOADS

SIDE, PATCH, HEAD_WIDTH = 224, 14, 64
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
Weights = dict[str, Tensor]
_PUBLISHED_GRID = 37


def read_weights(name: str, blocks: Container[int]) -> Weights:
    """Those of these blocks, counted from 0, and those that belong to none."""

    def wanted(key: str) -> bool:
        block = re.match(r"encoder\.layer\.(\d+)\.", key)
        return block is None or int(block[1]) in blocks

    with safetensors.safe_open(DOWNLOADS[name].require(), "pt") as file:
        return {key: file.get_tensor(key) for key in filter(wanted, file.keys())}


def positions(weights: Weights, side: int) -> Tensor:
    """The position embeddings of the class token and of each patch of a view."""
    published = weights["embeddings.position_embeddings"][0]
    grid = published[1:].t().reshape(1, -1, _PUBLISHED_GRID, _PUBLISHED_GRID)
    resized = functional.interpolate(grid, size=side // PATCH, mode="bicubic")
    return torch.cat([published[:1], resized.flatten(2)[0].t()])


def first_tokens(weights: Weights, side: int) -> Tensor:
    """The tokens before the pixels are added."""
    tokens = positions(weights, side)
    tokens[0] += weights["embeddings.cls_token"][0, 0]
    return tokens
