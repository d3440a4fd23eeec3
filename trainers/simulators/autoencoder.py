"""A simulator for today's generators: a photo that went through their kind of decoder is a fake with the same content."""

import numpy as np
import safetensors.torch
import torch
from diffusers import AutoencoderKL

from ganscope.engines.devices import has_native_bfloat16
from ganscope.engines.models.downloads import AUTOENCODER, DOWNLOADS
from ganscope.trainers.simulators.autogan import to_pixels, to_signed

STRIDE = 8
# The published file has the attention layers' names of 2022.
_RENAMED = {".query.": ".to_q.", ".key.": ".to_k.", ".value.": ".to_v.", ".proj_attn.": ".to_out.0."}


class Autoencoder:
    """Stable Diffusion's, as it was published. Nothing in it is trained here."""

    def __init__(self, device: torch.device) -> None:
        weights = safetensors.torch.load_file(DOWNLOADS[AUTOENCODER].require())
        for old, new in _RENAMED.items():
            weights = {name.replace(old, new): weight for name, weight in weights.items()}
        with torch.device("meta"):
            network = AutoencoderKL(
                down_block_types=("DownEncoderBlock2D",) * 4,
                up_block_types=("UpDecoderBlock2D",) * 4,
                block_out_channels=(128, 256, 512, 512),
                layers_per_block=2,
            )
        network.load_state_dict(weights, assign=True)
        on_cpu = torch.bfloat16 if has_native_bfloat16(device) else torch.float32
        self._device, self._dtype = device, on_cpu if device.type == "cpu" else torch.float16
        self._network = torch.nn.Module.to(network, device, self._dtype).eval()

    @torch.inference_mode()
    def redraw(self, pixels: np.ndarray) -> np.ndarray:
        """Of 8-bit pictures (picture, row, column, channel) whose sides are multiples of `STRIDE`."""
        return to_pixels(self._network(to_signed(pixels, self._device).to(self._dtype)).sample.float())
