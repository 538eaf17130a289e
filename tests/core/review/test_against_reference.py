"""Random edits, ratings, notes, undo, presets, re-runs and reopening, against a plain model."""

import random
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from support.reviews import CURRENT, rerun, review_of

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, PERCLOS_PRESETS, Definitions
from lidwatch.core.review.edits import confirm_as_microsleep
from lidwatch.core.review.review import Review
from lidwatch.core.video.times import FrameTimes

OPEN, PARTIAL, CLOSED, UNKNOWN = range(4)
DOWN, SLACK = (PARTIAL, CLOSED), 0.0015
CONFIRMED = {"confirmed", "confirmed sleep", "confirmed in yawn"}
PINNED = {*CONFIRMED, "reshaped", "reshaped sleep"}
POSSIBLE, LOOK_DOWN = "possible_microsleep", "look_down"
FRAMES = 240


class Reference:
    """Undo is a list of whole copies: each frame's label, rejected events, ratings, notes."""

    def __init__(self, times, model, found):
        self.times, self.model, self.found = times, model, found
        self.versions, self.now = [({}, {}, {}, [])], 0
        self.definitions = Definitions(perclos_window_s=10)

    def begin_edit(self):
        copies = tuple(part.copy() for part in self.versions[self.now])
        self.now += 1
        self.versions[self.now :] = [copies]
        return copies[:2]

    def set_definitions(self, definitions):
        self.definitions = definitions

    def rate(self, scale, first, last, value):
        self.begin_edit()
        ratings = self.versions[self.now][2]
        for (of, end), (start, old) in list(ratings.items()) if value is not None else ():
            if of == scale == "ORS" and old is not None and start <= last and end >= first:
                del ratings[of, end]
                for part in stretches(set(range(start, end + 1)) - set(range(first, last + 1))):
                    ratings[of, part[-1]] = part[0], old
        ratings[scale, last] = first, value

    def rated(self, scale, frame):
        """The first rating given on or after the frame, if it reaches back that far."""
        given = [self.versions[self.now][2].get((scale, f)) for f in range(frame, FRAMES)]
        standing = [rating for rating in given if rating and rating[1] is not None]
        return [value for first, value in standing[:1] if first <= frame]

    def add_note(self, first, last, text):
        self.begin_edit()
        self.versions[self.now][3].append((first, last, text))

    def edit_note(self, note, text):
        self.begin_edit()
        notes = self.versions[self.now][3]
        notes.remove(note[:3])
        if text:
            notes.append((note.first, note.last, text))

    def seconds(self, frames):
        return sum(self.times.durations[frame] for frame in frames)

    def joined(self, frame):
        """Whether the next frame follows with no hole."""
        return 0 <= frame < FRAMES - 1 and not self.times.hole_after[frame]

    def groups(self, frames, parted=lambda frame: False):
        groups = []
        for frame in sorted(frames):
            follows = groups and groups[-1][-1] == frame - 1 and self.joined(frame - 1)
            if not follows or parted(frame - 1):
                groups.append([])
            groups[-1].append(frame)
        return groups

    def shown(self):
        labels, lowerings = (
            self.versions[self.now][0],
            self.found["possible"] + self.found["look_downs"],
        )
        in_lowerings = {f for first, last in lowerings for f in range(first, last + 1)}
        shown = [labels.get(frame, (self.model[frame], "model")) for frame in range(FRAMES)]
        for run in self.groups(
            f for f in range(FRAMES) if f not in labels and self.model[f] in DOWN
        ):
            sides = [(run[0] - 1, run[0] - 1), (run[-1] + 1, run[-1])]
            sides = [(f, joint) for f, joint in sides if f not in in_lowerings]
            beside = [labels[f] for f, joint in sides if f in labels and self.joined(joint)]
            verdicts = [label for label in beside if label[1] != "set"]
            is_tail = self.seconds(f for f in run if self.model[f] == CLOSED) <= 0.1 + SLACK
            is_tail &= self.seconds(run) <= 1 + SLACK and any(
                f in labels
                and self.joined(joint)
                and labels[f][1] in {"cleared", *CONFIRMED}
                and self.model[f] in DOWN
                for f, joint in sides
            )
            if verdicts and (len(run) <= 2 or self.seconds(run) <= 0.1 + SLACK or is_tail):
                hidden = verdicts[0] in ((UNKNOWN, "cleared"), (UNKNOWN, f"edited {POSSIBLE}"))
                state = UNKNOWN if hidden else OPEN
                shown[run[0] : run[-1] + 1] = [(state, "cleared")] * len(run)
        return [state for state, _ in shown], [mark for _, mark in shown]

    def blinks(self):
        states, marks = self.shown()

        def parted(frame):
            pair = set(marks[frame : frame + 2])
            return not self.joined(frame) or ("model" in pair and bool(pair & PINNED))

        inside = {frame for frame in range(FRAMES) if states[frame] in DOWN}
        for a, b in pairwise(f for f in range(FRAMES) if states[f] == CLOSED):
            gap = [frame for frame in range(a, b) if states[frame] not in DOWN]
            if (
                not any(map(parted, range(a, b)))
                and all(marks[frame] in {"model", *PINNED} for frame in gap)
                and self.seconds(f for f in gap if states[f] == OPEN) <= 0.07 + SLACK
                and self.seconds(f for f in gap if states[f] == UNKNOWN) <= 0.3 + SLACK
            ):
                inside.update(gap)
        for run in self.groups(inside, parted):
            closed_s = self.seconds(frame for frame in run if states[frame] == CLOSED)
            own = {marks[frame] for frame in run}
            if not closed_s and own == {"model"} and self.seconds(run) < 0.1 - SLACK:
                continue
            sides = [(run[0] - 1, run[0] - 1), (run[-1] + 1, run[-1])]
            trimmed = any(
                self.joined(joint) and marks[f] == "set" and self.model[f] in DOWN
                for f, joint in sides
            )
            status = "edited" if trimmed or own != {"model"} else "unreviewed"
            yield run[0], run[-1], closed_s, "confirmed" if own <= CONFIRMED else status

    def kind_by_length(self, first, last, closed_s, unseen_s=0):
        duration_s = self.seconds(range(first, last + 1))
        kind = "long_blink" if duration_s > 0.3 + SLACK else "blink"
        measured_s = self.definitions.microsleep_rule == "closed" and closed_s
        if (measured_s or duration_s - unseen_s) > self.definitions.microsleep_ms / 1000 + SLACK:
            kind = "microsleep"
        return kind if closed_s else f"half_{kind}"

    def in_yawn(self, frames, states):
        ((start, end),) = self.found["yawns"]
        sides = [f for f in frames if f < start], [f for f in frames if f > end]
        outlasts = any(
            self.seconds(f for f in side if states[f] == CLOSED) > 0.5 + SLACK for side in sides
        )
        mostly = self.seconds(sides[0] + sides[1]) <= self.seconds(frames) / 2 + 1e-6
        return mostly and not outlasts and bool(self.found["provenance"])

    def blink_kinds(self):
        """Each blink, with its kind and whether a verdict or a yawn decided that."""
        states, marks = self.shown()
        for first, last, closed_s, status in self.blinks():
            frames = range(first, last + 1)
            unseen_s = self.seconds(f for f in frames if states[f] == UNKNOWN)
            kind = self.kind_by_length(first, last, closed_s, unseen_s)
            own, confirmed = {marks[f] for f in frames}, status == "confirmed"
            in_yawn, lasts = self.in_yawn(frames, states), self.seconds(frames) > 0.5 + SLACK
            fixed = in_yawn and kind == "microsleep"
            if closed_s and own & {"confirmed sleep", "reshaped sleep"} and (confirmed or lasts):
                kind, fixed = "microsleep", True
            elif "confirmed in yawn" in own if confirmed else in_yawn:
                kind, fixed = kind.replace("microsleep", "long_blink"), True
            yield first, last, kind, closed_s, status, fixed

    def fixed_kind(self, event):
        span = event.start_frame, event.end_frame
        if event.status == "rejected":
            return self.versions[self.now][1]["blink", *span][1]
        _, _, kind, _, _, fixed = next(blink for blink in self.blink_kinds() if blink[:2] == span)
        return kind if fixed else None

    def lowerings(self, kind, detections):
        states, marks = self.shown()
        rejected = [key[1:] for key in self.versions[self.now][1] if key[0] == kind]
        free = set(range(FRAMES)) - {f for a, b in rejected for f in range(a, b + 1)}
        for status in "edited", "confirmed":
            for run in stretches(f for f in free if marks[f] == f"{status} {kind}"):
                yield run[0], run[-1], kind, 0, status
        free -= {f for a, b, *_ in self.blinks() for f in range(a, b + 1)}
        unsettled = {(state, "model") for state in range(4)} | {(UNKNOWN, "set")}
        if kind == LOOK_DOWN:
            unsettled.add((OPEN, "set"))
        for first, last in detections:
            whole = range(first, last + 1)
            pieces = stretches(f for f in whole if f in free and (states[f], marks[f]) in unsettled)
            kept = [piece for piece in pieces if self.elapsed(piece) > 0.3 + SLACK]
            if not kept and sum(map(self.elapsed, pieces)) > self.elapsed(whole) / 2:
                kept = [max(pieces, key=self.elapsed)]
            yield from ((piece[0], piece[-1], kind, 0, "unreviewed") for piece in kept)

    def elapsed(self, frames):
        return self.times.ends[frames[-1]] - self.times.starts[frames[0]]

    def events(self):
        found, states = [blink[:5] for blink in self.blink_kinds()], self.shown()[0]
        found += self.lowerings(POSSIBLE, self.found["possible"])
        found += self.lowerings(LOOK_DOWN, self.found["look_downs"])
        for (kind, first, last), (former, fixed) in self.versions[self.now][1].items():
            shown = former or states[first : last + 1]
            closed_s = self.seconds(first + n for n, state in enumerate(shown) if state == CLOSED)
            if kind == "blink":
                kind = fixed or self.kind_by_length(first, last, closed_s)
            found.append((first, last, kind, closed_s, "rejected"))
        return [(a, b, kind, round(closed_s, 6), status) for a, b, kind, closed_s, status in found]

    def perclos(self, states, frame, window_s):
        start_s = max(self.times.ends[frame] - window_s, 0)
        spent, states = [0.0] * 4, list(states)
        if not self.definitions.perclos_counts_blinks:
            for first, last, *_ in self.blinks():
                if self.seconds(range(first, last + 1)) <= 0.3 + SLACK:
                    blink = slice(first, last + 1)
                    states[blink] = [OPEN if state == CLOSED else state for state in states[blink]]
        for f in range(frame + 1):
            spent[states[f]] += max(self.times.ends[f] - max(self.times.starts[f], start_s), 0)
        needed_s = max(3, (self.times.ends[frame] - start_s) / 4)
        return 100 * spent[CLOSED] / sum(spent[:3]) if sum(spent[:3]) > needed_s - SLACK else np.nan

    def overrule(self, states, first, last):
        rejected = self.versions[self.now][1]
        for kind, a, b in list(rejected):
            down = all(first <= f <= last or states[f] in DOWN for f in range(a, b + 1))
            if down and a <= last and b >= first:
                del rejected[kind, a, b]

    def set_eye_state(self, first, last, state):
        states, blinks = self.shown()[0], list(self.blink_kinds())
        labels, _ = self.begin_edit()
        for a, b, kind, _, status, fixed in blinks:
            mark = "reshaped sleep" if fixed and kind == "microsleep" else "reshaped"
            if status == "confirmed" and a <= last and b >= first:
                labels.update({f: (states[f], mark) for f in range(a, b + 1)})
        labels.update(dict.fromkeys(range(first, last + 1), (state, "set")))
        if state in DOWN:
            self.overrule(states, first, last)

    def confirm_as_microsleep(self, first, last):
        states, frames = self.shown()[0], set(range(first, last + 1))
        reach, to_close = (first - self.joined(first - 1), last + self.joined(last)), set(frames)
        for a, b, closed_s, _ in list(self.blinks()):
            if a <= reach[1] and b >= reach[0]:
                frames.update(range(a, b + 1))
                to_close -= set(range(a, b + 1) if closed_s else ())
        labels, rejected = self.begin_edit()
        mark = "confirmed sleep" if self.elapsed(sorted(frames)) > 0.3 + SLACK else "confirmed"
        labels.update({f: (CLOSED if f in to_close else states[f], mark) for f in frames})
        for kind, a, b in list(rejected):
            if {a, b} <= frames and a <= reach[1] and b >= reach[0]:
                del rejected[kind, a, b]

    def claim(self, kind, status, first, last, cut=()):
        states, spared = self.shown()[0], set()
        for a, b, blink_kind, _, blink_status, _ in self.blink_kinds():
            if blink_kind == "microsleep" or blink_status == "confirmed":
                spared.update(range(a, b + 1))
        labels, rejected = self.begin_edit()
        labels.update({f: (states[f], "cleared") for f in cut if states[f] not in DOWN})
        for frame in set(range(first, last + 1)) - spared:
            hidden = kind == POSSIBLE or states[frame] == UNKNOWN
            labels[frame] = UNKNOWN if hidden else OPEN, f"{status} {kind}"
        for key in list(rejected):
            was_cut = cut and key[1:] == (cut[0], cut[-1])
            if key[0] == kind and (was_cut or (key[1] <= last and key[2] >= first)):
                del rejected[key]

    def confirm(self, event):
        first, last = span = event.start_frame, event.end_frame
        if event.kind == POSSIBLE:
            return self.confirm_as_microsleep(first, last)
        if event.kind == LOOK_DOWN:
            return self.claim(LOOK_DOWN, "confirmed", first, last)
        states = self.shown()[0][first : last + 1]
        marks = {None: "confirmed", "microsleep": "confirmed sleep"}
        mark = marks.get(self.fixed_kind(event), "confirmed in yawn")
        labels, rejected = self.begin_edit()
        former, _ = rejected.pop(("blink", *span), (states, None))
        states = former if event.status == "rejected" else states
        return labels.update({first + n: (state, mark) for n, state in enumerate(states)})

    def reject(self, event, reason):
        first, last = span = event.start_frame, event.end_frame
        (states, marks), is_blink = self.shown(), event.kind.is_blink
        record = (states[first : last + 1], self.fixed_kind(event)) if is_blink else (None, None)
        labels, rejected = self.begin_edit()
        again = event.status == "rejected"
        # These signals show no eye, so a possible microsleep is never made open.
        state = OPEN if is_blink and reason != "not visible" else UNKNOWN
        for frame in range(first, last + 1) if event.kind != LOOK_DOWN else ():
            if not again or (frame in labels and marks[frame] == "cleared"):
                labels[frame] = state, "cleared"
        if not again:
            rejected["blink" if is_blink else event.kind, *span] = record

    def resize(self, event, first, last):
        states, old = self.shown()[0], range(event.start_frame, event.end_frame + 1)
        if not event.kind.is_blink:
            self.claim(event.kind, "edited", first, last, cut=old)
            return
        mark = "reshaped sleep" if self.fixed_kind(event) == "microsleep" else "reshaped"
        labels, rejected = self.begin_edit()
        rejected.pop(("blink", old[0], old[-1]), None)
        old = () if event.status == "rejected" else old
        labels.update(dict.fromkeys(old, (OPEN, "cleared")))
        closed = [f for f in old if first <= f <= last and states[f] == CLOSED]
        for frame in range(first, last + 1):
            kept = states[frame] in DOWN or (closed and closed[0] < frame < closed[-1])
            lids = CLOSED if event.closed_ms else PARTIAL
            labels[frame] = states[frame] if kept else lids, mark
        if closed and first < old[0]:
            for frame in range(first, closed[0]):
                falling = frame - first < closed[0] - old[0]
                labels[frame] = PARTIAL if falling else CLOSED, mark
        if closed and last > old[-1]:
            for frame in range(closed[-1] + 1, last + 1):
                rising = last - frame < old[-1] - closed[-1]
                labels[frame] = PARTIAL if rising else CLOSED, mark
        self.overrule(states, first, last)


def stretches(frames):
    """Group frames that follow one another, across holes too."""
    groups = groupby(enumerate(sorted(frames)), lambda pair: pair[1] - pair[0])
    return [[frame for _, frame in group] for _, group in groups]


def random_detections(rng, states, current):
    """Return a yawn and, under the current rules, lowerings, whose frames `states` is given."""
    start = rng.randrange(FRAMES - 70)
    found = {"yawns": [(start, start + 69)], "possible": [], "look_downs": []}
    for slot in range(0, FRAMES, 48) if current else ():
        first = slot + rng.randrange(12)
        last, name = first + rng.randint(8, 34), rng.choice(["possible", "look_downs", None])
        if name:
            found[name].append((first, last))
            state = UNKNOWN if name == "possible" else rng.choice([OPEN, UNKNOWN])
            states[first : last + 1] = [state] * (last - first + 1)
    return found | {"provenance": CURRENT if current else {}}


def random_states(rng, like=None):
    """With `like`, the same runs a frame or two longer or shorter, as a re-run gives."""
    runs = [(state, len(list(run)) + rng.randint(-1, 1)) for state, run in groupby(like or [])]
    while sum(length for _, length in runs) < FRAMES:
        state = rng.choice([OPEN, OPEN, OPEN, PARTIAL, PARTIAL, CLOSED, CLOSED, CLOSED, UNKNOWN])
        runs.append((state, rng.choice([1, 1, 2, 3, 5, 9, 16])))
    return [state for state, length in runs for _ in range(length)][:FRAMES]


@pytest.mark.parametrize("seed", range(16))
def test_agrees_with_the_reference(tmp_path, seed):
    rng = random.Random(seed)
    intervals = [[1 / 30], [1 / 12], [1 / 60], [0.02, 0.033, 0.07] * 30 + [2.0]][seed % 4]
    times = FrameTimes(np.cumsum([0.0, *rng.choices(intervals, k=FRAMES - 1)]))
    model = random_states(rng)
    reference = Reference(times, model, random_detections(rng, model, current=seed >= 8))
    review = review_of(tmp_path, reference.model, times, **reference.found)
    review.set_definitions(reference.definitions)
    actions = ["label", "confirm", "reject", "resize", "undo"] * 2 + ["redo", "rerun", "reopen"]
    actions += ["rate", "rate", "add_note", "edit_note", "preset", "undo", "sleep"]
    presets = [*MICROSLEEP_PRESETS.values(), *PERCLOS_PRESETS.values(), {"microsleep_ms": 350}]

    for _ in range(80):
        lid_events = [event for event in review.state.events if event.kind != "yawn"]
        action, event = rng.choice(actions), rng.choice(lid_events)
        first = min(max(event.start_frame + rng.randint(-5, 5), 0), FRAMES - 1)
        last = min(max(event.end_frame + rng.randint(-5, 5), first), FRAMES - 1)
        note = rng.choice(review.state.notes or [None])
        for side in review, reference:
            draw = random.Random(first + last)
            if action == "label":
                side.set_eye_state(first, last, draw.randrange(4))
            elif action == "resize":
                side.resize(event, first, last)
            elif action == "sleep" and side is review:
                side.apply(partial(confirm_as_microsleep, first=first, last=last))
            elif action == "sleep":
                side.confirm_as_microsleep(first, last)
            elif action == "rate":
                end = min(last // 40 * 40 + 39, FRAMES - 1)
                value = draw.choice([1, 2, 3, 4, None])
                side.rate(draw.choice(["ORS", "KSS"]), draw.randint(0, end), end, value)
            elif action == "add_note":
                side.add_note(first, last, draw.choice(["=1+1", "<b>", "två\nrader"]))
            elif action == "edit_note" and note:
                side.edit_note(note, draw.choice(["", "glare"]))
            elif action == "preset":
                current = review.state.definitions if side is review else side.definitions
                side.set_definitions(replace(current, **draw.choice(presets)))
            elif action in ("confirm", "reject"):
                reason = [draw.choice(["", "not visible"])] if action == "reject" else []
                getattr(side, action)([event] if side is review else event, *reason)
        if action in ("undo", "redo"):
            wanted = reference.now + (1 if action == "redo" else -1)
            possible = 0 <= wanted < len(reference.versions)
            assert (getattr(review, action)() is not None) == possible
            reference.now = wanted if possible else reference.now
        elif action == "rerun":
            reference.model = random_states(rng, rng.choice([reference.model, None]))
            reference.found = random_detections(rng, reference.model, current=seed >= 4)
            rerun(review, reference.model, **reference.found)
        elif action == "reopen":
            review.close()
            review = rerun(Review.open(review.folder), reference.model, **reference.found)

        states, marks = reference.shown()
        assert review.state.states.tolist() == states
        assert review.state.corrected.tolist() == [mark != "model" for mark in marks]
        assert sorted(reference.events()) == sorted(
            (e.start_frame, e.end_frame, e.kind, round(e.closed_ms / 1000, 6), e.status)
            for e in review.state.events
            if e.kind != "yawn"
        )
        standing = [e for e in review.state.events.not_rejected if e.kind != "yawn"]
        assert all(one.end_frame < other.start_frame for one, other in pairwise(standing))
        assert review.state.definitions == reference.definitions
        notes = reference.versions[reference.now][3]
        assert sorted(note[:3] for note in review.state.notes) == sorted(notes)
        for scale, frame in product(["ORS", "KSS"], range(last % 7, FRAMES, 7)):
            over = [
                r for r in review.state.ratings if r.scale == scale and r.first <= frame <= r.last
            ]
            assert [rating.value for rating in over] == reference.rated(scale, frame)
        assert len(review.history_steps) == review.state.revision
        expected = reference.perclos(states, last, 10)
        assert review.state.perclos([last])[0] == pytest.approx(expected, nan_ok=True)
    review.close()
