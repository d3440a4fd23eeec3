import numpy as np
import pytest
from PIL import Image
from scipy.special import expit, logit

from ganscope.app.casework import preview
from ganscope.app.casework.integrity import file_signature
from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.problems import Problem
from tests.pictures import photo, portrait, write_video


def panning(count=32):
    return [photo().crop((4 * step, 0, 4 * step + 256, 192)) for step in range(count)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mov", "mpeg4"), ("a.webm", "libvpx"), ("a.avi", "mpeg4"), ("a.ts", "libx264")],
)
def test_video_gets_the_mean_of_evenly_spaced_frames(analyser, tmp_path, name, codec):
    record = analyser.analyse(str(write_video(tmp_path / name, panning(), codec)))
    assert (record.error, record.width, record.height) == (None, 256, 192)
    assert np.allclose([frame.seconds for frame in record.frames], np.arange(16) / 4, atol=0.13)
    assert record.score == pytest.approx(expit(logit([frame.score for frame in record.frames]).mean()), abs=1e-3)
    assert any("measured on still images" in reason for reason in record.reasons)


def test_rotation_is_honoured(analyser, tmp_path):
    sideways = portrait().crop((0, 0, 256, 224)).transpose(Image.Transpose.ROTATE_90)
    record = analyser.analyse(str(write_video(tmp_path / "a.mp4", [sideways] * 3, rotation=-90)))
    assert (record.width, record.height, len(record.faces)) == (256, 224, 1)


def test_a_frame_opens_at_its_time(analyser, tmp_path):
    path = str(
        write_video(tmp_path / "a.mp4", [Image.new("RGB", (64, 64), (4 * step,) * 3) for step in range(60)], "libx264")
    )
    record = analyser.analyse(path)
    assert record.verdict == "inconclusive"
    for frame in record.frames:
        assert load_preview(Row(1, path, record.sha256), frame.seconds).image.getpixel((9, 9))[0] == pytest.approx(
            32 * frame.seconds, abs=2.5
        )


def test_a_video_is_hashed_again_only_once_it_was_touched(tmp_path, monkeypatch):
    path = str(write_video(tmp_path / "a.mp4", panning(4)))
    row = Row(1, path, hash_file(path), signature=file_signature(path))
    with monkeypatch.context() as patch:
        patch.delattr(preview, "hash_open_file")
        assert load_preview(row).image.size == (256, 192)
    write_video(tmp_path / "a.mp4", panning(5))
    with pytest.raises(Problem, match="has changed"):
        load_preview(row)
