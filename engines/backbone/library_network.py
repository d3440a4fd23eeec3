"""The first blocks of frozen DINOv2 as the transformers library runs them: in batches, on a GPU in half precision."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from transformers import Dinov2Config, Dinov2Model
from transformers.utils import logging

from ganscope.engines.backbone.weights import DEVIATION, HEAD_WIDTH, MEAN, PATCH, positions, read_weights
from ganscope.engines.devices import to_device


class LibraryNetwork:
    def __init__(self, network: str, blocks: int, side: int, device: torch.device) -> None:
        weights = read_weights(network, range(blocks))
        width = weights["embeddings.cls_token"].shape[-1]
        config = Dinov2Config(
            hidden_size=width,
            num_hidden_layers=blocks,
            num_attention_heads=width // HEAD_WIDTH,
            image_size=side,
            patch_size=PATCH,
        )
        self._device, self._dtype = device, torch.float32 if device.type == "cpu" else torch.float16
        state = weights | {"embeddings.position_embeddings": positions(weights, side)[None]}
        logging.disable_progress_bar()
        self._model = Dinov2Model.from_pretrained(None, config=config, state_dict=state).to(device, self._dtype).eval()
        self._mean, self._deviation = (255 * torch.tensor(values, device=device) for values in (MEAN, DEVIATION))
        self._hidden: list[Tensor] = []
        for block in self._model.encoder.layer:
            block.mlp.fc2.register_forward_pre_hook(lambda _, inputs: self._hidden.append(inputs[0]))

    def activations(self, views: np.ndarray) -> Iterator[tuple[Tensor, Tensor]]:
        """For each block and view: its class token and mean token, and its MLP's hidden units for each patch."""
        pixels = (to_device(views, self._device) - self._mean) / self._deviation
        tokens = self._model.embeddings(pixels.to(self._dtype).permute(0, 3, 1, 2))
        for block in self._model.encoder.layer:
            tokens = block(tokens)
            mean = tokens[:, 1:].mean(dim=1, dtype=torch.float32)
            yield torch.stack([tokens[:, 0].float(), mean], dim=1), self._hidden.pop()[:, 1:]
