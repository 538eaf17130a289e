"""Map a video's packets to frames, find its keyframes, and repair its timestamps."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.frame import PictureType
from numpy.typing import NDArray

from ...utils import Job, Progress
from .container import container_format_name, list_video_streams
from .packets import BROKEN, HIDDEN, KEY, MISSING, NO_TIMESTAMP, PacketDecoder, PacketTable

RESET_S = 0.5
"""Timestamps that go back by more than this show a reset, even if they soon catch up."""
MPEG_CLOCK_TICKS = 1 << 33
REORDER_FRAMES = 16
"""The most by which a frame's display order may differ from its stored order."""
TIMED_FORMATS = {"mov", "matroska", "mpegts", "flv", "nut"}
"""Containers that store when each frame is shown, not just the order of decoding."""
FRAME_PER_PACKET_CODECS = {
    *("h264", "hevc", "vp9", "av1", "libdav1d"),
    *("mjpeg", "png", "rawvideo", "ffv1", "huffyuv", "ffvhuff", "utvideo", "prores", "dnxhd"),
}
HEAD_FRAMES, SUSPECT_HEAD_FRAMES = 12, 120
"""How many frames are decoded to check the order of the packets."""
TAIL_PACKETS = 600
"""The most packets that are decoded to check the last one."""
REPORT_EVERY = 50

Indices = NDArray[np.int64]
Timestamps = NDArray[np.int64]


def presentation_timestamps(packets: PacketTable, tick_s: float) -> Timestamps:
    """Return each packet's timestamp in ticks, continued across clock resets."""
    pts, dts = packets["pts"], packets["dts"]
    stamps = np.where(pts == NO_TIMESTAMP, dts, pts)
    known = np.flatnonzero((dts != NO_TIMESTAMP) & (stamps != NO_TIMESTAMP))
    steps = np.diff(dts[known])
    if (steps > 0).any():
        usual = int(np.median(steps[steps > 0]))
        for reset in find_clock_resets(packets, tick_s):
            before, after = stamps[:reset], stamps[reset:]
            timed = after != NO_TIMESTAMP
            if is_clock_wrap(packets, reset, tick_s):
                # Frames are reordered across a wrap, so the two sides keep their own times.
                after[timed] += MPEG_CLOCK_TICKS
            else:
                after[timed] += before.max() + usual - after[timed][:REORDER_FRAMES].min()
    return stamps


def find_clock_resets(packets: PacketTable, tick_s: float) -> Indices:
    """Return the packets at which the camera's clock restarts or steps back."""
    known = np.flatnonzero(packets["dts"] != NO_TIMESTAMP)
    dts = packets["dts"][known]
    steps = np.diff(dts, prepend=dts[:1])
    if not (steps > 0).any():
        return known[:0]
    usual = np.median(steps[steps > 0])
    lead = dts - usual * np.arange(len(dts))

    def stays_back(at: int) -> bool:
        """Tell a small step from frames that are out of order, after which the clock catches up."""
        start, stop = max(at - REORDER_FRAMES, 0), at + REORDER_FRAMES
        if start + steps[start:stop].argmin() != at or stop > len(dts):
            return False
        return lead[at:stop].max() + usual < np.median(lead[start:at])

    back = np.flatnonzero(steps < 0).tolist()
    return known[[at for at in back if steps[at] * tick_s < -RESET_S or stays_back(at)]]


def is_clock_wrap(packets: PacketTable, reset: int, tick_s: float) -> bool:
    """Return whether a reset is only MPEG's counter running over, which loses no time."""
    before, after = packets["dts"][reset - 1 : reset + 1].tolist()
    return abs(after - before + MPEG_CLOCK_TICKS) * tick_s < RESET_S


def start_times(stamps: Timestamps, tick_s: float, nominal_s: float) -> NDArray[np.float64]:
    """Return strictly rising seconds from 0, interpolating missing and repeated timestamps."""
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


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """The packet that holds each frame, and the frames at which decoding can start."""

    packets: PacketTable
    packet_of: Indices
    """The packet number of each frame."""
    keyframes: Indices
    """The frames at which decoding can begin. The first is always 0."""
    damaged: frozenset[int] = frozenset()
    """Frames found damaged while indexing. Reading may find more."""
    stream: int = 0
    """Which of the file's video streams it is of, from 0."""

    @cached_property
    def frame_of(self) -> Indices:
        """The frame number of each packet, or -1 if it gives no frame."""
        frames = np.full(len(self.packets), -1)
        frames[self.packet_of] = np.arange(len(self.packet_of))
        return frames

    @cached_property
    def last_reference(self) -> Indices:
        """For each frame, the last frame that it may depend on (later, for B-frames)."""
        latest = np.maximum.accumulate(self.frame_of)[self.packet_of]
        return np.minimum(latest, np.arange(len(latest)) + REORDER_FRAMES)

    def keyframe_for(self, frame: int) -> int:
        """Return the last keyframe at or before a frame."""
        return int(self.keyframes[np.searchsorted(self.keyframes, frame, side="right") - 1])

    def first_packet_for(self, keyframe: int) -> int:
        """Return the packet at which to start decoding for a keyframe."""
        # Frame 0 may depend on packets that give no frame themselves.
        return int(self.packet_of[keyframe]) if keyframe else 0


def index_frames(
    path: Path, container: InputContainer, stream: int, packets: PacketTable, pts: Indices
) -> Job[FrameIndex]:
    """Build the index from the packets if they can be trusted, or else by decoding them all."""
    codec = list_video_streams(container)[stream].codec_context
    timed = container_format_name(container) in TIMED_FORMATS and len(np.unique(pts)) == len(pts)
    frame_per_packet = codec.name in FRAME_PER_PACKET_CODECS
    order = np.argsort(pts) if timed else np.arange(len(packets))
    order = order[packets["flags"][order] & HIDDEN == 0]
    with PacketDecoder(path, packets, stream) as decoder:
        index = None
        if frame_per_packet and (timed or not codec.has_b_frames):
            # If there are B-frames but times never go back, the muxer may have guessed the times.
            suspect = codec.has_b_frames and bool((np.diff(order) > 0).all())
            head = SUSPECT_HEAD_FRAMES if suspect else HEAD_FRAMES
            index = _index_from_packets(decoder, packets, order, head)
        index = index or (yield from _index_by_decoding(decoder, packets, order, frame_per_packet))
    return replace(index, stream=stream)


def is_last_packet_complete(
    path: Path, packets: PacketTable, stream: int, *, by_decoding: bool
) -> bool:
    """Return whether the last packet is intact, decoding it if `by_decoding`."""
    last = len(packets) - 1
    if packets["flags"][last] & BROKEN:
        return False
    key = int(np.flatnonzero(packets["flags"] & KEY).max(initial=0))
    if not by_decoding or last - key > TAIL_PACKETS:
        return True
    with PacketDecoder(path, packets, stream) as decoder:
        frames = (decoded.frame for decoded in decoder.decode(key) if decoded.packet == last)
        return all(frame and not frame.is_corrupt for frame in frames)


def _index_from_packets(
    decoder: PacketDecoder, packets: PacketTable, order: Indices, head: int
) -> FrameIndex | None:
    """Take `order` as the frames, or return None if the first `head` frames contradict it."""
    frame_of = np.full(len(packets), -1)
    frame_of[order] = np.arange(len(order))
    first_frames = (
        (frame_of[d.packet], d.frame.interlaced_frame) for d in decoder.decode() if d.frame
    )
    numbers, interlaced = np.array(list(islice(first_frames, head)), np.int64).reshape(-1, 2).T
    steps = np.diff(numbers)
    field_per_packet = interlaced.any() and (steps > 1).any()
    if not len(numbers) or numbers[0] < 0 or (steps < 1).any() or field_per_packet:
        return None
    is_key = packets["flags"] & KEY != 0
    # What is shown before the first keyframe is not damaged: its references were never recorded.
    first_key = max(frame_of[is_key.argmax()], 0)
    start = min(numbers[0], first_key)
    packet_of = order[start:]
    keyframes = np.union1d([0], np.flatnonzero(is_key[packet_of]))
    missed = np.setdiff1d(np.arange(start, numbers[-1]), numbers) - start
    return FrameIndex(packets, packet_of, keyframes, frozenset(missed.tolist()))


def _index_by_decoding(
    decoder: PacketDecoder, packets: PacketTable, order: Indices, frame_per_packet: bool
) -> Job[FrameIndex]:
    """Decode every packet to find the frames, keeping the positions of those that are lost."""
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
            frame_per_packet &= not frame.interlaced_frame
    packet_of = np.array(list(shown), np.int64)
    if not shown:
        return FrameIndex(packets, packet_of, np.zeros(1, np.int64))

    # In other codecs, a packet that gives neither a frame nor an error says "no new frame".
    seen = np.isin(order, packet_of)
    seen_before = np.cumsum(seen)
    missed = ~seen & (seen_before > 0) & (frame_per_packet | np.isin(order, list(damaged)))
    # Where B-frames have no times, a lost frame's position is uncertain by their reordering.
    margin = int(np.abs(np.argsort(packet_of) - np.argsort(order[seen])).max())
    packet_of = np.insert(packet_of, seen_before[missed], order[missed])
    lost = np.flatnonzero(np.isin(packet_of, order[missed]))
    uncertain = (lost[:, None] + np.arange(-margin, margin + 1)).clip(0, len(packet_of) - 1)
    unusable = np.union1d(uncertain, np.flatnonzero(np.isin(packet_of, list(damaged))))
    intra = np.array([shown.get(packet, False) for packet in packet_of.tolist()])
    keyframes = np.union1d([0], np.flatnonzero(intra & (packets["flags"][packet_of] & KEY != 0)))
    return FrameIndex(packets, packet_of, keyframes, frozenset(unusable.tolist()))
