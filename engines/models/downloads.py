"""The pretrained files that the product can use. `Download.fetch` is its only way onto the network."""

import bz2
import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from ganscope.engines.files import replacing, user_folder
from ganscope.engines.problems import NotInstalled, Problem

SMALL_BACKBONE, BASE_BACKBONE, AUTOENCODER = "dinov2-small", "dinov2-base", "sd-vae-ft-mse"


@dataclass(frozen=True)
class Download:
    name: str
    purpose: str
    file_name: str
    url: str
    sha256: str  # Of the unpacked file, or as much of it as its publisher gives.
    terms: str
    system_folder: str | None = None

    @property
    def target(self) -> Path:
        return user_folder("downloads") / "checkpoints" / self.file_name

    def find(self) -> Path | None:
        places = [self.target, *([Path(self.system_folder) / self.file_name] if self.system_folder else [])]
        return next((path for path in places if path.is_file()), None)

    @property
    def advice(self) -> str:
        return f"{self.purpose} is not installed. Get it with `ganscope models download {self.name}`."

    def require(self) -> Path:
        if path := self.find():
            return path
        raise NotInstalled(self.advice)

    def install(self, source: Path) -> Path:
        """Take the file from a folder or a file that the user chose."""
        if source.is_dir():
            names = (self.file_name, self.url.rpartition("/")[2])
            source = next((source / name for name in names if (source / name).is_file()), source / names[0])
        opener = bz2.open if source.suffix == ".bz2" else open
        with replacing(self.target) as partial, opener(source, "rb") as packed, partial.open("w+b") as copy:
            shutil.copyfileobj(packed, copy)
            copy.seek(0)
            if not hashlib.file_digest(copy, "sha256").hexdigest().startswith(self.sha256):
                raise Problem(
                    f"{source.name} is incomplete or is another file: its SHA-256 is not that of {self.name}."
                )
        return self.target

    def fetch(self, progress_bar: bool = False) -> Path:
        import pooch

        arrived = self.target.with_name(f"arriving-{self.name}{Path(self.url).suffix}")
        arrived.parent.mkdir(parents=True, exist_ok=True)
        try:
            pooch.HTTPDownloader(progressbar=progress_bar, chunk_size=1 << 20, timeout=300)(
                self.url, str(arrived), None
            )
            return self.install(arrived)
        except (OSError, EOFError) as error:
            raise Problem(f"The download of {self.name} failed, and nothing was installed: {error}") from error
        finally:
            arrived.unlink(missing_ok=True)


def _from_hub(
    name: str, purpose: str, repository: str, sha256: str, terms: str, file: str = "model.safetensors"
) -> Download:
    url = f"https://huggingface.co/{repository}/resolve/main/{file}"
    return Download(name, purpose, f"{name}.safetensors", url, sha256, terms)


DOWNLOADS = {
    download.name: download
    for download in (
        Download(
            "dlib",
            "dlib's 68-point predictor",
            "shape_predictor_68_face_landmarks.dat",
            "https://dlib.net/files/shape_predictor_68_face_landmarks.dat.bz2",
            "fbdc2cb80eb9aa7a758672cbfdda32ba6300efe9b6e6c7a299ff7e736b11b92f",
            "Non-commercial use only (trained on iBUG 300-W)",
            system_folder="/usr/share/dlib",
        ),
        _from_hub(
            SMALL_BACKBONE,
            "The small DINOv2 network",
            "facebook/dinov2-small",
            "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            "Apache-2.0",
        ),
        _from_hub(
            BASE_BACKBONE,
            "The larger DINOv2 network",
            "facebook/dinov2-base",
            "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
            "Apache-2.0",
        ),
        _from_hub(
            AUTOENCODER,
            "Stable Diffusion's autoencoder",
            "stabilityai/sd-vae-ft-mse",
            "a1d993488569e928462932c8c38a0760b874d166399b14414135bd9c42df5815",
            "MIT",
            "diffusion_pytorch_model.safetensors",
        ),
        Download(
            "fan",
            "The FAN landmark network",
            "2DFAN4-11f355bf06.pth.tar",
            "https://www.adrianbulat.com/downloads/python-fan/2DFAN4-11f355bf06.pth.tar",
            "11f355bf06",
            "BSD-3-Clause code; trained on 300W-LP, which is for research",
        ),
        _from_hub(
            "resnet34",
            "ResNet-34's ImageNet starting point",
            "timm/resnet34.tv_in1k",
            "0bb82595a564991a9d424708b33f5d843f5aaed7f6c0886ff10849ff97022235",
            "BSD-3-Clause; trained on ImageNet, which is for research",
        ),
        _from_hub(
            "densenet121",
            "DenseNet-121's ImageNet starting point",
            "timm/densenet121.tv_in1k",
            "c894c6d9caa317a8ca1942986dee7a16a86c77734a4d691d2abe05389cfef358",
            "Apache-2.0; trained on ImageNet, which is for research",
        ),
    )
}
