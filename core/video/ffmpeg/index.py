"""From the timestamps that a file has, whatever their faults, to times that rise strictly.

Which packet gives which frame, and where decoding can begin.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from av.video.frame import PictureType
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ...utils.jobs import Job, Progress
from .packets import BROKEN, HIDDEN, KEY, MISSING, NO_TIMESTAMP, PacketDecoder, PacketTable

RESET_S = 0.5
REORDER_FRAMES = 16

Timestamps = NDArray[np.int64]


def presentation_timestamps(packets: PacketTable, tick_s: float) -> Timestamps:
    """Each packet's timestamp or ABSENT, carried on wherever the camera's clock started again."""
    pts, dts = packets["pts"], packets["dts"]
    stamps = np.where(pts == NO_TIMESTAMP, dts, pts)
    known = np.flatnonzero((dts != NO_TIMESTAMP) & (stamps != NO_TIMESTAMP))
    steps = np.diff(dts[known])
    if (steps > 0).any():
        usual = int(np.median(steps[steps > 0]))
        for reset in known[1:][steps * tick_s < -RESET_S]:
            before, after = stamps[:reset], stamps[reset:]
            timed = after != NO_TIMESTAMP
            after[timed] += before.max() + usual - after[timed][:REORDER_FRAMES].min()
    return stamps


def start_times(stamps: Timestamps, tick_s: float, nominal_s: float) -> NDArray[np.float64]:
    """Seconds from the first frame. Missing and repeated stamps are spread between the others."""
    frames = np.arange(len(stamps))
    timed = np.flatnonzero(stamps != NO_TIMESTAMP)
    distinct, firsts = np.unique(np.sort(stamps[timed]), return_index=True)
    if len(distinct) < 2:
        return frames.astype(np.float64) * nominal_s
    anchors, seconds = timed[firsts], (distinct - distinct[0]) * tick_s
    usual = np.median(np.diff(seconds) / np.diff(anchors))
    beyond = frames - frames.clip(anchors[0], anchors[-1])
    times = np.interp(frames, anchors, seconds) + beyond * usual
    return times - times[0]


TIMED_FORMATS = {"mov", "matroska", "mpegts", "flv", "nut"}
"""Containers that store when each picture is shown, not just the order of decoding."""
FRAME_PER_PACKET_CODECS = {
    *("h264", "hevc", "vp9", "av1", "libdav1d"),
    *("mjpeg", "png", "rawvideo", "ffv1", "huffyuv", "ffvhuff", "utvideo", "prores", "dnxhd"),
}
HEAD_FRAMES = 12
SUSPECT_HEAD_FRAMES = 120
TAIL_PACKETS = 600
REPORT_EVERY = 50

Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class FrameIndex:
    packets: PacketTable
    packet_of: Indices
    """The packet of each frame."""
    keyframes: Indices
    """The frames at which decoding can begin. The first is always 0."""
    damaged: frozenset[int] = frozenset()
    """Frames found damaged while indexing. Reading may find more."""

    @cached_property
    def frame_of(self) -> Indices:
        """The frame of each packet, or -1."""
        frames = np.full(len(self.packets), -1)
        frames[self.packet_of] = np.arange(len(self.packet_of))
        return frames

    @cached_property
    def last_reference(self) -> Indices:
        """For each frame, the last frame that it may be built on: a later one, for a B-frame."""
        latest = np.maximum.accumulate(self.frame_of)[self.packet_of]
        return np.minimum(latest, np.arange(len(latest)) + REORDER_FRAMES)

    def keyframe_for(self, frame: int) -> int:
        return int(self.keyframes[np.searchsorted(self.keyframes, frame, side="right") - 1])

    def first_packet_for(self, keyframe: int) -> int:
        # Frame 0 may stand on packets that give no frame themselves.
        return int(self.packet_of[keyframe]) if keyframe else 0


def index_frames(
    path: Path, stream: VideoStream, container_format: str, packets: PacketTable, pts: Indices
) -> Job[FrameIndex]:
    """Go by the packets where they can be trusted, and decode the whole file where not."""
    codec = stream.codec_context
    timed = container_format in TIMED_FORMATS and len(np.unique(pts)) == len(pts)
    picture_per_packet = codec.name in FRAME_PER_PACKET_CODECS
    order = np.argsort(pts) if timed else np.arange(len(packets))
    order = order[packets["flags"][order] & HIDDEN == 0]
    with PacketDecoder(path, packets) as decoder:
        if picture_per_packet and (timed or not codec.has_b_frames):
            # B-frames with times that never go back may have been given their times by guess.
            suspect = codec.has_b_frames and bool((np.diff(order) > 0).all())
            head = SUSPECT_HEAD_FRAMES if suspect else HEAD_FRAMES
            if index := _from_packets(decoder, packets, order, head):
                return index
        return (yield from _by_decoding(decoder, packets, order, picture_per_packet))


def is_last_packet_complete(path: Path, packets: PacketTable, *, by_decoding: bool) -> bool:
    """Whether the last packet is complete."""
    last = len(packets) - 1
    if packets["flags"][last] & BROKEN:
        return False
    key = int(np.flatnonzero(packets["flags"] & KEY).max(initial=0))
    if not by_decoding or last - key > TAIL_PACKETS:
        return True
    with PacketDecoder(path, packets) as decoder:
        frames = (decoded.frame for decoded in decoder.decode(key) if decoded.packet == last)
        return all(frame and not frame.is_corrupt for frame in frames)


def _from_packets(
    decoder: PacketDecoder, packets: PacketTable, order: Indices, head: int
) -> FrameIndex | None:
    """Take `order` for the frames, unless the first pictures contradict it."""
    place = np.full(len(packets), -1)
    place[order] = np.arange(len(order))
    pictures = ((place[d.packet], d.frame.interlaced_frame) for d in decoder.decode() if d.frame)
    places, interlaced = np.array(list(islice(pictures, head)), np.int64).reshape(-1, 2).T
    steps = np.diff(places)
    field_per_packet = interlaced.any() and (steps > 1).any()
    if not len(places) or places[0] < 0 or (steps < 1).any() or field_per_packet:
        return None
    is_key = packets["flags"] & KEY != 0
    # What is shown before the first keyframe is not damaged: its references were never recorded.
    first_key = max(place[is_key.argmax()], 0)
    start = min(places[0], first_key)
    sources = order[start:]
    keyframes = np.union1d([0], np.flatnonzero(is_key[sources]))
    missed = np.setdiff1d(np.arange(start, places[-1]), places) - start
    return FrameIndex(packets, sources, keyframes, frozenset(missed.tolist()))


def _by_decoding(
    decoder: PacketDecoder, packets: PacketTable, order: Indices, picture_per_packet: bool
) -> Job[FrameIndex]:
    shown: dict[int, bool] = {}
    damaged = set(np.flatnonzero(packets["flags"] & MISSING).tolist())
    for count, decoded in enumerate(decoder.decode(), 1):
        if not count % REPORT_EVERY:
            yield Progress("Counting the frames", min(count, len(packets)), len(packets))
        frame = decoded.frame
        if frame is None or frame.is_corrupt:
            damaged.add(decoded.packet)
        if frame is not None:
            shown[decoded.packet] = frame.key_frame or frame.pict_type == PictureType.I
            picture_per_packet &= not frame.interlaced_frame
    sources = np.array(list(shown), np.int64)
    if not shown:
        return FrameIndex(packets, sources, np.zeros(1, np.int64))

    # In other codecs, a packet that gives neither a picture nor an error says "no new frame".
    seen = np.isin(order, sources)
    seen_before = np.cumsum(seen)
    missed = ~seen & (seen_before > 0) & (picture_per_packet | np.isin(order, list(damaged)))
    # Where B-frames have no times, a lost frame's place is known only to within their reordering.
    doubt = int(np.abs(np.argsort(sources) - np.argsort(order[seen])).max())
    sources = np.insert(sources, seen_before[missed], order[missed])
    lost = np.flatnonzero(np.isin(sources, order[missed]))
    doubtful = (lost[:, None] + np.arange(-doubt, doubt + 1)).clip(0, len(sources) - 1)
    spoilt = np.union1d(doubtful, np.flatnonzero(np.isin(sources, list(damaged))))
    intra = np.array([shown.get(packet, False) for packet in sources.tolist()])
    keyframes = np.union1d([0], np.flatnonzero(intra & (packets["flags"][sources] & KEY != 0)))
    return FrameIndex(packets, sources, keyframes, frozenset(spoilt.tolist()))
