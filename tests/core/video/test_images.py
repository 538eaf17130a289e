from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from support.numbered_video import SIZE, encode, number_in, numbered_image, numbered_video

from lidwatch.core.video.sources.video_file import load_video


def both_pictures(recording, number=0):
    with recording.reader(grey=True) as grey, recording.reader() as colour:
        images = grey.frame(number), colour.frame(number)
    assert images[0].shape == (recording.height, recording.width)
    assert images[1].shape == (recording.height, recording.width, 3)
    assert all(p.dtype == np.uint8 and p.flags.c_contiguous and p.flags.writeable for p in images)
    return images


def assert_shows(recording, expected, number=0, tolerance=2):
    grey, colour = both_pictures(recording, number)
    assert np.abs(grey.astype(int) - expected).mean() < tolerance
    assert np.abs(colour.astype(int) - expected[..., None]).mean() < tolerance


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_rotation_and_mirroring(tmp_path, degrees, mirrored):
    def prepare(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    path = numbered_video(tmp_path / "a.mp4", 6, prepare=prepare, options={"crf": "5"})
    turned = np.rot90(numbered_image(5), degrees // 90)
    assert_shows(load_video(path), turned[:, ::-1] if mirrored else turned, 5)


def test_pixels_are_made_square_before_rotation(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        stream.set_display_rotation(90)

    path = numbered_video(tmp_path / "a.mp4", 6, prepare=prepare, options={"crf": "5"})
    wide = cv2.resize(numbered_image(5), (SIZE[0] * 2, SIZE[1]))
    assert_shows(load_video(path), np.rot90(wide), 5)


def test_real_files_have_their_shown_size(data):
    for name, size in [("rotation_minus90", (1080, 1920)), ("non_square_pixels_2to1", (1280, 360))]:
        grey, _ = both_pictures(load_video(data / "containers" / f"{name}.mp4"))
        assert grey.shape[::-1] == size


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        *(("a.mkv", "ffv1", f) for f in ("gray", "gray10le", "gray12le", "gray16le", "bgr0")),
        *(("a.mkv", "ffv1", f) for f in ("yuv420p", "yuv422p10le", "yuv444p12le", "yuv444p16le")),
        *(("a.nut", "rawvideo", f) for f in ("gray16be", "nv12", "uyvy422", "rgb24", "rgb48le")),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.avi", "rawvideo", "gray"),
        ("a.mov", "png", "gray16be"),
    ],
)
def test_any_depth_and_odd_size_gives_full_range(tmp_path, name, codec, pix_fmt):
    size = (131, 97)
    path = numbered_video(tmp_path / name, 3, size=size, codec=codec, pix_fmt=pix_fmt)
    assert_shows(load_video(path), numbered_image(2, size), 2)


@pytest.mark.parametrize("pix_fmt", ["gray", "yuvj420p", "yuv420p10le"])
def test_h264_ranges(tmp_path, pix_fmt):
    def prepare(stream):
        stream.codec_context.color_range = 1 if pix_fmt.endswith("le") else 2

    path = numbered_video(
        tmp_path / "a.mp4", 3, pix_fmt=pix_fmt, options={"crf": "5"}, prepare=prepare
    )
    assert_shows(load_video(path), numbered_image(2), 2)


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_sixteen_bit_files_are_scaled_by_the_bits_they_use_anywhere(tmp_path, bits):
    images = [numbered_image(n) // (1 if n > 20 else 100) for n in range(40)]
    samples = [(image / 255 * (2**bits - 1)).astype(np.uint16) for image in images]
    frames = [av.VideoFrame.from_ndarray(each, "gray16le") for each in samples]
    path = encode(
        tmp_path / "a.mkv", frames, np.arange(40) / 30, SIZE, codec="ffv1", pix_fmt="gray16le"
    )
    recording = load_video(path)
    for number in (39, 0):
        assert_shows(recording, images[number], number, tolerance=0.5)


def test_a_change_of_resolution_keeps_size_and_shape(tmp_path):
    sizes = [(128, 96), (256, 192), (128, 48)]
    parts = [numbered_video(tmp_path / "part.h264", 10, size=size).read_bytes() for size in sizes]
    (tmp_path / "a.h264").write_bytes(b"".join(parts))
    recording = load_video(tmp_path / "a.h264")
    assert (len(recording.times), recording.width, recording.height) == (30, 128, 96)
    with recording.reader() as reader:
        for number in (15, 5, 19, 9):
            assert number_in(reader.frame(number)) == number % 10
    for image in both_pictures(recording, 25):
        assert number_in(image[24:72]) == 5
        assert not image[:24].any() and not image[72:].any()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.pgm", "a.bmp"])
def test_a_still_is_a_recording_of_one_frame(tmp_path, name):
    image = numbered_image(7, (131, 97))
    cv2.imwrite(str(tmp_path / name), image)
    recording = load_video(tmp_path / name)
    assert (recording.times.starts.tolist(), recording.warnings) == ([0], ())
    assert_shows(recording, image)
