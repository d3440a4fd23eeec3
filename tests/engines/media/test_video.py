import io
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ganscope.app.casework import preview
from ganscope.app.casework.places import file_signature
from ganscope.app.casework.preview import load_preview
from ganscope.app.casework.rows import Row
from ganscope.engines.media import video_survey
from ganscope.engines.media.evidence import hash_file
from ganscope.engines.media.video import open_video, video_container
from ganscope.engines.problems import Problem
from tests.composing import generated, real, records_of
from tests.pictures import photo, portrait, write_video

CONTAINERS = [
    ("a.mp4", "libx264"),
    ("a.mkv", "libx264"),
    ("a.mov", "mpeg4"),
    ("a.webm", "libvpx"),
    ("a.avi", "mpeg4"),
    ("a.ts", "libx264"),
    ("a.flv", "flv"),
]
LOSSLESS = {"crf": "0", "preset": "ultrafast"}


def counting(count):
    """Frames whose level tells their number."""
    return [Image.new("RGB", (64, 64), (2 * step,) * 3) for step in range(count)]


def film(path, *streams, codec="libx264rgb", pixels="rgb24", options=LOSSLESS, container_options=None, prepare=None):
    """Each stream maps tenths of a second to frames."""
    with av.open(str(path), "w", options=container_options or {}) as container:
        sizes = [next(iter(frames.values())).size for frames in streams]
        added = [container.add_stream(codec, 10, options, width=w, height=h, pix_fmt=pixels) for w, h in sizes]
        if prepare:
            prepare(container)
        for stream, frames in zip(added, streams, strict=True):
            for tenths, image in frames.items():
                frame = av.VideoFrame.from_image(image)
                frame.pts, frame.time_base = tenths, Fraction(1, 10)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    return path


def times(record):
    return [frame.seconds for frame in record.frames]


def says(record, words):
    return any(words in reason.text for reason in record.evidence if reason.direction == "not_examined")


@pytest.mark.parametrize(("name", "codec"), CONTAINERS)
def test_frames_spread_over_the_video_and_each_opens_at_its_time(tmp_path, name, codec):
    (record,) = records_of(write_video(tmp_path / name, counting(96), codec))
    assert (record.verdict, record.width, record.provenance.frame_rate) == ("inconclusive", 64, 8)
    assert np.diff([0, *times(record), 12]).max() <= 1.7
    assert not says(record, "cut short")
    assert not says(record, "damaged")
    for seconds in times(record)[::2]:
        level = load_preview(Row(1, record.path, record.sha256), seconds).image.getpixel((9, 9))[1]
        assert level == pytest.approx(16 * seconds, abs=1.9)


def test_two_generated_seconds_in_a_minute_are_found_and_named(tmp_path):
    small = {name: image.crop((0, 0, 192, 192)) for name, image in (("real", real()), ("fake", generated()))}
    frames = {tenths: small["fake" if 372 <= tenths < 392 else "real"] for tenths in range(0, 600, 2)}
    (record,) = records_of(film(tmp_path / "a.mkv", frames))
    (span,) = record.regions
    assert (span.kind, span.from_seconds, span.to_seconds, span.verdict) == ("span", 37.2, 39.2, "likely_generated")
    assert (record.verdict, "37.2 to 39.2 s" in record.headline) == ("likely_generated", True)
    assert 37.2 <= record.shown_seconds < 39.2
    assert sum(36 <= seconds <= 40.5 for seconds in times(record)) >= 5
    assert len(record.frames) <= 50


def test_one_odd_frame_is_met_as_a_change_of_scene(tmp_path):
    frames = dict.fromkeys(range(200), Image.new("RGB", (64, 64))) | {131: Image.new("RGB", (64, 64), "grey")}
    assert 13.1 in times(records_of(film(tmp_path / "a.mkv", frames))[0])


def test_a_held_frame_is_judged_and_shown_throughout(tmp_path):
    (record,) = records_of(film(tmp_path / "a.mp4", {0: real(), 1: generated(), 301: real(), 302: real()}))
    assert [(span.from_seconds, span.to_seconds) for span in record.regions] == [(0.1, 30.1)]
    assert load_preview(Row(1, record.path, record.sha256), 20).image.tobytes() == generated().tobytes()


def test_a_face_is_followed_from_frame_to_frame(analyser, tmp_path):
    fading = Image.radial_gradient("L").point(lambda level: 3 * (180 - level)).resize((320, 320))

    def scene(left):
        canvas = photo("rocket").resize((1024, 600))
        canvas.paste(portrait().resize((320, 320)), (left, 100), fading)
        return canvas

    record = analyser.analyse(
        str(film(tmp_path / "a.mkv", {0: scene(100), 10: scene(130), 20: scene(160), 30: scene(190)}))
    )
    (track,) = (region for region in record.regions if region.kind == "face")
    assert track.from_seconds == 0
    assert track.to_seconds >= 3
    assert len(record.faces) == 1


def test_every_stream_is_judged(tmp_path):
    own, first, second = records_of(film(tmp_path / "a.mkv", {0: real(), 5: real()}, {0: generated(), 5: generated()}))
    assert [own.verdict, first.verdict, second.verdict] == ["likely_generated", "inconclusive", "likely_generated"]
    assert (second.path, "stream 2" in own.headline) == (f"{own.path}!/stream 2", True)
    row = Row(1, second.path, second.sha256, member="!/stream 2", file_sha256=own.sha256)
    assert load_preview(row, 0.5).image.tobytes() == generated().tobytes()


def test_a_stream_with_one_key_frame_is_judged_throughout(tmp_path):
    frames = {4 * step: image for step, image in enumerate(counting(100))}
    path = film(tmp_path / "a.ts", frames, options={**LOSSLESS, "x264-params": "keyint=999:scenecut=0"})
    (record,) = records_of(path)
    assert np.diff([0, *times(record), 40]).max() <= 2.5
    assert load_preview(Row(1, record.path, record.sha256), 36).image.getpixel((0, 0)) == (180,) * 3


def test_longer_sound_is_no_missing_video(tmp_path):
    def add_sound(container):
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        for second in range(30):
            samples = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
            samples.sample_rate, samples.pts = 8000, 8000 * second
            container.mux(sound.encode(samples))

    (record,) = records_of(film(tmp_path / "a.mkv", dict(enumerate(counting(20))), prepare=add_sound))
    assert len(record.frames) >= 8
    assert not says(record, "cut short")


@pytest.mark.parametrize(("name", "options"), [("a.mkv", {}), ("a.avi", {}), ("a.mp4", {"movflags": "faststart"})])
def test_a_cut_video_is_judged_and_says_how_much_is_missing(tmp_path, name, options):
    frames = {step: real().crop((step, 0, step + 64, 64)) for step in range(100)}
    path = film(tmp_path / name, frames, codec="mjpeg", pixels="yuvj420p", options={}, container_options=options)
    (record,) = records_of(path, path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert 4 < max(times(record)) < 8
    assert says(record, "of its 10.0 s are missing")


def test_a_bad_packet_costs_only_the_frames_that_need_it(tmp_path):
    path = film(tmp_path / "a.mp4", dict(enumerate(counting(100))), options={**LOSSLESS, "g": "10"})
    with av.open(str(path)) as container:
        packet = list(container.demux())[53]
    content = bytearray(path.read_bytes())
    content[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    (record,) = records_of(path, content)
    assert min(times(record)) < 1 < 9 < max(times(record))
    assert says(record, "damaged at 5.3 s")
    assert not [seconds for seconds in times(record) if 5.3 <= seconds < 6]


@pytest.mark.parametrize(("key_every", "longest_gap"), [(1, 0.5), (25, 2.5)])
def test_a_video_too_long_to_decode_is_sampled_from_its_key_frames(tmp_path, monkeypatch, key_every, longest_gap):
    monkeypatch.setattr(video_survey, "_PIXEL_BUDGET", 40 * video_survey._LEAST_PIXELS)
    path = film(tmp_path / "a.mp4", dict(enumerate(counting(100))), options={**LOSSLESS, "g": str(key_every)})
    with path.open("rb") as file, open_video(file, "MP4") as video:
        seen = video_survey.survey(video)
    assert len(seen.glances) == 40
    assert np.diff([glance.at for glance in seen.glances]).max() <= longest_gap
    assert all(glance.pixels.mean() == pytest.approx(20 * glance.at, abs=1) for glance in seen.glances)
    assert "too long to decode whole" in seen.gaps[0]


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_video_is_shown_turned_and_mirrored_as_a_player_shows_it(tmp_path, degrees, mirrored):
    stored = real().crop((0, 0, 64, 48))

    def turn(container):
        container.streams.video[0].set_display_rotation(degrees, hflip=mirrored)

    path = film(tmp_path / "a.mp4", {0: stored, 1: stored}, prepare=turn)
    expected = stored.rotate(degrees, expand=True)
    expected = expected.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else expected
    assert load_preview(Row(1, str(path), hash_file(path))).image.tobytes() == expected.tobytes()


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    path = film(tmp_path / "a.mkv", {0: real()}, prepare=lambda container: container.metadata.update(title="abcXdef"))
    (record,) = records_of(path, path.read_bytes().replace(b"abcXdef", b"abc\xffdef"))
    assert record.width == 256


@given(st.sampled_from(["The wide", "The moov", "Our mdat", "Is  free", "Any ftyp", "G" * 400]), st.text(min_size=9))
def test_text_is_no_video(start, rest):
    assert video_container(io.BytesIO((start + rest.replace("\0", "")).encode())) is None


def test_a_disk_image_is_skipped_unread(tmp_path):
    with (path := tmp_path / "disk.img").open("wb") as file:
        file.write(b"\xeb\x3c\x90mkfs.fat")
        file.truncate(2 << 30)
    (record,) = records_of(path)
    assert (record.skipped, record.sha256) == (True, None)


def test_a_video_is_hashed_again_only_once_it_was_touched(tmp_path, monkeypatch):
    path = str(write_video(tmp_path / "a.mp4", counting(4)))
    row = Row(1, path, hash_file(path), signature=file_signature(path))
    with monkeypatch.context() as patch:
        patch.delattr(preview, "source_hash")
        assert load_preview(row).image.size == (64, 64)
    write_video(tmp_path / "a.mp4", counting(5))
    with pytest.raises(Problem, match="has changed"):
        load_preview(row)
